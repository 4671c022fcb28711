/* How long the run is beside the baseline, and so how often each kernel should be launched in it.
 */
#ifndef CTL_DIFF_SCALE_H
#define CTL_DIFF_SCALE_H

#include "ctl/diff/pairs.h"

struct scale {
    const struct side *sides;
    double factor; /* the run's launches of a typical kernel, for each of the baseline's */
    double steps;  /* about how often a process of the shorter side repeated its work */
    size_t common; /* kernels that both sides have. With none, all launches give the factor */
};

/* Both sides have launches. Borrows them. Returns 0 or -ENOMEM. */
int scale_find(struct scale *scale, const struct side sides[SIDES], const struct pair *pairs,
               size_t count);

/* The launches that the run would have of this kernel, had nothing changed. */
double scale_expected(const struct scale *scale, const struct pair *pair);

/* Whether the run's launches differ from those by more than chance, the edges of the windows and
 * the missing launches can explain. */
bool scale_count_changed(const struct scale *scale, const struct pair *pair, double sigmas);

#endif
