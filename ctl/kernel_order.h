/* The orders that --sort can put kernels in. */
#ifndef CTL_KERNEL_ORDER_H
#define CTL_KERNEL_ORDER_H

#include "ctl/kernel_totals.h"

struct kernel_order {
    const char *word;
    const char *key; /* of the column */
    bool falling;
    double (*value_of)(const struct stats *stats); /* or UNKNOWN, which is last. NULL: by name */
};

struct ranked_kernel {
    double value;
    const struct kernel_total *total;
};

/* By total time, unless the word names another. */
const struct kernel_order *kernel_order_named(const char *word);

/* An array of all the totals, for free(). Ties go by total time, launches, names and shape. NULL
 * when out of memory. */
struct ranked_kernel *kernel_order_apply(const struct kernel_order *order,
                                         const struct kernel_totals *totals);

#endif
