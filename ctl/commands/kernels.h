/* The table of `kernels`, for other commands that end with it. */
#ifndef CTL_COMMANDS_KERNELS_H
#define CTL_COMMANDS_KERNELS_H

#include "ctl/kernel_totals.h"

/* In the style and order that the options give, with the coverage. */
int kernels_print(struct invocation *invocation, const struct kernel_totals *totals);

#endif
