/* What makes a launch part of a swarm: it is tiny, and the GPU waited for it. */
#ifndef GPU_ADVICE_GAP_H
#define GPU_ADVICE_GAP_H

#include <stdbool.h>

#include "base/clock.h"

/* A host takes about this long to issue a launch, so shorter kernels drain the queue. */
#define TINY_KERNEL_NS (10 * NS_PER_US)

/* Kernels that were queued in time follow each other more closely than this. */
#define GAP_MIN_NS (2 * NS_PER_US)

/* A longer gap is not the cost of a launch: the program was doing something else. */
#define GAP_MAX_NS NS_PER_MS

/* Some launches in swarms. */
struct swarm {
    int64_t launches;
    int64_t total_ns;
    int64_t idle_ns; /* the gaps before them */
};

/* `gap_ns` is the time since the last kernel of the process on that GPU ended. */
static inline bool gap_makes_swarm(int64_t gap_ns, int64_t duration_ns)
{
    return duration_ns >= 0 && duration_ns <= TINY_KERNEL_NS && gap_ns >= GAP_MIN_NS &&
           gap_ns >= duration_ns / 2 && gap_ns <= GAP_MAX_NS;
}

#endif
