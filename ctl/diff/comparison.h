/* Two sides compared, kernel by kernel. Nothing below this does any I/O. */
#ifndef CTL_DIFF_COMPARISON_H
#define CTL_DIFF_COMPARISON_H

#include "ctl/diff/change.h"

struct comparison {
    struct scale scale;
    struct change *changes; /* by the size of their effect, the largest first */
    size_t count;

    /* Over those changes. */
    size_t significant;
    size_t untimed;
    double baseline_ns;
    double effect_ns;
    double significant_ns;
};

/* Both sides have launches, and are borrowed. With `wanted`, only kernels with that text in a name
 * get a change, but all of them give the scale. Returns 0 or -ENOMEM; free it either way. */
int comparison_make(struct comparison *comparison, const struct side sides[SIDES],
                    const char *wanted);
void comparison_free(struct comparison *comparison);

/* What the significant parts of all changes add, as a fraction of the baseline's time. */
double comparison_slowdown(const struct comparison *comparison);

/* Among the kernels that take at least 1% of the time, the one whose launches became significantly
 * longer by the largest `fraction`; or NULL. */
const struct change *comparison_worst(const struct comparison *comparison, double *fraction);

#endif
