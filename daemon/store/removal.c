#include "daemon/store/removal.h"

#include <stdlib.h>

#include "base/array.h"
#include "daemon/store/busy.h"
#include "daemon/store/definitions.h"
#include "daemon/store/hole_numbers.h"
#include "daemon/store/unsent.h"

enum {

    /* Handles, and the shapes that they hold, lie close together. */
    HANDLES_A_ROW = 4,
};

/* What has expired is one stretch. Purges are many, and one that goes on from the last extends it.
 */
int removal_leave_hole(struct db *db, int64_t track_id, enum hole_cause cause, int64_t first_ns,
                       int64_t last_ns)
{
    int64_t process_id;
    int rc = db_value_of(db, "SELECT process_id FROM tracks WHERE id = ?",
                         DB_ARGS(db_integer(track_id)), &process_id);
    if (rc < 0)
        return rc;
    return db_run(
        db,
        "INSERT INTO holes (process_id, number, cause, first_ns, last_ns, dropped)"
        " SELECT ?1, coalesce(?5, (SELECT number FROM holes WHERE process_id = ?1 AND number <= ?6"
        "  AND first_ns <= ?4 AND last_ns >= ?3 - 1),"
        "  (SELECT min(ifnull(min(number), 0) - 1, ?6) FROM holes WHERE process_id = ?1)),"
        " ?2, ?3, ?4, 0 WHERE true ON CONFLICT DO UPDATE"
        " SET first_ns = min(first_ns, ?3), last_ns = max(last_ns, ?4)",
        DB_ARGS(db_integer(process_id), db_integer(cause), db_integer(first_ns),
                db_integer(last_ns),
                cause == HOLE_EXPIRED ? db_integer(EXPIRED_HOLE_NUMBER) : db_optional(UNKNOWN),
                db_integer(FIRST_PURGED_HOLE_NUMBER)));
}

int removal_take_chunks(struct db *db, const struct cell *cell, int64_t rows_max)
{
    struct chunk_refs chunks = {0};
    int rc = chunks_of_cell(db, cell, &chunks);
    for (size_t i = 0; rc == 0 && i < min_size(chunks.count, (size_t)rows_max); i++)
        rc = chunk_delete(db, cell, &chunks.items[i]);
    free(chunks.items);
    return rc < 0 ? rc : chunks.count > 0;
}

int removal_drop_cell(struct db *db, const struct cell *cell)
{
    const struct db_value *id = DB_ARGS(db_integer(cell->id));
    int rc = busy_forget(db, cell);
    if (rc == 0)
        rc = db_run(db, "DELETE FROM segments WHERE cell_id = ?", id);
    return rc < 0 ? rc : db_run(db, "DELETE FROM cells WHERE id = ?", id);
}

static int remove_cells(struct db *db, const struct cells *cells, int64_t rows_max)
{
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < cells->count; i++)
        if (cells->items[i].stored)
            rc = removal_take_chunks(db, &cells->items[i], rows_max);

    /* Hourly cells go together, and last. */
    for (size_t i = 0; rc == 0 && i < cells->count; i++) {
        if (!cells->items[i].hourly)
            rc = rows_max-- > 0 ? removal_drop_cell(db, &cells->items[i]) : 1;
    }
    for (size_t i = 0; rc == 0 && i < cells->count; i++)
        if (cells->items[i].hourly)
            rc = removal_drop_cell(db, &cells->items[i]);
    return rc;
}

/* What a purge deletes is not missed in ClickHouse. */
static int expire_cells(struct db *db, const struct cells *cells, int64_t rows_max)
{
    const struct cell *first = cells->items;
    struct window when = {first->first_ns, cells->items[cells->count - 1].last_ns + 1};
    int64_t before;
    int64_t after;
    int rc = unsent_in_hour(db, first->track_id, first->minute / MINUTES_PER_HOUR, &before);
    int more = rc < 0 ? rc : remove_cells(db, cells, rows_max);
    if (more < 0)
        return more;
    rc = unsent_in_hour(db, first->track_id, first->minute / MINUTES_PER_HOUR, &after);
    if (rc == 0)
        rc = unsent_lose(db, first->track_id, when, before - after);
    return rc < 0 ? rc : more;
}

int removal_step_hour(struct db *db, int64_t track_id, int64_t hour, enum hole_cause cause,
                      int64_t rows_max)
{
    struct cells cells = {0};
    int rc = cells_of_hour(db, track_id, hour, &cells);
    if (rc == 0 && cells.count)
        rc = removal_leave_hole(db, track_id, cause, cells.items[0].first_ns,
                                cells.items[cells.count - 1].last_ns);
    for (size_t i = 0; rc == 0 && i < cells.count; i++)
        rc = busy_orphan(db, &cells.items[i]);
    if (rc == 0 && cells.count)
        rc = (cause == HOLE_EXPIRED ? expire_cells : remove_cells)(db, &cells, rows_max);
    if (rc == 0)
        rc = db_run(db, "DELETE FROM hours WHERE track_id = ? AND hour = ?",
                    DB_ARGS(db_integer(track_id), db_integer(hour)));
    free(cells.items);
    return rc;
}

int removal_is_spent(struct db *db, int64_t process_id, bool *spent)
{
    int64_t found;
    int rc =
        db_value_of(db, "SELECT 1 FROM processes AS p WHERE id = ? AND state != 0 AND" HAS_NO_CELLS,
                    DB_ARGS(db_integer(process_id)), &found);
    *spent = found > 0;
    return rc;
}

static int drop_process(struct db *db, const struct db_value *id)
{
    static const char *const statements[] = {
        ("DELETE FROM gpus WHERE id IN (SELECT gpu_id FROM tracks WHERE process_id = ?1)"
         " AND NOT EXISTS (SELECT 1 FROM tracks WHERE gpu_id = gpus.id AND process_id != ?1)"),
        "DELETE FROM tracks WHERE process_id = ?",
        "DELETE FROM holes WHERE process_id = ?",
        "DELETE FROM orders WHERE process_id = ?",
        "DELETE FROM processes WHERE id = ?",
    };
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < ARRAY_LEN(statements); i++)
        rc = db_run(db, statements[i], id);
    return rc;
}

/* Returns 1 if the process had any. */
static int step_launches(struct db *db, int64_t process_id, enum hole_cause cause, int64_t rows_max)
{
    struct db_rows rows = db_query(db,
                                   "SELECT track_id, minute FROM tracks CROSS JOIN cells"
                                   " ON tracks.id = track_id WHERE process_id = ? LIMIT 1",
                                   DB_ARGS(db_integer(process_id)));
    bool found = db_next(&rows);
    int64_t track_id = found ? db_integer_at(&rows, 0) : 0;
    int64_t hour = found ? db_integer_at(&rows, 1) / MINUTES_PER_HOUR : 0;
    int rc = db_done(&rows, 0);
    if (rc == 0 && found)
        rc = removal_step_hour(db, track_id, hour, cause, rows_max);
    return rc < 0 ? rc : found;
}

int removal_step_process(struct db *db, int64_t process_id, enum hole_cause cause, int64_t rows_max)
{
    const struct db_value *id = DB_ARGS(db_integer(process_id));
    int64_t exists;
    int rc = db_value_of(db, "SELECT 1 FROM processes WHERE id = ?", id, &exists);
    if (rc < 0 || exists < 0)
        return rc;

    /* No producer has such an id, so none can add to what is being taken apart. */
    rc = db_run(db,
                "UPDATE processes SET producer = CAST('-' || id AS BLOB), state = max(state, 1)"
                " WHERE id = ? AND length(producer) = 16",
                id);
    if (rc == 0)
        rc = step_launches(db, process_id, cause, rows_max);
    if (rc == 0)
        rc = definitions_release(db, process_id, rows_max * HANDLES_A_ROW);
    return rc == 0 ? drop_process(db, id) : rc;
}
