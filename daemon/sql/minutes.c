/* The view `minutes`: the totals of each track and shape by the minute, or by the hour where only
 * that is left. It holds one bucket of one track at a time. */
#include <stdlib.h>

#include "base/array.h"
#include "base/hash.h"
#include "daemon/sql/view.h"
#include "daemon/store/aggregate.h"

enum {
    HELD_BYTES_MAX = 4 * 1024 * 1024,
};

struct walk {
    size_t track;
    int64_t first_minute;
    int64_t last_minute;
    int64_t minute;       /* the track's next bucket starts there or later */
    struct window bucket; /* the present one, whole */
    uint32_t from_shape;  /* not 0: the bucket has more shapes, from that one */

    struct shape_stats *held;
    size_t count;
    size_t capacity;
    size_t given;
    size_t bytes;
};

static void drop_held(struct walk *walk)
{
    while (walk->count)
        stats_free(&walk->held[--walk->count].stats);
    walk->given = walk->bytes = 0;
}

static void free_walk(void *state)
{
    struct walk *walk = state;
    drop_held(walk);
    free(walk->held);
}

static int start(struct sql_scan *scan)
{
    struct walk *walk = scan->state;
    struct window window = scan->session->selection->window;
    struct sql_range starts = scan->narrowing.first;

    /* The bucket of an hour may start before the window does, and have launches in it. */
    walk->first_minute = minute_of(max_i64(window.since_ns, starts.low));
    walk->last_minute =
        window.since_ns < window.until_ns && starts.low <= starts.high
            ? minute_of(min_i64(window.until_ns - 1, add_saturated(starts.high, NS_PER_HOUR)))
            : UNKNOWN;
    walk->minute = walk->first_minute;
    return 0;
}

/* Returns 1 if the track has another bucket. */
static int find_bucket(struct walk *walk, struct db *db, const struct track *track)
{
    struct cells cells = {0};
    int rc = cells_of_next_hour(db, track->id, walk->minute, walk->last_minute, &cells);
    bool hourly = false;
    int64_t first = UNKNOWN;

    for (size_t i = 0; i < cells.count; i++) {
        hourly |= cells.items[i].hourly;
        if (first == UNKNOWN && cells.items[i].minute >= walk->minute)
            first = cells.items[i].minute;
    }
    free(cells.items);
    if (rc < 0 || first == UNKNOWN)
        return rc;

    first -= hourly ? first % MINUTES_PER_HOUR : 0;
    int64_t after = first + (hourly ? MINUTES_PER_HOUR : 1);

    /* Retention may join an hour of which some minutes were given already. */
    if (first < walk->minute && walk->minute > walk->first_minute)
        first = walk->minute;
    walk->bucket = (struct window){minute_start_ns(first), minute_start_ns(after)};
    walk->minute = after;
    return 1;
}

static int hold(void *context, const struct track *track, const struct kernel_shape *shape,
                const struct stats *stats)
{
    struct walk *walk = context;
    (void)track;
    if (walk->bytes > HELD_BYTES_MAX)
        return AGGREGATE_LATER;
    if (array_reserve(&walk->held, &walk->capacity, walk->count + 1, sizeof(*walk->held)) < 0)
        return -ENOMEM;

    struct shape_stats *held = &walk->held[walk->count++];
    *held = (struct shape_stats){.shape = (uint32_t)shape->id};
    walk->bytes += sizeof(*held) + stats_heap_bytes(stats);
    return stats_merge(&held->stats, stats);
}

/* Goes on to the next shapes, bucket or track. It may come back holding nothing. */
static int advance(struct sql_scan *scan, const struct track *track)
{
    struct walk *walk = scan->state;
    struct reader *reader = scan->session->reader;
    struct window window = scan->session->selection->window;

    int rc = walk->from_shape ? 1
             : sql_narrowing_admits(&scan->narrowing, track->process, track)
                 ? find_bucket(walk, reader->db, track)
                 : 0;
    if (rc <= 0) {
        walk->track++;
        walk->minute = walk->first_minute;
        return rc;
    }
    if (walk->bucket.since_ns < scan->narrowing.first.low ||
        walk->bucket.since_ns > scan->narrowing.first.high)
        return 0;
    window.since_ns = max_i64(window.since_ns, walk->bucket.since_ns);
    window.until_ns = min_i64(window.until_ns, walk->bucket.until_ns);
    return aggregate_some(reader, track, window, &walk->from_shape, hold, walk);
}

static int next(struct sql_scan *scan)
{
    struct walk *walk = scan->state;
    const struct selection *selection = scan->session->selection;

    while (walk->given == walk->count) {
        drop_held(walk);
        if (walk->track == selection->track_count)
            return 0;
        int rc = reader_renew(scan->session->reader);
        if (rc == 0)
            rc = advance(scan, &selection->tracks[walk->track]);
        if (rc < 0)
            return rc;
    }
    const struct shape_stats *held = &walk->held[walk->given++];
    scan->bytes = walk->bytes;
    scan->row.track = &selection->tracks[walk->track];
    scan->row.process = scan->row.track->process;
    scan->row.bucket = walk->bucket;
    scan->row.shape_id = held->shape;
    scan->row.stats = &held->stats;
    return 1;
}

static uint64_t identify(const struct sql_scan *scan)
{
    int64_t key[] = {scan->row.track->id, scan->row.bucket.since_ns, scan->row.shape_id};
    return XXH3_64bits(key, sizeof(key));
}

const struct sql_view sql_minutes = {
    .name = "minutes",
    .columns = "minute_ns span_ns" SQL_WHOSE SQL_ON_GPU
               " kernel_id shape_id" SQL_TOTALS SQL_OCCUPANCIES " kernel_name",
    .rows = 1e7,
    .of_totals = true,
    .state_size = sizeof(struct walk),
    .start = start,
    .next = next,
    .identify = identify,
    .free_state = free_walk,
};
