/* The rows of kernels and shapes. Writer thread only.
 *
 * A user's processes share them, and each is deleted with its last holder. Past the limits of a
 * process or its user, a new shape first loses its grid, then all but its name, and a new name
 * becomes FOLDED_NAME. Whatever is folded is marked SHAPE_FOLDED. */
#ifndef DAEMON_STORE_NAMES_H
#define DAEMON_STORE_NAMES_H

#include "daemon/store/allowance.h"
#include "proto/record.h"

struct holder {
    struct db *db;
    int64_t process_id;
    struct allowance *allowance; /* loaded */
};

/* These find or add the row for a new handle, and never fail for want of allowance. `name` is the
 * demangled one, or NULL. */
int names_hold_kernel(const struct holder *holder, struct db_value raw_name, struct db_value name,
                      int64_t *id);
int names_hold_shape(const struct holder *holder, int64_t kernel_id, const struct shape *shape,
                     int64_t *id);

/* For a handle that is defined again: -EBADMSG unless `id` is that or what it may fold into. */
int names_check_kernel(const struct holder *holder, int64_t id, struct db_value raw_name);
int names_check_shape(const struct holder *holder, int64_t id, int64_t kernel_id,
                      const struct shape *shape);

int names_release_kernel(const struct holder *holder, int64_t id);
int names_release_shape(const struct holder *holder, int64_t id);

#endif
