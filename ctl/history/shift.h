/* Finds the moment at which a figure moved from one level to another. */
#ifndef CTL_HISTORY_SHIFT_H
#define CTL_HISTORY_SHIFT_H

#include <stddef.h>

struct shift {
    size_t at;     /* the first value of the new level */
    double before; /* the medians on either side */
    double after;
};

/* Negative values are skipped. Returns 1, -ENOMEM, or 0 where the values do not fall into two clear
 * levels: noise, a drift, a spike and a dip that recovers do not. docs/methods.md has the rule. */
int shift_find(const double *values, size_t count, struct shift *shift);

#endif
