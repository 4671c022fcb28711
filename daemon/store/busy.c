#include "daemon/store/busy.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/hash.h"
#include "daemon/store/scan.h"

/* How far from its cell a rollup looks, whatever the launches last. A row that misses a longer
 * launch has another basis than a query finds, and so is not believed. */
#define RENEWAL_REACH_NS (15 * NS_PER_MINUTE)

/* A pass over a group's minutes, in order. */
struct walk {
    struct reader *reader;
    const struct busy_group *group;
    struct window window;
    struct cells cells;
    struct chunk_refs chunks;
    struct scan scan;
    int64_t covered_ns; /* the latest end of the launches passed */
};

/* The group's cells in one minute. */
struct minute {
    const struct cell *cells;
    size_t count;
    struct window span;
    int64_t end_ns;
};

static int by_minute(const void *left, const void *right)
{
    const struct cell *a = left;
    const struct cell *b = right;
    return a->minute != b->minute ? COMPARE(a->minute, b->minute) : COMPARE(a->id, b->id);
}

static int walk_begin(struct walk *walk)
{
    int64_t first = minute_of(max_i64(walk->window.since_ns - walk->group->longest_ns, 0));
    int64_t last = minute_of(walk->window.until_ns - 1);
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < walk->group->count; i++)
        rc = cells_of_track(walk->reader->db, walk->group->track_ids[i], first, last, &walk->cells);
    if (rc == 0 && walk->cells.count > 1)
        qsort(walk->cells.items, walk->cells.count, sizeof(*walk->cells.items), by_minute);
    return rc;
}

static void walk_free(struct walk *walk)
{
    free(walk->cells.items);
    free(walk->chunks.items);
    scan_free(&walk->scan);
}

static struct minute minute_at(const struct walk *walk, size_t index)
{
    const struct cell *cells = &walk->cells.items[index];
    struct minute minute = {
        .cells = cells,
        .span = {minute_start_ns(cells->minute), minute_start_ns(cells->minute + 1)},
    };
    while (index + minute.count < walk->cells.count && cells[minute.count].minute == cells->minute)
        minute.end_ns = max_i64(minute.end_ns, cells[minute.count++].end_ns);
    return minute;
}

static int64_t length_within(struct window window, int64_t from_ns, int64_t to_ns)
{
    return max_i64(min_i64(to_ns, window.until_ns) - max_i64(from_ns, window.since_ns), 0);
}

/* Adds the busy time in `clip`, which lies within the minute, and moves `covered_ns` on. */
static int measure_chunks(struct walk *walk, const struct minute *minute, struct window clip,
                          int64_t *busy_ns)
{
    int rc = 0;
    walk->chunks.count = 0;
    for (size_t i = 0; rc == 0 && i < minute->count; i++)
        rc = chunks_of_cell(walk->reader->db, &minute->cells[i], &walk->chunks);

    struct window starts = {max_i64(walk->window.since_ns - walk->group->longest_ns, 0),
                            walk->window.until_ns};
    walk->scan = (struct scan){.window = starts, .slice = walk->scan.slice};
    *busy_ns += length_within(clip, 0, walk->covered_ns);

    const struct entries *slice = &walk->scan.slice;
    for (bool more = true; rc == 0 && more; more = slice->count == SCAN_SLICE) {
        rc = scan_next(&walk->scan, walk->reader, &walk->chunks);
        for (size_t i = 0; rc == 0 && i < slice->count; i++) {
            const struct launch *launch = &slice->items[i].launch;
            int64_t end_ns = launch_end_ns(launch);
            *busy_ns += length_within(clip, max_i64(launch->start_ns, walk->covered_ns), end_ns);
            walk->covered_ns = max_i64(walk->covered_ns, end_ns);
        }
    }
    return rc;
}

/* A minute's busy time follows from its launches, which only grow in number, and from how far
 * earlier ones run into it. */
static int64_t basis_of(const struct walk *walk, const struct minute *minute)
{
    uint64_t hash = (uint64_t)length_within(minute->span, 0, walk->covered_ns);
    for (size_t i = 0; i < minute->count; i++) {
        int64_t facts[] = {minute->cells[i].id, minute->cells[i].launches};
        hash = XXH3_64bits_withSeed(facts, sizeof(facts), hash);
    }
    return (int64_t)hash;
}

/* -1 if none is kept that still holds. A GPU that one process had to itself needs no row. */
static int find_kept(const struct walk *walk, const struct minute *minute, int64_t *busy_ns)
{
    return db_value_of(
        walk->reader->db,
        "SELECT busy_ns FROM busy WHERE owner IN (?, ?) AND minute = ? AND basis = ?",
        DB_ARGS(db_integer(minute->cells->track_id), db_integer(-max_i64(walk->group->gpu_id, 0)),
                db_integer(minute->cells->minute), db_integer(basis_of(walk, minute))),
        busy_ns);
}

static int measure_minute(struct walk *walk, const struct minute *minute, int64_t *busy_ns)
{
    struct window clip = {max_i64(minute->span.since_ns, walk->window.since_ns),
                          min_i64(minute->span.until_ns, walk->window.until_ns)};
    bool every_kernel = !walk->reader->catalog.wanted && !walk->reader->chunks_only;
    bool whole = clip.since_ns == minute->span.since_ns && clip.until_ns == minute->span.until_ns;
    bool before = clip.since_ns >= clip.until_ns;

    int64_t known_ns = -1;
    if (before && (every_kernel || minute->end_ns <= walk->window.since_ns)) {
        known_ns = 0;
    } else if (every_kernel && walk->covered_ns >= clip.until_ns) {
        known_ns = clip.until_ns - clip.since_ns;
    } else if (whole && every_kernel) {
        int rc = find_kept(walk, minute, &known_ns);
        if (rc < 0)
            return rc;
    }
    if (known_ns < 0)
        return measure_chunks(walk, minute, clip, busy_ns);
    *busy_ns += known_ns;
    walk->covered_ns = max_i64(walk->covered_ns, minute->end_ns);
    return 0;
}

int busy_measure(struct reader *reader, const struct busy_group *group, struct window window,
                 int64_t *busy_ns)
{
    struct walk walk = {reader, group, window, .covered_ns = 0};
    int64_t passed_ns = 0;
    int rc = walk_begin(&walk);

    /* Where a minute has no cell, only a launch from before it can be running. */
    *busy_ns = 0;
    for (size_t i = 0; rc == 0 && i < walk.cells.count;) {
        struct minute minute = minute_at(&walk, i);
        *busy_ns +=
            length_within(window, passed_ns, min_i64(walk.covered_ns, minute.span.since_ns));
        rc = measure_minute(&walk, &minute, busy_ns);
        passed_ns = minute.span.until_ns;
        i += minute.count;
    }
    *busy_ns += length_within(window, passed_ns, walk.covered_ns);
    walk_free(&walk);
    return rc;
}

static bool is_due(const struct minute *minute, const struct cell *rolling)
{
    for (size_t i = 0; i < minute->count; i++)
        if (minute->cells[i].pending && minute->cells[i].id != rolling->id)
            return false;
    return minute->cells->minute >= rolling->minute;
}

static bool is_listed(const struct busy_rows *rows, const struct busy_row *row)
{
    for (size_t i = 0; i < rows->count; i++)
        if (rows->items[i].minute == row->minute && rows->items[i].basis == row->basis)
            return true;
    return false;
}

static int renew_minute(struct walk *walk, const struct minute *minute, struct busy_rows *out)
{
    struct busy_row row = {
        .owner = walk->group->gpu_id == UNKNOWN ? minute->cells->track_id : -walk->group->gpu_id,
        .minute = minute->cells->minute,
        .basis = basis_of(walk, minute),
    };
    int64_t kept_ns;
    int rc = find_kept(walk, minute, &kept_ns);
    if (rc < 0 || kept_ns >= 0 || is_listed(out, &row))
        return rc;

    /* After damage nothing is kept, so that each query meets the damage and reports it. */
    rc = measure_chunks(walk, minute, minute->span, &row.busy_ns);
    if (rc < 0 || walk->reader->damaged.count)
        return rc;
    rc = array_reserve(&out->items, &out->capacity, out->count + 1, sizeof(*out->items));
    if (rc == 0)
        out->items[out->count++] = row;
    return rc;
}

int busy_renew(struct reader *reader, const struct busy_group *group, const struct cell *cell,
               struct busy_rows *out)
{
    int64_t reach_ns = min_i64(cell->end_ns, add_saturated(cell->last_ns, RENEWAL_REACH_NS));
    struct window window = {minute_start_ns(cell->minute),
                            minute_start_ns(minute_of(reach_ns) + 1)};
    struct busy_group near = *group;
    near.longest_ns = min_i64(group->longest_ns, RENEWAL_REACH_NS);
    struct walk walk = {reader, &near, window, .covered_ns = 0};
    int rc = walk_begin(&walk);

    for (size_t i = 0; rc == 0 && i < walk.cells.count;) {
        struct minute minute = minute_at(&walk, i);
        if (is_due(&minute, cell))
            rc = renew_minute(&walk, &minute, out);
        walk.covered_ns = max_i64(walk.covered_ns, minute.end_ns);
        i += minute.count;
    }
    walk_free(&walk);
    return rc;
}

int busy_save(struct db *db, const struct busy_rows *rows)
{
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < rows->count; i++) {
        const struct busy_row *row = &rows->items[i];
        rc = db_run(db, "REPLACE INTO busy (owner, minute, basis, busy_ns) VALUES (?, ?, ?, ?)",
                    DB_ARGS(db_integer(row->owner), db_integer(row->minute), db_integer(row->basis),
                            db_integer(row->busy_ns)));
    }
    return rc;
}
