/* All the series about launches. It knows nothing of the store, so no deletion reaches it, and it
 * reads no clock. For one thread at a time. */
#ifndef DAEMON_PUBLISH_METRICS_ACTIVITY_H
#define DAEMON_PUBLISH_METRICS_ACTIVITY_H

#include "daemon/publish/metrics/hottest.h"

struct activity_limits {
    int64_t kernels;
    int64_t usages;
    int64_t expire_ns;
};

struct instant {
    int64_t steady_ns; /* positive */
    int64_t wall_ns;
};

struct counted_launch {
    const struct launch *launch;
    const struct shape_facts *shape;
};

/* A zeroed one is ready for its limits. */
struct activity {
    struct census census;
    struct hottest hottest;
    struct sums total;
    double dropped[HOLE_CAUSES];

    int64_t expire_ns;
    int64_t swept_ns;
    int64_t shown_ns; /* 0: never */
    struct time_spans spans;
    struct time_spans scratch;
};

void activity_set_limits(struct activity *activity, const struct activity_limits *limits);

/* The launches are sorted by start. With no `usage` they are in the total, and retired. */
void activity_count(struct activity *activity, struct usage_series *usage,
                    const struct counted_launch *launches, size_t count, struct instant now);

/* Lets time pass: series expire and kernels cool. Cheap when called often. */
void activity_sweep(struct activity *activity, int64_t steady_ns);

/* Sweeps, and writes every series. */
void activity_show(struct activity *activity, int64_t steady_ns, struct buf *out);

/* Every process has left. */
void activity_free(struct activity *activity);

#endif
