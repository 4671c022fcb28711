/* Temporary files with no name, in $TMPDIR or /tmp. */
#ifndef CTL_SCRATCH_H
#define CTL_SCRATCH_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

/* Returns a descriptor, or a negative errno. */
int scratch_open(void);

/* Writes all of it, to this or any other file. Returns 0 or a negative errno. */
int scratch_write(int fd, uint64_t offset, const void *data, size_t len);

/* Explains a failure of either. Returns -ENOMEM or -EIO. */
int scratch_fail(int code, struct error *error);

#endif
