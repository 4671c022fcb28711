/* Times the calls that record the workload's launches, in the same way for any tracer. */
#ifndef BENCH_CALLS_H
#define BENCH_CALLS_H

#include "bench/workload.h"

enum {
    CALLS_NAME_BYTES = 200,
    CALLS_THREADS_MAX = WORKLOAD_PRODUCERS,
    CALLS_WARM_UP_SHARE = 5, /* the first of so many parts of a run is not timed */
};

/* One step of one thread: each of the shapes once, with all fields filled in. */
struct step {
    uint32_t handles[WORKLOAD_SHAPES];
    struct kstat_launch launches[WORKLOAD_SHAPES];
};

struct tracer {
    /* Only this is timed. */
    void (*record)(void *context, const struct step *step);

    /* These two may be NULL. The second is called before each step. */
    uint32_t (*get_handle)(void *context, const struct kstat_launch *shape);
    void (*wait_for_room)(void *context);

    void *context;
};

struct calls {
    int threads;
    int64_t steps_each;

    /* The results. The first two include the warm-up. */
    int64_t launches;
    int64_t total_ns; /* of their durations */
    double call_ns;   /* the calling thread's CPU time for one */
};

void calls_run(struct calls *calls, const struct tracer *tracer);

#endif
