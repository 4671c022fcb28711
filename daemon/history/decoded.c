/* Buckets that cut minutes: one pass over the GPU's launches, by rising start, fills them all. */
#include <stdlib.h>

#include "daemon/history/strip.h"
#include "daemon/store/busy_walk.h"

struct pass {
    struct strip *strip;
    struct walk walk;     /* its `covered_ns` is the latest end on the GPU */
    struct idmap covered; /* the same for each track, plus one */
    size_t bucket;        /* that of the latest start */
    struct window clip;   /* and its window */
};

/* Adds a stretch that begins no earlier than the latest start to the buckets that it runs in. */
static void spread(struct pass *pass, struct window stretch, bool on_gpu)
{
    struct strip *strip = pass->strip;
    struct bucket_range range = {pass->bucket, pass->bucket + 1};
    if (stretch.until_ns > pass->clip.until_ns)
        range = strip_range_of(strip, stretch);

    for (size_t i = range.first; i < range.end; i++) {
        struct window clip = i == pass->bucket ? pass->clip : strip_window_of(strip, i);
        int64_t *sum = on_gpu ? &strip->buckets[i].occupied_ns : &strip->buckets[i].busy_ns;
        *sum = add_known(*sum, length_within(clip, stretch.since_ns, stretch.until_ns));
    }
}

static int add_launch(struct pass *pass, const struct entry *entry)
{
    struct strip *strip = pass->strip;
    int64_t start_ns = entry->launch.start_ns;
    int64_t end_ns = launch_end_ns(&entry->launch);
    while (start_ns >= pass->clip.until_ns)
        pass->clip = strip_window_of(strip, ++pass->bucket);

    struct idmap_slot *own = idmap_slot(&pass->covered, (uint64_t)entry->track_id);
    int64_t covered_ns = (int64_t)own->value - 1;
    spread(pass, (struct window){max_i64(start_ns, covered_ns), end_ns}, false);
    own->value = (uint64_t)max_i64(covered_ns, end_ns) + 1;
    spread(pass, (struct window){max_i64(start_ns, pass->walk.covered_ns), end_ns}, true);
    pass->walk.covered_ns = max_i64(pass->walk.covered_ns, end_ns);

    if (start_ns < strip->window.since_ns)
        return 0;
    struct bucket *bucket = &strip->buckets[pass->bucket];
    bucket->launches = add_known(bucket->launches, 1);
    return strip->with_stats ? stats_add(&bucket->stats, &entry->launch) : 0;
}

/* Nothing is known of the buckets in which a launch that is gone may have started or run. */
static void mark_shed(struct pass *pass, const struct cell *cell)
{
    struct strip *strip = pass->strip;
    struct window gone = {cell->first_ns, cell->shed_until_ns + 1};
    struct bucket_range range = strip_range_of(strip, gone);
    for (size_t i = range.first; i < range.end; i++) {
        strip->buckets[i].launches = UNKNOWN;
        strip->buckets[i].stats_unknown = true;
    }

    int64_t reach_ns = add_saturated(cell->shed_until_ns, pass->walk.group->longest_ns);
    gone.until_ns = max_i64(gone.until_ns, min_i64(cell->end_ns, reach_ns));
    range = strip_range_of(strip, gone);
    for (size_t i = range.first; i < range.end; i++)
        strip->buckets[i].busy_ns = strip->buckets[i].occupied_ns = UNKNOWN;
}

static int list_chunks(struct pass *pass, const struct minute *minute)
{
    struct walk *walk = &pass->walk;
    int rc = reader_renew(walk->reader);
    walk->chunks.count = 0;
    for (struct cell *cell = minute->cells; rc == 0 && cell < minute->cells + minute->count;
         cell++) {
        if (max_i64(cell->end_ns - 1, cell->last_ns) < walk->window.since_ns)
            continue;
        rc = cell_reload(walk->reader->db, cell);
        if (rc == 0 && cell_is_shed(cell))
            mark_shed(pass, cell);
        if (rc == 0)
            rc = chunks_of_cell(walk->reader->db, cell, &walk->chunks);
    }
    return rc;
}

/* The chunks are listed again for each slice, so that a crowded minute pins no snapshot. */
static int add_minute(struct pass *pass, const struct minute *minute)
{
    struct walk *walk = &pass->walk;
    struct window starts = {walk->window.since_ns - walk->group->longest_ns, walk->window.until_ns};
    walk->scan = (struct scan){.window = starts, .slice = walk->scan.slice};

    const struct entries *slice = &walk->scan.slice;
    int rc = 0;
    for (bool more = true; rc == 0 && more; more = walk->scan.goes_on) {
        rc = list_chunks(pass, minute);
        if (rc == 0)
            rc = scan_next(&walk->scan, walk->reader, &walk->chunks);
        for (size_t i = 0; rc == 0 && i < slice->count; i++)
            rc = add_launch(pass, &slice->items[i]);
    }
    return rc;
}

int decoded_fill(struct strip *strip)
{
    int64_t *track_ids = calloc(strip->member_count, sizeof(*track_ids));
    struct busy_group group = {.track_ids = track_ids};
    struct pass pass = {
        .strip = strip,
        .walk = {strip->reader, &group, strip->window, .covered_ns = 0},
        .clip = strip_window_of(strip, 0),
    };
    int rc = track_ids ? 0 : -ENOMEM;
    for (size_t i = 0; rc == 0 && i < strip->member_count; i++) {
        const struct member *member = &strip->members[i];
        if (!windows_meet(member->active, strip->window))
            continue;
        track_ids[group.count++] = member->track->id;
        group.longest_ns = max_i64(group.longest_ns, member->owner->longest_ns);
        rc = idmap_put(&pass.covered, (uint64_t)member->track->id, 1);
    }

    if (rc == 0)
        rc = walk_begin(&pass.walk);
    for (size_t i = 0; rc == 0 && i < pass.walk.cells.count;) {
        struct minute minute = walk_minute(&pass.walk, i);
        rc = add_minute(&pass, &minute);
        i += minute.count;
    }
    walk_free(&pass.walk);
    idmap_free(&pass.covered);
    free(track_ids);
    return rc;
}
