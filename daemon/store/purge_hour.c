#include "daemon/store/purge_hour.h"

#include <stdlib.h>

#include "daemon/store/busy.h"
#include "daemon/store/removal.h"
#include "daemon/store/unsent.h"

enum fate {
    UNTOUCHED,
    DROPPED,
    CUT,
    STAYING,
};

/* An hourly rollup can be given up only if what survives of it can be rolled up again. */
static bool hour_can_go(const struct cells *cells, struct window window)
{
    for (const struct cell *cell = cells->items; cell < cells->items + cells->count; cell++)
        if (cell->hourly && cell_is_shed(cell) && !cell_lies_in(cell, window))
            return false;
    return true;
}

static enum fate fate_of(const struct cells *cells, const struct cell *cell, struct window window)
{
    if (!cell_touches(cell, window))
        return UNTOUCHED;
    if (cell->hourly && !hour_can_go(cells, window))
        return STAYING;
    if (cell_lies_in(cell, window))
        return DROPPED;
    return cell_is_shed(cell) ? STAYING : CUT;
}

int purge_hour_count(struct reader *reader, const struct cells *cells, struct window window,
                     struct purge_count *count)
{
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < cells->count; i++) {
        const struct cell *cell = &cells->items[i];
        enum fate fate = fate_of(cells, cell, window);
        int64_t from_since = fate == DROPPED ? cell->launches : 0;
        int64_t from_until = 0;
        if (fate == CUT)
            rc = reader_count_after(reader, cell, window.since_ns - 1, &from_since);
        if (fate == CUT && rc == 0)
            rc = reader_count_after(reader, cell, window.until_ns - 1, &from_until);
        count->launches += from_since - from_until;
        count->staying += fate == STAYING ? cell->launches : 0;
    }
    return rc;
}

/* Leaves the cell as it was before its first rollup. */
static int unroll(struct db *db, const struct cell *cell)
{
    const struct db_value *id = DB_ARGS(db_integer(cell->id));
    int rc = unsent_unroll(db, cell);
    if (rc == 0)
        rc = db_run(db, "DELETE FROM segments WHERE cell_id = ?", id);
    if (rc < 0)
        return rc;
    return db_run(db,
                  "UPDATE cells SET pending = launches, rolled_through = 0, hourly = 0,"
                  " rollup_bytes = 0, damaged = 0 WHERE id = ?",
                  id);
}

/* Replaces the chunk with the `kept` first launches that the reader has decoded. */
static int rewrite_chunk(struct reader *reader, const struct chunk_ref *chunk, size_t kept)
{
    const struct entry *entries = reader->decoded.items;
    const struct db_value id = db_integer(chunk->id);
    if (kept == 0)
        return db_run(reader->db, "DELETE FROM chunks WHERE id = ?", DB_ARGS(id));

    struct buf data = {0};
    int rc = chunk_encode(&reader->codec, entries, kept, PACK_TIGHT, &data);
    if (rc == 0)
        rc = db_run(reader->db,
                    "UPDATE chunks SET first_ns = ?2, last_ns = ?3, launches = ?4,"
                    " bytes = length(?5), data = ?5 WHERE id = ?1",
                    DB_ARGS(id, db_integer(entries[0].launch.start_ns),
                            db_integer(entries[kept - 1].launch.start_ns),
                            db_integer((int64_t)kept), db_blob(data.data, data.len)));
    buf_free(&data);
    return rc;
}

/* A damaged chunk decodes to nothing, and goes if it may hold a launch of the window. */
static int cut_chunk(struct reader *reader, const struct chunk_ref *chunk, struct window window,
                     int64_t *end_ns)
{
    struct entries *entries = &reader->decoded;
    size_t kept = 0;
    entries->count = 0;
    int rc = reader_read_chunk(reader, chunk->id, chunk->track_id, WINDOW_ALL, entries);
    for (size_t i = 0; i < entries->count; i++) {
        const struct launch *launch = &entries->items[i].launch;
        if (launch->start_ns < window.since_ns || launch->start_ns >= window.until_ns) {
            *end_ns = max_i64(*end_ns, launch_end_ns(launch));
            entries->items[kept++] = entries->items[i];
        }
    }
    bool touched = window_touches(window, chunk->first_ns, chunk->last_ns);
    return rc < 0 || !touched || (int64_t)kept == chunk->launches
               ? rc
               : rewrite_chunk(reader, chunk, kept);
}

static int cut_cell(struct reader *reader, const struct cell *cell, struct window window)
{
    struct db *db = reader->db;
    struct chunk_refs chunks = {0};
    int64_t end_ns = 0;
    int rc = chunks_of_cell(db, cell, &chunks);
    for (size_t i = 0; rc == 0 && i < chunks.count; i++)
        rc = cut_chunk(reader, &chunks.items[i], window, &end_ns);
    chunks.count = 0;
    if (rc == 0)
        rc = chunks_of_cell(db, cell, &chunks);
    free(chunks.items);
    if (rc < 0 || chunks.count == 0)
        return rc < 0 ? rc : removal_drop_cell(db, cell);

    rc = db_run(
        db,
        "UPDATE cells SET (launches, stored, chunks, chunk_bytes, first_ns, last_ns, end_ns)"
        " = (SELECT sum(launches), sum(launches), count(*), sum(bytes), min(first_ns),"
        "  max(last_ns), max(?2, max(last_ns)) FROM chunks WHERE cell_id = ?1) WHERE id = ?1",
        DB_ARGS(db_integer(cell->id), db_integer(end_ns)));
    if (rc == 0)
        rc = busy_forget(db, cell);
    return rc < 0 ? rc : unroll(db, cell);
}

static int settle(struct reader *reader, const struct cells *cells, struct window window)
{
    bool hour_goes = false;
    int rc = 0;
    for (size_t i = 0; i < cells->count; i++) {
        enum fate fate = fate_of(cells, &cells->items[i], window);
        hour_goes |= cells->items[i].hourly && (fate == DROPPED || fate == CUT);
    }

    for (size_t i = 0; rc == 0 && i < cells->count; i++) {
        const struct cell *cell = &cells->items[i];
        enum fate fate = fate_of(cells, cell, window);
        if (fate == DROPPED)
            rc = removal_drop_cell(reader->db, cell);
        else if (fate == CUT)
            rc = cut_cell(reader, cell, window);
        else if (cell->hourly && hour_goes)
            rc = unroll(reader->db, cell);
    }
    if (rc < 0 || !hour_goes)
        return rc;
    return db_run(reader->db, "DELETE FROM hours WHERE track_id = ? AND hour = ?",
                  DB_ARGS(db_integer(cells->items->track_id),
                          db_integer(cells->items->minute / MINUTES_PER_HOUR)));
}

int purge_hour_step(struct reader *reader, const struct cells *cells, struct window window,
                    int64_t rows_max)
{
    struct window lost = {INT64_MAX, 0};
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < cells->count; i++) {
        const struct cell *cell = &cells->items[i];
        enum fate fate = fate_of(cells, cell, window);
        if (fate != DROPPED && fate != CUT)
            continue;
        lost.since_ns = min_i64(lost.since_ns, max_i64(cell->first_ns, window.since_ns));
        lost.until_ns = min_i64(cell->last_ns + 1, window.until_ns);
        rc = busy_orphan(reader->db, cell);
        if (rc == 0 && fate == DROPPED && cell->stored)
            rc = removal_take_chunks(reader->db, cell, rows_max);
    }
    if (rc < 0 || lost.until_ns == 0)
        return rc;

    int failure = removal_leave_hole(reader->db, cells->items->track_id, HOLE_PURGED, lost.since_ns,
                                     lost.until_ns - 1);
    if (failure < 0)
        return failure;
    return rc > 0 ? rc : settle(reader, cells, window);
}
