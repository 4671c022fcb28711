/* Gives each launch of a Chrome trace a pid and a tid, so that no two events of a tid overlap.
 *
 * A stream has one lane or more, each a tid, and a launch takes the first lane that is free. Memory
 * is bounded by forgetting lanes: that is always safe, as a new tid has nothing on it. */
#ifndef DAEMON_EXPORT_TIMELINE_H
#define DAEMON_EXPORT_TIMELINE_H

#include "base/dict.h"
#include "daemon/store/entity.h"

enum {
    TIMELINE_STREAM_LANES = 128, /* as many kernels as a GPU runs at once */
    TIMELINE_LANES = 65536,
};

/* A zeroed one is empty. */
struct timeline {
    uint32_t last_id; /* pids and tids share it: viewers take a tid equal to a pid for its thread */
    uint32_t part;    /* with `parts` above 0, ids leave this remainder, as no other part's do */
    uint32_t parts;
    struct idmap pids;
    struct dict streams;
    struct lane *lanes;
    size_t lane_count;
    size_t lane_capacity;
};

struct placement {
    uint32_t pid;
    uint32_t tid;
    uint32_t lane; /* 0 for a stream's first */
    bool new_pid;
    bool new_tid;

    /* The launch touches the one before, whose end a viewer's doubles put a hair too late. That
     * end, which rounds to the same nanosecond, is then the start to write. */
    bool nudged;
    double nudged_us;
};

void timeline_free(struct timeline *timeline);

/* `offset_ns` is the launch's start as the file counts it. Returns 0 or -ENOMEM. */
int timeline_place(struct timeline *timeline, const struct launch_view *view, int64_t offset_ns,
                   struct placement *placement);

#endif
