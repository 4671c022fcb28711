/* Short forms of kernel names. A demangled C++ name can run to kilobytes. */
#ifndef CTL_OUTPUT_KERNEL_NAME_H
#define CTL_OUTPUT_KERNEL_NAME_H

#include "base/buf.h"

/* As much of a printable name as fits in `width` columns. */
void kernel_name_put_short(struct buf *out, const char *name, size_t width);

#endif
