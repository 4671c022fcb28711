#include "ctl/output/kernel_name.h"

#include "ctl/output/terminal.h"

void kernel_name_put_short(struct buf *out, const char *name, size_t width)
{
    terminal_put_fitted(out, name, width);
}
