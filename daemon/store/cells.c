#include "daemon/store/cells.h"

#include "base/array.h"

#define SELECT_CELLS                                                                               \
    "SELECT id, track_id, minute, launches, pending, first_ns, last_ns, end_ns, rolled_through,"   \
    " damaged FROM cells "

static int read_cells(struct db_rows *rows, struct cells *out)
{
    while (db_next(rows)) {
        int rc = array_reserve(&out->items, &out->capacity, out->count + 1, sizeof(*out->items));
        if (rc < 0)
            return db_done(rows, rc);
        out->items[out->count++] = (struct cell){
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
        };
    }
    return db_done(rows, 0);
}

int cells_of_track(struct db *db, int64_t track_id, int64_t first_minute, int64_t last_minute,
                   struct cells *out)
{
    struct db_rows rows =
        db_query(db, SELECT_CELLS "WHERE track_id = ? AND minute BETWEEN ? AND ? ORDER BY minute",
                 DB_ARGS(db_integer(track_id), db_integer(first_minute), db_integer(last_minute)));
    return read_cells(&rows, out);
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
    struct db_rows rows = db_query(
        db,
        "SELECT id, first_ns, last_ns, launches FROM chunks WHERE cell_id = ? ORDER BY first_ns",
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
        };
    }
    return db_done(&rows, 0);
}
