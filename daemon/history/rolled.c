/* Buckets of whole minutes, each answered as a window of its own: from cells, rollups and the busy
 * time that is kept. */
#include <stdlib.h>

#include "daemon/history/strip.h"
#include "daemon/store/aggregate.h"
#include "daemon/store/busy.h"

/* Cells keep their counts also when their rollups have been joined into an hour's. */
static int count_launches(struct reader *reader, const struct track *track, struct window window,
                          int64_t *launches)
{
    struct cells cells = {0};
    int rc = cells_of_track(reader->db, track->id, minute_of(window.since_ns),
                            minute_of(window.until_ns - 1), &cells);
    for (size_t i = 0; rc == 0 && i < cells.count; i++) {
        const struct cell *cell = &cells.items[i];
        struct stats cut = {.launches = cell_lies_in(cell, window) ? cell->launches : 0};
        if (cell_touches(cell, window) && !cell_lies_in(cell, window)) {
            struct window part = {max_i64(window.since_ns, minute_start_ns(cell->minute)),
                                  min_i64(window.until_ns, minute_start_ns(cell->minute + 1))};
            rc = aggregate_into(reader, track, part, &cut);
        }
        *launches = add_known(*launches, cut.launches);
        stats_free(&cut);
    }
    free(cells.items);
    return rc;
}

/* The reader calls itself overtaken when it meets launches that no rollup within the window holds.
 * Where hours are all that is left, that is to be expected of a bucket that cuts one. */
static int add_stats(struct strip *strip, const struct track *track, struct window window,
                     struct bucket *bucket)
{
    struct reader *reader = strip->reader;
    bool overtaken = reader->overtaken;
    reader->overtaken = false;
    int rc = aggregate_into(reader, track, window, &bucket->stats);
    bucket->stats_unknown |= reader->overtaken;
    reader->overtaken = overtaken || (reader->overtaken && !strip->hourly);
    return rc;
}

static int add_launches(struct strip *strip, const struct track *track, struct window window,
                        struct bucket *bucket)
{
    bool by_kernel = strip->reader->catalog.wanted != NULL;
    int rc = reader_renew(strip->reader);
    if (rc == 0 && (strip->with_stats || by_kernel) && !bucket->stats_unknown)
        rc = add_stats(strip, track, window, bucket);
    if (by_kernel)
        bucket->launches = bucket->stats_unknown ? UNKNOWN : bucket->stats.launches;
    else if (rc == 0)
        rc = count_launches(strip->reader, track, window, &bucket->launches);
    return rc;
}

/* `track_ids` is working room, for one of each member. */
static int fill_bucket(struct strip *strip, struct window window, struct bucket *bucket,
                       int64_t *track_ids)
{
    struct busy_group gpu = {.track_ids = track_ids, .gpu_id = strip->members->gpu_id};
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < strip->member_count; i++) {
        const struct member *member = &strip->members[i];
        if (!windows_meet(member->active, window))
            continue;
        struct busy_group own = {&member->track->id, 1, UNKNOWN, member->owner->longest_ns};
        int64_t busy_ns = UNKNOWN;
        rc = add_launches(strip, member->track, window, bucket);
        if (rc == 0 && strip->with_busy)
            rc = busy_measure(strip->reader, &own, window, &busy_ns);
        bucket->busy_ns = add_known(bucket->busy_ns, busy_ns);
        track_ids[gpu.count++] = member->track->id;
        gpu.longest_ns = max_i64(gpu.longest_ns, own.longest_ns);
    }

    bucket->occupied_ns = bucket->busy_ns;
    if (rc == 0 && strip->with_busy && gpu.count > 1 && gpu.gpu_id != UNKNOWN)
        rc = busy_measure(strip->reader, &gpu, window, &bucket->occupied_ns);
    return rc;
}

int rolled_fill(struct strip *strip)
{
    int64_t *track_ids = calloc(strip->member_count, sizeof(*track_ids));
    int rc = track_ids ? 0 : -ENOMEM;
    for (size_t i = 0; rc == 0 && i < strip->count; i++) {
        struct bucket *bucket = &strip->buckets[i];
        rc = fill_bucket(strip, strip_window_of(strip, i), bucket, track_ids);

        /* Decoded buckets have none, and the two kinds are to be alike. */
        bucket->stats.theoretical_launches = 0;
        bucket->stats.theoretical_sum = 0;
    }
    free(track_ids);
    return rc;
}
