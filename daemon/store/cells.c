#include "daemon/store/cells.h"

#include "base/array.h"

#define SELECT_CELLS                                                                               \
    "SELECT id, track_id, minute, launches, pending, first_ns, last_ns, end_ns, rolled_through,"   \
    " damaged, stored, shed_until_ns, hourly, rollup_bytes FROM cells "

static struct cell cell_at(struct db_rows *rows)
{
    return (struct cell){
        .id = db_integer_at(rows, 0),
        .track_id = db_integer_at(rows, 1),
        .minute = db_integer_at(rows, 2),
        .launches = db_integer_at(rows, 3),
        .pending = db_integer_at(rows, 4),
        .first_ns = db_integer_at(rows, 5),
        .last_ns = db_integer_at(rows, 6),
        .end_ns = db_integer_at(rows, 7),
        .rolled_through = db_integer_at(rows, 8),
        .damaged = db_integer_at(rows, 9) > 0,
        .stored = db_integer_at(rows, 10),
        .shed_until_ns = db_integer_at(rows, 11),
        .hourly = db_integer_at(rows, 12) > 0,
        .has_segments = db_integer_at(rows, 13) > 0,
    };
}

static int read_cells(struct db_rows *rows, struct cells *out)
{
    while (db_next(rows)) {
        int rc = array_reserve(&out->items, &out->capacity, out->count + 1, sizeof(*out->items));
        if (rc < 0)
            return db_done(rows, rc);
        out->items[out->count++] = cell_at(rows);
    }
    return db_done(rows, 0);
}

int cell_reload(struct db *db, struct cell *cell)
{
    struct db_rows rows = db_query(db, SELECT_CELLS "WHERE id = ?", DB_ARGS(db_integer(cell->id)));
    cell->launches = cell->pending = cell->stored = 0;
    cell->shed_until_ns = cell->last_ns;
    if (db_next(&rows))
        *cell = cell_at(&rows);
    return db_done(&rows, 0);
}

int cell_find_last(struct db *db, int64_t track_id, int64_t first_minute, int64_t last_minute,
                   struct cell *cell)
{
    struct db_rows rows = db_query(
        db,
        SELECT_CELLS "WHERE track_id = ? AND minute BETWEEN ? AND ? ORDER BY minute DESC LIMIT 1",
        DB_ARGS(db_integer(track_id), db_integer(first_minute), db_integer(last_minute)));
    *cell = db_next(&rows) ? cell_at(&rows) : (struct cell){0};
    return db_done(&rows, 0);
}

int cells_of_track(struct db *db, int64_t track_id, int64_t first_minute, int64_t last_minute,
                   struct cells *out)
{
    struct db_rows rows =
        db_query(db, SELECT_CELLS "WHERE track_id = ? AND minute BETWEEN ? AND ? ORDER BY minute",
                 DB_ARGS(db_integer(track_id), db_integer(first_minute), db_integer(last_minute)));
    return read_cells(&rows, out);
}

int cells_of_hour(struct db *db, int64_t track_id, int64_t hour, struct cells *out)
{
    return cells_of_track(db, track_id, hour * MINUTES_PER_HOUR, (hour + 1) * MINUTES_PER_HOUR - 1,
                          out);
}

int cells_of_next_hour(struct db *db, int64_t track_id, int64_t first_minute, int64_t last_minute,
                       struct cells *out)
{
    int64_t minute;
    int rc = db_value_of(
        db, "SELECT min(minute) FROM cells WHERE track_id = ? AND minute BETWEEN ? AND ?",
        DB_ARGS(db_integer(track_id), db_integer(first_minute), db_integer(last_minute)), &minute);
    return rc < 0 || minute < 0 ? rc : cells_of_hour(db, track_id, minute / MINUTES_PER_HOUR, out);
}

int cells_of_next_minute(struct db *db, int64_t first_minute, int64_t last_minute,
                         struct cells *out)
{
    struct db_rows rows = db_query(
        db,
        SELECT_CELLS "WHERE minute = (SELECT min(minute) FROM cells WHERE minute BETWEEN ? AND ?)",
        DB_ARGS(db_integer(first_minute), db_integer(last_minute)));
    return read_cells(&rows, out);
}

int chunks_of_cell(struct db *db, const struct cell *cell, struct chunk_refs *out)
{
    struct db_rows rows = db_query(db,
                                   "SELECT id, first_ns, last_ns, launches, bytes FROM chunks"
                                   " WHERE cell_id = ? ORDER BY first_ns",
                                   DB_ARGS(db_integer(cell->id)));
    while (db_next(&rows)) {
        int rc = array_reserve(&out->items, &out->capacity, out->count + 1, sizeof(*out->items));
        if (rc < 0)
            return db_done(&rows, rc);
        out->items[out->count++] = (struct chunk_ref){
            .id = db_integer_at(&rows, 0),
            .track_id = cell->track_id,
            .first_ns = db_integer_at(&rows, 1),
            .last_ns = db_integer_at(&rows, 2),
            .launches = db_integer_at(&rows, 3),
            .bytes = db_integer_at(&rows, 4),
        };
    }
    return db_done(&rows, 0);
}

int chunk_delete(struct db *db, const struct cell *cell, const struct chunk_ref *chunk)
{
    int rc = db_run(db, "DELETE FROM chunks WHERE id = ?", DB_ARGS(db_integer(chunk->id)));
    if (rc < 0)
        return rc;
    return db_run(db,
                  "UPDATE cells SET stored = stored - ?3, chunks = chunks - 1,"
                  " chunk_bytes = chunk_bytes - ?4, spared = spared AND chunks > 1,"
                  " shed_until_ns = max(ifnull(shed_until_ns, 0), ?5),"
                  " launches = launches - iif(?2 > rolled_through, ?3, 0),"
                  " pending = pending - iif(?2 > rolled_through, ?3, 0) WHERE id = ?1",
                  DB_ARGS(db_integer(cell->id), db_integer(chunk->id), db_integer(chunk->launches),
                          db_integer(chunk->bytes), db_integer(chunk->last_ns)));
}
