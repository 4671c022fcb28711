/* Statistics of a set of launches. Those of two sets merge into those of their union, so the same
 * type serves a rollup, a daemon's answer and the sum over daemons. A zeroed one is empty. */
#ifndef PROTO_STATS_H
#define PROTO_STATS_H

#include "base/histogram.h"
#include "proto/record.h"

struct stats {
    int64_t launches;
    int64_t first_ns; /* the earliest start and the latest end, when there are launches */
    int64_t end_ns;

    int64_t timed;    /* launches with a duration; the next four are about those */
    int64_t total_ns; /* INT64_MAX: too large to hold */
    int64_t min_ns;
    int64_t max_ns;
    struct histogram durations;

    int64_t achieved_launches;
    int64_t achieved_sum; /* millionths */

    /* These follow from shape and GPU, so rollups leave them out and a query fills them in. */
    int64_t theoretical_launches;
    double theoretical_sum;
};

void stats_free(struct stats *stats);

/* These return 0 or -ENOMEM. */
int stats_add(struct stats *stats, const struct launch *launch);
int stats_merge(struct stats *into, const struct stats *from);

/* Each of these is UNKNOWN when no launch has the value. The total of no launches at all is 0. */
int64_t stats_total_ns(const struct stats *stats);
int64_t stats_mean_ns(const struct stats *stats); /* rounded to the nearest */
int64_t stats_min_ns(const struct stats *stats);
int64_t stats_max_ns(const struct stats *stats);
int64_t stats_percentile_ns(const struct stats *stats, int percent); /* nearest rank, within 1% */
double stats_achieved_occupancy(const struct stats *stats);
double stats_theoretical_occupancy(const struct stats *stats);

#endif
