/* Runs a slice for one thread. Where a condition is not known it looks down each way in doubt,
 * then goes on from where the ways rejoin, without the values that they may have changed. A loop
 * whose end is not known is thus run once, and is taken to end. */
#ifndef GPU_PTX_BOUNDS_WALK_H
#define GPU_PTX_BOUNDS_WALK_H

#include "gpu/ptx/bounds/slice.h"

/* The kinds of condition that were not known on the way, by the indices that they depend on. */
enum ptx_doubt {
    PTX_DOUBT_UNIFORM = 1,
    PTX_DOUBT_THREAD = 2,
    PTX_DOUBT_BLOCK = 4,
    PTX_DOUBT_BOTH = 8,
};

/* Called for each access. With no doubts, the thread makes it in every launch. */
typedef void ptx_access_fn(void *context, const struct ptx_step *step, unsigned doubts);

struct ptx_walk {
    struct ptx_slice *slice;
    ptx_access_fn *on_access;
    void *context;
    int64_t work_left;
    bool aborted; /* some thread has been sure to end the launch */

    struct walk_block *blocks;
    struct walk_fork *forks;
    int32_t depth;
    int32_t *queue;
    int32_t *changing;
    size_t changing_count;
    size_t changing_capacity;
    struct ptx_number *incoming;
    int64_t round;
    unsigned doubts;
};

/* Set the first four members and zero the rest. Returns 0 or -ENOMEM; free it in either case. */
int ptx_walk_prepare(struct ptx_walk *walk);
void ptx_walk_free(struct ptx_walk *walk);

/* The caller sets the cells of the special registers. Returns 0, -ENOMEM, or -E2BIG when the work
 * runs out; after a failure it can only be freed. */
int ptx_walk_thread(struct ptx_walk *walk);

#endif
