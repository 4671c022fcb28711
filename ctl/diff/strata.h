/* The timed launches of one kernel, in groups within which the two sides can be compared. */
#ifndef CTL_DIFF_STRATA_H
#define CTL_DIFF_STRATA_H

#include "ctl/diff/pairs.h"

/* One shape that both sides have; or else all the other shapes with one grid, block and cluster. */
struct stratum {
    struct stats stats[SIDES];
    struct traits traits[SIDES]; /* of the shape that took the most time, on a side that has any */
    bool same_shape;
};

struct strata {
    struct stratum *items;
    size_t count;
    size_t capacity;
};

/* For a whole pair. A trait that one side never recorded is taken as unknown on both. Returns 0 or
 * -ENOMEM, and `strata` is to be freed either way. */
int strata_make(const struct pair *pair, struct strata *strata);
void strata_free(struct strata *strata);

/* Whether, side by side, the two have the same registers and memory. */
bool strata_built_alike(const struct stratum *a, const struct stratum *b);

static inline bool stratum_has_both(const struct stratum *stratum)
{
    return stratum->stats[SIDE_RUN].timed && stratum->stats[SIDE_BASELINE].timed;
}

#endif
