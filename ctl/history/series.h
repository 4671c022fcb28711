/* Launches over time: the answers of any number of daemons to the request "history", added up.
 *
 * Buckets begin at multiples of the step. A launch counts in the bucket in which it starts, and its
 * busy time in those in which it runs. A figure that is not known is UNKNOWN, never 0.
 *
 * A step of whole minutes is answered from rollups. Any other decodes the window's launches once,
 * so whoever polls should ask for a short window. */
#ifndef CTL_HISTORY_SERIES_H
#define CTL_HISTORY_SERIES_H

#include "ctl/question.h"

struct series_request {
    int64_t step_ns; /* 0: choose a round one that what is left of the window can answer */
    size_t buckets;  /* for that choice: at most about so many */
    bool coarsen;    /* take a longer step than `step_ns` if that gives more than `buckets` */
    bool stats;      /* fill in each point's `stats` */
    bool by_gpu;     /* fill in the series' `gpus` */
};

/* One bucket of one GPU, or of all. */
struct series_point {
    int64_t launches;    /* those recorded; UNKNOWN where only coarser totals are left */
    int64_t busy_ns;     /* as in `summary`: a union for each process and GPU, added up */
    int64_t occupied_ns; /* one union on each GPU, added up */
    double rate;         /* launches a second of its span; UNKNOWN if a hole left none */
    double busy_share;   /* from 0 to 1: occupied_ns over the span, and over the GPUs */
    uint32_t holes;      /* 1 << cause for the holes that touch it; the figures are then floors */
    bool stats_unknown;  /* only coarser totals are left, and `stats` is empty */
    struct stats stats;
};

struct series_gpu {
    char *node;
    char *uuid; /* NULL for the launches that named no GPU */
    char *name; /* or NULL. These texts are not safe to print as they are */
    int64_t index;
    struct series_point *points; /* one for each bucket */
};

/* A zeroed one is empty. */
struct series {
    int64_t step_ns;
    int64_t since_ns; /* the window, with an open end drawn in to the launches, and not past now */
    int64_t until_ns;
    size_t count;                /* of buckets; 0 if the window is open and has no launches */
    struct series_point *points; /* of all GPUs together */

    size_t gpus_used;        /* how many GPUs the shares in `points` are of */
    struct series_gpu *gpus; /* those with launches or holes, by node and index */
    size_t gpu_count;

    bool busy_skipped; /* under a filter's `kernel`: too many launches to measure busy time */
};

/* Adds what the answer misses to `coverage`. A failure is in the invocation's error. The series
 * must be freed in either case. */
int series_ask(struct invocation *invocation, const struct filter *filter,
               const struct series_request *request, struct series *series,
               struct coverage *coverage);
void series_free(struct series *series);

/* Where a bucket begins. The first may begin before `since_ns`. */
static inline int64_t series_start_ns(const struct series *series, size_t bucket)
{
    return (series->since_ns / series->step_ns + (int64_t)bucket) * series->step_ns;
}

/* How much of a bucket is in the window: the step, except for the first and the last. */
int64_t series_span_ns(const struct series *series, size_t bucket);

/* Whether so little of a bucket is in the window that a chart should leave it out. */
bool series_is_sliver(const struct series *series, size_t bucket);

#endif
