/* A strip: consecutive buckets of one GPU. A history is made a strip at a time, which bounds its
 * memory however long it is. */
#ifndef DAEMON_HISTORY_STRIP_H
#define DAEMON_HISTORY_STRIP_H

#include "daemon/history/members.h"

struct bucket {
    int64_t launches; /* these three may be UNKNOWN */
    int64_t busy_ns;
    int64_t occupied_ns;
    uint32_t holes; /* 1 << cause */
    bool stats_unknown;
    struct stats stats;
};

struct strip {
    struct reader *reader;
    struct window window; /* not empty; it may cut the first bucket and the last */
    int64_t step_ns;
    bool with_stats;
    bool with_busy;
    bool hourly; /* some launches of the answer are left only in totals by the hour */

    const struct member *members; /* those of the GPU */
    size_t member_count;
    struct bucket *buckets;
    size_t count;
};

/* Buckets from `first` up to but without `end`. */
struct bucket_range {
    size_t first;
    size_t end;
};

/* Allocates and fills the buckets, with all before them set. They must be freed in either case. */
int strip_fill(struct strip *strip);
void strip_free(struct strip *strip);

/* The part of the strip's window that a bucket covers. */
struct window strip_window_of(const struct strip *strip, size_t bucket);

/* The buckets that a stretch of time touches. It may reach beyond the strip. */
struct bucket_range strip_range_of(const struct strip *strip, struct window window);

/* The two ways to fill in all but the holes: for a step of whole minutes, and for any other. */
int rolled_fill(struct strip *strip);
int decoded_fill(struct strip *strip);

#endif
