/* What is counted of a set of launches. */
#ifndef DAEMON_PUBLISH_METRICS_SUMS_H
#define DAEMON_PUBLISH_METRICS_SUMS_H

#include <stddef.h>

/* Times are in nanoseconds. Each occupancy is a pair: the sum of occupancy times duration, and the
 * duration of the launches that had one. */
enum sum {
    SUM_LAUNCHES,
    SUM_TIME,
    SUM_THEORETICAL,
    SUM_THEORETICAL_TIME,
    SUM_ACHIEVED,
    SUM_ACHIEVED_TIME,
    SUMS,
};

/* Doubles, as in Prometheus: whatever a process claims, they neither overflow nor go down. */
struct sums {
    double of[SUMS];
};

static inline void sums_add(struct sums *into, const struct sums *from)
{
    for (size_t i = 0; i < SUMS; i++)
        into->of[i] += from->of[i];
}

#endif
