/* Runs two threads of a block side by side, to see whether a barrier that one of them waits at is
 * missed by the other. */
#ifndef GPU_PTX_BARRIER_TRIAL_H
#define GPU_PTX_BARRIER_TRIAL_H

#include "gpu/ptx/barrier/thread.h"

/* What the other thread does. */
enum ptx_miss {
    PTX_MISS_NONE,
    PTX_MISS_WORKS,     /* it goes on to code that follows the barrier, and writes memory */
    PTX_MISS_STAYS,     /* the same, and comes to a branch on something else */
    PTX_MISS_WAITS,     /* it goes past, and waits at a later barrier */
    PTX_MISS_ELSEWHERE, /* it waits at another barrier before the paths have rejoined */
};

struct ptx_outcome {
    enum ptx_miss miss;
    struct ptx_frame branch; /* where they parted; may be the barrier or a call, by its guard */
    uint32_t traits;         /* of that decision */
    uint32_t path_traits;    /* with the doubts about the decisions that followed */
    bool cut_short;          /* it ran out of steps */
    int waiter;              /* which of the two threads */
    struct ptx_frame barrier;
    struct ptx_frame call;  /* the subject's own instruction that the waiter is at */
    struct ptx_frame other; /* the other thread's barrier, or where it came to the waiter's path */
    int32_t other_line;     /* of its barrier, write or branch */
    bool other_reads;       /* it reads memory on the waiter's path */
};

/* Zeroed at first, but for `machine.program`. */
struct ptx_trial {
    struct ptx_machine machine;
    struct ptx_thread threads[2];
    int64_t floor; /* the program's budget at which this run stops */
};

/* Spends about `steps` at most. Returns 0 or -ENOMEM. */
int ptx_trial_run(struct ptx_trial *trial, const struct ptx_launch *launch, int64_t steps,
                  struct ptx_outcome *outcome);
void ptx_trial_free(struct ptx_trial *trial);

#endif
