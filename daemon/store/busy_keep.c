/* The rows of the table `busy`: which to keep, and when. */
#include <stdlib.h>

#include "base/array.h"
#include "daemon/store/busy_walk.h"

/* How far from its cell a rollup looks, whatever the launches last. A row that misses a longer
 * launch is not believed, and is made again before the chunks go. */
#define RENEWAL_REACH_NS (15 * NS_PER_MINUTE)

struct keeping {
    struct reader *reader;
    const struct cell *cell;
    struct window window;
    int64_t shed_until_ns; /* UNKNOWN for a rollup */
    struct busy_rows *out;
    const struct cell_union *own; /* of `cell`, or NULL */
};

static bool is_quiet(const struct minute *minute, int64_t except_id)
{
    for (size_t i = 0; i < minute->count; i++)
        if (minute->cells[i].pending && minute->cells[i].id != except_id)
            return false;
    return true;
}

static bool is_listed(const struct busy_rows *rows, const struct busy_row *row)
{
    for (size_t i = 0; i < rows->count; i++) {
        const struct busy_row *at = &rows->items[i];
        if (at->minute == row->minute &&
            (at->owner == row->owner
                 ? at->through_ns >= row->through_ns
                 : at->basis == row->basis && at->through_ns == row->through_ns &&
                       at->inherited_ns == row->inherited_ns))
            return true;
    }
    return false;
}

int cell_union_begin(struct db *db, const struct cell *cell, struct cell_union *out)
{
    int64_t end_ns;
    int rc = db_value_of(db, "SELECT end_ns FROM cells WHERE track_id = ? AND minute = ? - 1",
                         DB_ARGS(db_integer(cell->track_id), db_integer(cell->minute)), &end_ns);
    *out = (struct cell_union){.clip = {cell->first_ns, cell->last_ns},
                               .covered_ns = max_i64(end_ns, cell->first_ns)};
    out->busy_ns = length_within(out->clip, 0, out->covered_ns);
    return rc;
}

void cell_union_add(struct cell_union *sum, const struct entries *sorted)
{
    struct busy_share share = {sum->busy_ns, sum->end_ns};
    share_add(&share, sorted, sum->clip, sum->covered_ns);
    sum->launches += (int64_t)sorted->count;
    sum->busy_ns = share.busy_ns;
    sum->end_ns = share.end_ns;
}

static bool own_union_serves(const struct keeping *keeping, const struct walk *walk,
                             const struct minute *minute)
{
    return minute->count == 1 && minute->cells->id == keeping->cell->id &&
           keeping->own->launches == minute->cells->launches &&
           keeping->own->covered_ns == max_i64(walk->covered_ns, minute->first_ns);
}

static int keep_prefix(const struct keeping *keeping, struct walk *walk,
                       const struct minute *minute, struct busy_row row)
{
    struct busy_rows *out = keeping->out;
    struct busy_share share;
    row.owner = walk->group->gpu_id == UNKNOWN ? minute->cells->track_id : -walk->group->gpu_id;
    int rc = walk_describe(walk, minute, &row);
    if (rc < 0 || is_listed(out, &row))
        return rc;

    if (keeping->own && own_union_serves(keeping, walk, minute))
        share = (struct busy_share){keeping->own->busy_ns, keeping->own->end_ns};
    else
        rc = walk_measure(walk, minute, (struct window){minute->first_ns, row.through_ns}, &share);

    /* After damage nothing is kept, so that each query meets the damage and reports it. */
    if (rc < 0 || walk->reader->damaged.count || share.busy_ns == UNKNOWN)
        return rc;
    row.busy_ns = share.busy_ns;
    row.end_ns = share.end_ns;
    rc = array_reserve(&out->items, &out->capacity, out->count + 1, sizeof(*out->items));
    if (rc == 0)
        out->items[out->count++] = row;
    return rc;
}

static int keep_minute(const struct keeping *keeping, struct walk *walk,
                       const struct minute *minute)
{
    struct busy_row row = {.shed = keeping->shed_until_ns != UNKNOWN,
                           .through_ns = minute->last_ns};
    bool quiet = is_quiet(minute, row.shed ? 0 : keeping->cell->id);
    if (!row.shed && !quiet)
        return 0;

    struct busy_row kept;
    int rc = walk_find_prefix(walk, minute, minute->span, &kept);
    if (rc < 0 || (quiet && kept.through_ns == minute->last_ns))
        return rc;

    /* In a minute that is still filling, the earliest prefix is the least likely to be outdated. */
    if (row.shed) {
        row.through_ns = keeping->shed_until_ns;
        for (size_t i = 0; i < minute->count; i++)
            row.through_ns = max_i64(row.through_ns, minute->cells[i].shed_until_ns);
    }
    return keep_prefix(keeping, walk, minute, row);
}

static int keep_group(const struct keeping *keeping, struct busy_group group)
{
    if (keeping->shed_until_ns == UNKNOWN)
        group.longest_ns = min_i64(group.longest_ns, RENEWAL_REACH_NS);
    struct walk walk = {keeping->reader, &group, keeping->window, .covered_ns = 0};
    int rc = walk_begin(&walk);
    for (size_t i = 0; rc == 0 && i < walk.cells.count;) {
        struct minute minute = walk_minute(&walk, i);
        if (minute.cells->minute >= keeping->cell->minute)
            rc = keep_minute(keeping, &walk, &minute);
        walk.covered_ns = max_i64(walk.covered_ns, minute.end_ns);
        i += minute.count;
    }
    walk_free(&walk);
    return rc;
}

/* The tracks on the GPU that can be running in the window: those with a cell in it or just before,
 * and the few with a launch longer than a minute. */
static int keep_gpu(const struct keeping *keeping, int64_t gpu_id)
{
    struct busy_group group = {.gpu_id = gpu_id};
    int64_t *ids = NULL;
    size_t capacity = 0;
    int rc = 0;
    struct db_rows rows = db_query(
        keeping->reader->db,
        "SELECT tracks.id, longest_ns FROM tracks NOT INDEXED"
        " CROSS JOIN processes ON processes.id = process_id WHERE gpu_id = ?1 AND tracks.id IN"
        " (SELECT track_id FROM cells WHERE minute BETWEEN ?2 - 1 AND ?3 UNION SELECT tracks.id"
        "  FROM processes INDEXED BY processes_lasting CROSS JOIN tracks"
        "  ON processes.id = process_id WHERE longest_ns > 60000000000 AND end_ns >= ?4)",
        DB_ARGS(db_integer(gpu_id), db_integer(keeping->cell->minute),
                db_integer(minute_of(keeping->window.until_ns - 1)),
                db_integer(keeping->window.since_ns)));
    while (rc == 0 && db_next(&rows)) {
        rc = array_reserve(&ids, &capacity, group.count + 1, sizeof(*ids));
        if (rc == 0)
            ids[group.count++] = db_integer_at(&rows, 0);
        group.longest_ns = max_i64(group.longest_ns, db_integer_at(&rows, 1));
    }
    rc = db_done(&rows, rc);

    group.track_ids = ids;
    if (rc == 0 && group.count > 1)
        rc = keep_group(keeping, group);
    free(ids);
    return rc;
}

static int keep(const struct keeping *keeping)
{
    struct busy_group own = {&keeping->cell->track_id, 1, UNKNOWN, 0};
    int64_t gpu_id = UNKNOWN;
    struct db_rows rows =
        db_query(keeping->reader->db,
                 "SELECT gpu_id, longest_ns FROM tracks"
                 " JOIN processes ON processes.id = process_id WHERE tracks.id = ?",
                 DB_ARGS(db_integer(keeping->cell->track_id)));
    if (db_next(&rows)) {
        gpu_id = db_integer_at(&rows, 0);
        own.longest_ns = db_integer_at(&rows, 1);
    }
    int rc = db_done(&rows, 0);
    if (rc == 0)
        rc = keep_group(keeping, own);
    return rc < 0 || gpu_id == UNKNOWN ? rc : keep_gpu(keeping, gpu_id);
}

int busy_renew(struct reader *reader, const struct cell *cell, const struct cell_union *own,
               struct busy_rows *out)
{
    int64_t reach_ns = min_i64(cell->end_ns, add_saturated(cell->last_ns, RENEWAL_REACH_NS));
    struct window window = {minute_start_ns(cell->minute),
                            minute_start_ns(minute_of(reach_ns) + 1)};
    return keep(&(struct keeping){reader, cell, window, UNKNOWN, out, own});
}

int busy_secure(struct reader *reader, const struct cell *cell, int64_t until_ns,
                struct busy_rows *out)
{
    return keep(
        &(struct keeping){reader, cell, window_of_minute(cell->minute), until_ns, out, NULL});
}

int busy_save(struct db *db, const struct busy_rows *rows)
{
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < rows->count; i++) {
        const struct busy_row *row = &rows->items[i];
        int64_t start_ns = minute_start_ns(row->minute);
        rc = db_run(db,
                    "REPLACE INTO busy (owner, minute, shed, through_ns, end_ns, basis,"
                    " inherited_ns, busy_ns) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                    DB_ARGS(db_integer(row->owner), db_integer(row->minute), db_integer(row->shed),
                            db_integer(row->through_ns - start_ns),
                            db_integer(row->end_ns - start_ns), db_integer(row->basis),
                            db_integer(row->inherited_ns), db_integer(row->busy_ns)));
    }
    return rc;
}

int busy_forget(struct db *db, const struct cell *cell)
{
    return db_run(db,
                  "DELETE FROM busy WHERE minute = ?2"
                  " AND owner IN (?1, -(SELECT gpu_id FROM tracks WHERE id = ?1))",
                  DB_ARGS(db_integer(cell->track_id), db_integer(cell->minute)));
}

int busy_orphan(struct db *db, const struct cell *cell)
{
    return db_run(db,
                  "UPDATE busy SET orphaned = 1 WHERE minute > ?2 AND minute <= ?3"
                  " AND owner IN (?1, -(SELECT gpu_id FROM tracks WHERE id = ?1))",
                  DB_ARGS(db_integer(cell->track_id), db_integer(cell->minute),
                          db_integer(minute_of(cell->end_ns))));
}
