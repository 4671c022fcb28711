/* Divides a GPU's time into busy, idle and unknown, from its launches in order of start.
 *
 * Time that a launch covers is busy. The rest is idle, unless a kernel that left no record, or no
 * duration, may have been running. */
#ifndef DAEMON_STORE_IDLE_H
#define DAEMON_STORE_IDLE_H

#include "daemon/store/entries.h"
#include "daemon/store/window.h"

enum {
    BLINDS_MAX = 1 << 16,
    UNTIMED_STREAMS_MAX = 64,
};

/* A time in which launches may be missing. */
struct blind {
    int64_t from_ns;
    int64_t until_ns;

    /* Nobody knows how long the missing ones took, so it lasts until the next launch starts, but
     * not beyond this. */
    int64_t lingers_ns;
};

struct gap {
    int64_t start_ns;
    int64_t length_ns;

    /* The launch that ended last and the one that started next. A shape of 0 stands for none: the
     * gap was cut off by the span, or by time that is unknown. */
    struct entry before;
    struct entry after;
};

typedef int gap_fn(void *context, const struct gap *gap);

/* A launch with no duration has ended once the next on its stream starts. */
struct untimed {
    int64_t track_id;
    uint64_t stream;
    int64_t until_ns;
};

/* Set the first three members in a zeroed one. */
struct idle_sweep {
    struct window span;
    gap_fn *on_gap;
    void *context;

    int64_t busy_ns;
    int64_t idle_ns;
    int64_t unknown_ns;

    int64_t covered_ns; /* the latest end so far */
    int64_t started_ns; /* the latest start */
    struct entry before;

    struct blind *blinds; /* those from `next_blind` on are still to come */
    size_t blind_count;
    size_t blind_capacity;
    size_t next_blind;
    bool unsorted;
    int64_t blind_until_ns; /* of those that have begun */
    struct blind lingering; /* those of them that linger, as one */

    struct untimed untimed[UNTIMED_STREAMS_MAX];
    size_t untimed_count;
};

void idle_free(struct idle_sweep *sweep);

/* At any point before the time in question is passed. Beyond BLINDS_MAX, neighbours are joined,
 * with the time between them. Returns 0 or -ENOMEM. */
int idle_add_blind(struct idle_sweep *sweep, struct blind blind);

/* `over_ns` is when the launch's process ended. These two return what on_gap() fails with. */
int idle_add_launch(struct idle_sweep *sweep, const struct entry *entry, int64_t over_ns);

/* After this the three times add up to the span. */
int idle_finish(struct idle_sweep *sweep);

#endif
