#include "daemon/store/busy_walk.h"

#include <stdlib.h>

#include "base/hash.h"

static int by_minute(const void *left, const void *right)
{
    const struct cell *a = left;
    const struct cell *b = right;
    return a->minute != b->minute ? COMPARE(a->minute, b->minute) : COMPARE(a->id, b->id);
}

int walk_begin(struct walk *walk)
{
    int64_t first = minute_of(max_i64(walk->window.since_ns - walk->group->longest_ns, 0));
    int64_t last = minute_of(walk->window.until_ns - 1);
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < walk->group->count; i++) {
        rc = reader_renew(walk->reader);
        if (rc == 0)
            rc = cells_of_track(walk->reader->db, walk->group->track_ids[i], first, last,
                                &walk->cells);
    }
    if (rc == 0 && walk->cells.count > 1)
        qsort(walk->cells.items, walk->cells.count, sizeof(*walk->cells.items), by_minute);
    return rc;
}

void walk_free(struct walk *walk)
{
    free(walk->cells.items);
    free(walk->chunks.items);
    scan_free(&walk->scan);
}

struct minute walk_minute(const struct walk *walk, size_t index)
{
    struct cell *cells = &walk->cells.items[index];
    struct minute minute = {
        .cells = cells,
        .span = window_of_minute(cells->minute),
        .first_ns = INT64_MAX,
    };
    while (index + minute.count < walk->cells.count &&
           cells[minute.count].minute == cells->minute) {
        const struct cell *cell = &cells[minute.count++];
        minute.first_ns = min_i64(minute.first_ns, cell->first_ns);
        minute.last_ns = max_i64(minute.last_ns, cell->last_ns);
        minute.end_ns = max_i64(minute.end_ns, cell->end_ns);
    }
    return minute;
}

/* A prefix follows from how many launches each cell has in it, which only grows, and from how far
 * those of earlier minutes run into it. */
int walk_describe(struct walk *walk, const struct minute *minute, struct busy_row *row)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < minute->count; i++) {
        int64_t later;
        int rc = reader_count_after(walk->reader, &minute->cells[i], row->through_ns, &later);
        if (rc < 0)
            return rc;
        int64_t facts[] = {minute->cells[i].id, minute->cells[i].launches - later};
        if (facts[1])
            hash = XXH3_64bits_withSeed(facts, sizeof(facts), hash);
    }
    row->minute = minute->cells->minute;
    row->basis = (int64_t)hash;
    row->inherited_ns =
        length_within((struct window){minute->first_ns, row->through_ns}, 0, walk->covered_ns);
    return 0;
}

/* Returns 1, 0 or a failure. A window that starts after the prefix needs only where that ends. */
static int serves(struct walk *walk, const struct minute *minute, struct window clip,
                  const struct busy_row *kept, bool orphaned)
{
    bool after = clip.since_ns > kept->through_ns;
    if (!after && (clip.since_ns > minute->first_ns || clip.until_ns < kept->through_ns))
        return 0;

    struct busy_row now = {.through_ns = kept->through_ns};
    int rc = walk_describe(walk, minute, &now);
    if (rc < 0)
        return rc;
    return now.basis == kept->basis && (after || now.inherited_ns == kept->inherited_ns ||
                                        (orphaned && now.inherited_ns < kept->inherited_ns));
}

/* A GPU that one process had to itself needs no row of its own. */
int walk_find_prefix(struct walk *walk, const struct minute *minute, struct window clip,
                     struct busy_row *row)
{
    struct db_rows rows = db_query(
        walk->reader->db,
        "SELECT through_ns, end_ns, basis, inherited_ns, busy_ns, orphaned FROM busy"
        " WHERE owner IN (?, ?) AND minute = ?",
        DB_ARGS(db_integer(minute->cells->track_id), db_integer(-max_i64(walk->group->gpu_id, 0)),
                db_integer(minute->cells->minute)));
    int rc = 0;
    *row = (struct busy_row){.through_ns = UNKNOWN};
    while (rc >= 0 && db_next(&rows)) {
        struct busy_row kept = {
            .through_ns = add_saturated(minute->span.since_ns, db_integer_at(&rows, 0)),
            .end_ns = add_saturated(minute->span.since_ns, db_integer_at(&rows, 1)),
            .basis = db_integer_at(&rows, 2),
            .inherited_ns = db_integer_at(&rows, 3),
            .busy_ns = db_integer_at(&rows, 4),
        };
        if (kept.through_ns <= row->through_ns)
            continue;
        rc = serves(walk, minute, clip, &kept, db_integer_at(&rows, 5) > 0);
        if (rc > 0)
            *row = kept;
    }
    return db_done(&rows, rc);
}

/* Whether a launch that is gone, and that the prefix lacks, may have been running in `clip`. */
static bool misses_launches(const struct walk *walk, const struct minute *minute,
                            struct window clip, int64_t through_ns)
{
    for (size_t i = 0; i < minute->count; i++) {
        const struct cell *cell = &minute->cells[i];
        int64_t reach_ns = add_saturated(cell->shed_until_ns, walk->group->longest_ns);
        if (cell->shed_until_ns > through_ns && cell->first_ns <= clip.until_ns &&
            min_i64(cell->end_ns, reach_ns) > clip.since_ns)
            return true;
    }
    return false;
}

void share_add(struct busy_share *share, const struct entries *sorted, struct window clip,
               int64_t covered_ns)
{
    struct busy_share sum = *share;
    for (size_t i = 0; i < sorted->count; i++) {
        const struct launch *launch = &sorted->items[i].launch;
        int64_t from_ns = max_i64(launch->start_ns, max_i64(covered_ns, sum.end_ns));
        int64_t end_ns = launch_end_ns(launch);
        sum.busy_ns += length_within(clip, from_ns, end_ns);
        sum.end_ns = max_i64(sum.end_ns, end_ns);
    }
    *share = sum;
}

/* Adds the launches that start in `starts`, which no launch passed so far starts after. */
static int add_chunks(struct walk *walk, const struct minute *minute, struct window starts,
                      struct window clip, struct busy_share *share)
{
    int rc = 0;
    walk->chunks.count = 0;
    for (size_t i = 0; rc == 0 && i < minute->count; i++)
        rc = chunks_of_cell(walk->reader->db, &minute->cells[i], &walk->chunks);
    walk->scan = (struct scan){.window = starts, .slice = walk->scan.slice};

    const struct entries *slice = &walk->scan.slice;
    for (bool more = true; rc == 0 && more; more = walk->scan.goes_on) {
        rc = scan_next(&walk->scan, walk->reader, &walk->chunks);
        if (rc == 0)
            share_add(share, slice, clip, walk->covered_ns);
    }
    return rc;
}

int walk_measure(struct walk *walk, const struct minute *minute, struct window clip,
                 struct busy_share *share)
{
    struct busy_row prefix = {.through_ns = UNKNOWN};
    if (!walk->reader->catalog.wanted && !walk->reader->chunks_only) {
        int rc = walk_find_prefix(walk, minute, clip, &prefix);
        if (rc < 0)
            return rc;
    }
    if (misses_launches(walk, minute, clip, prefix.through_ns)) {
        *share = (struct busy_share){UNKNOWN, minute->end_ns};
        return 0;
    }

    /* Each launch of a prefix has started by its end, so they leave no gap after that. */
    *share = (struct busy_share){.end_ns = prefix.end_ns};
    share->busy_ns =
        length_within(clip, prefix.through_ns, max_i64(walk->covered_ns, prefix.end_ns));
    if (clip.since_ns <= prefix.through_ns)
        share->busy_ns +=
            prefix.busy_ns + length_within(clip, 0, min_i64(walk->covered_ns, minute->first_ns));
    if (minute->last_ns <= prefix.through_ns)
        return 0;

    struct window starts = {
        max_i64(walk->window.since_ns - walk->group->longest_ns, prefix.through_ns + 1),
        min_i64(add_saturated(clip.until_ns, 1), walk->window.until_ns),
    };
    return add_chunks(walk, minute, starts, clip, share);
}
