#include "daemon/export/timeline.h"

#include <errno.h>
#include <stdlib.h>

#include "base/arith.h"
#include "base/array.h"

/* Below this many microseconds (12 days), doubles are at most an eighth of a nanosecond apart. */
#define PRECISE_US 0x1p40
#define NUDGE_MAX_US 0.00025

/* Times this, a double is at least four of its own steps. */
#define ROUNDING_MARGIN 0x1p-50

struct lane {
    int64_t end_ns;
    double end_us; /* as a viewer adds it up from the text */
    uint32_t tid;
    uint32_t next; /* of the same stream, counted from 1; 0 for none */
};

struct stream_key {
    uint64_t stream;
    uint32_t pid;
    uint32_t unknown;
};

void timeline_free(struct timeline *timeline)
{
    idmap_free(&timeline->pids);
    dict_free(&timeline->streams);
    free(timeline->lanes);
}

static uint32_t next_id(struct timeline *timeline)
{
    uint32_t parts = timeline->parts ? timeline->parts : 1;
    timeline->last_id = timeline->last_id % ((INT32_MAX - timeline->part) / parts) + 1;
    return timeline->last_id * parts + timeline->part;
}

static int find_pid(struct timeline *timeline, const struct track *track,
                    struct placement *placement)
{
    uint64_t key = (uint64_t)track->id + 1;
    placement->pid = (uint32_t)idmap_get(&timeline->pids, key);
    if (placement->pid)
        return 0;
    placement->pid = next_id(timeline);
    placement->new_pid = true;
    return idmap_put(&timeline->pids, key, placement->pid);
}

/* The link to the stream's first lane, with room for one more lane; NULL when out of memory. */
static uint32_t *find_stream(struct timeline *timeline, uint32_t pid, const struct launch *launch)
{
    if (timeline->lane_count == 0 || timeline->lane_count == TIMELINE_LANES) {
        dict_free(&timeline->streams);
        timeline->streams = DICT_OF(uint32_t);
        timeline->lane_count = 0;
    }
    if (array_reserve(&timeline->lanes, &timeline->lane_capacity, timeline->lane_count + 1,
                      sizeof(struct lane)) < 0)
        return NULL;

    bool unknown = launch->flags & LAUNCH_STREAM_UNKNOWN;
    struct stream_key key = {unknown ? 0 : launch->stream, pid, unknown};
    return dict_add(&timeline->streams, &key, sizeof(key), NULL);
}

/* Far from the base, viewers round in different ways, and only a gap is safe in all of them. */
static bool is_free(const struct lane *lane, int64_t start_ns, double start_us)
{
    if (start_ns < lane->end_ns)
        return false;
    double distance = start_us < 0 ? -start_us : start_us;
    if (distance < PRECISE_US)
        return lane->end_us - start_us < NUDGE_MAX_US;
    return start_us - lane->end_us >= distance * ROUNDING_MARGIN;
}

/* The first free lane, or else a new one, or else the last one with a new tid. */
static struct lane *find_lane(struct timeline *timeline, uint32_t *link, int64_t start_ns,
                              double start_us, struct placement *placement)
{
    struct lane *lane = NULL;
    for (; *link; link = &lane->next, placement->lane++) {
        lane = &timeline->lanes[*link - 1];
        if (is_free(lane, start_ns, start_us))
            return lane;
        if (placement->lane == TIMELINE_STREAM_LANES - 1)
            break;
    }
    if (!*link)
        *link = (uint32_t)++timeline->lane_count;
    lane = &timeline->lanes[*link - 1];
    *lane = (struct lane){.end_us = start_us, .tid = next_id(timeline)};
    placement->new_tid = true;
    return lane;
}

int timeline_place(struct timeline *timeline, const struct launch_view *view, int64_t offset_ns,
                   struct placement *placement)
{
    const struct launch *launch = view->launch;
    *placement = (struct placement){0};
    if (find_pid(timeline, view->track, placement) < 0)
        return -ENOMEM;
    uint32_t *link = find_stream(timeline, placement->pid, launch);
    if (!link)
        return -ENOMEM;

    /* One division rounds as a parser of the three decimals does. */
    double start_us = (double)offset_ns / (double)NS_PER_US;
    double duration_us = (double)max_i64(launch->duration_ns, 0) / (double)NS_PER_US;

    struct lane *lane = find_lane(timeline, link, launch->start_ns, start_us, placement);
    placement->tid = lane->tid;
    if (lane->end_us > start_us) {
        placement->nudged = true;
        placement->nudged_us = start_us = lane->end_us;
    }
    lane->end_ns = launch_end_ns(launch);
    lane->end_us = start_us + duration_us;
    return 0;
}
