/* Which kernel of the baseline each kernel of the run is. */
#ifndef CTL_DIFF_PAIRS_H
#define CTL_DIFF_PAIRS_H

#include "ctl/diff/side.h"

struct pair {
    const struct side_kernel *kernels[SIDES]; /* one is NULL for a new or a vanished kernel */
};

/* Every kernel of either side is in one pair. They pair by raw name, then by demangled name, then
 * by spelling_put_key(), and only where that leaves no choice. The caller frees the array, which is
 * NULL when out of memory. */
struct pair *pairs_make(const struct side sides[SIDES], size_t *count);

static inline bool pair_is_whole(const struct pair *pair)
{
    return pair->kernels[SIDE_RUN] && pair->kernels[SIDE_BASELINE];
}

/* The run's, if it has the kernel. */
static inline const struct side_kernel *pair_kernel(const struct pair *pair)
{
    return pair->kernels[pair->kernels[SIDE_RUN] ? SIDE_RUN : SIDE_BASELINE];
}

#endif
