#include "daemon/store/unsent.h"

#include "base/arith.h"

enum {
    /* No cell has 2^40 launches. */
    EDITION_SHIFT = 40,
};

uint64_t parcel_revision(const struct parcel *parcel)
{
    uint64_t edition = parcel->imported ? 0 : (uint64_t)parcel->edition;
    return (edition << EDITION_SHIFT) + (uint64_t)parcel->rolled;
}

/* A later parcel's key follows from the first, so that a copy of the database finds the same. A
 * process that is being deleted has lost the id that an import's key is made from. */
int unsent_next(struct db *db, int64_t after_cell_id, struct parcel *parcel)
{
    struct db_rows rows = db_query(
        db,
        "SELECT cells.id, track_id, minute, parcel + folded, edition, launches - pending, settled,"
        " muted OR (imported AND (folded > 0 OR length(producer) != 16)), imported"
        " FROM cells INDEXED BY cells_unsent CROSS JOIN tracks ON tracks.id = track_id"
        " CROSS JOIN processes ON processes.id = process_id"
        " WHERE launches - pending - settled > 0 AND cells.id > ? ORDER BY cells.id LIMIT 1",
        DB_ARGS(db_integer(after_cell_id)));
    bool found = db_next(&rows);
    if (found)
        *parcel = (struct parcel){
            .cell_id = db_integer_at(&rows, 0),
            .track_id = db_integer_at(&rows, 1),
            .minute = db_integer_at(&rows, 2),
            .key = (uint64_t)db_integer_at(&rows, 3),
            .edition = db_integer_at(&rows, 4),
            .rolled = db_integer_at(&rows, 5),
            .settled = db_integer_at(&rows, 6),
            .muted = db_integer_at(&rows, 7),
            .imported = db_integer_at(&rows, 8),
        };
    int rc = db_done(&rows, 0);
    return rc < 0 ? rc : found;
}

int unsent_lose(struct db *db, int64_t track_id, struct window when, int64_t launches)
{
    if (launches <= 0)
        return 0;
    int rc = db_run(db,
                    "UPDATE holdings SET lost = lost + ?2 WHERE (SELECT enrolled FROM clickhouse)"
                    " AND uid = (SELECT uid FROM tracks JOIN processes"
                    "  ON processes.id = process_id WHERE tracks.id = ?1)",
                    DB_ARGS(db_integer(track_id), db_integer(launches)));
    if (rc < 0)
        return rc;
    return db_run(
        db,
        "UPDATE clickhouse SET gap = gap + ?1, since_ns = iif(gap, min(since_ns, ?2), ?2),"
        " until_ns = iif(gap, max(until_ns, ?3), ?3) WHERE enrolled",
        DB_ARGS(db_integer(launches), db_integer(when.since_ns), db_integer(when.until_ns)));
}

/* A parcel that was folded, cut or deleted on its way has been dealt with there. */
int unsent_settle(struct db *db, const struct parcel *parcel)
{
    const struct db_value cell = db_integer(parcel->cell_id);
    int64_t changes = db_changes(db);
    int rc =
        db_run(db, "UPDATE cells SET settled = ?4 WHERE id = ?1 AND edition = ?2 AND settled = ?3",
               DB_ARGS(cell, db_integer(parcel->edition), db_integer(parcel->settled),
                       db_integer(parcel->rolled)));
    if (rc < 0 || db_changes(db) == changes)
        return rc;

    int64_t owed = parcel->rolled - parcel->settled;
    int64_t sent = min_i64(owed, parcel->launches);
    rc = db_run(db,
                "UPDATE holdings SET sent = sent + ?2"
                " WHERE uid = (SELECT uid FROM cells WHERE id = ?1)",
                DB_ARGS(cell, db_integer(sent)));
    return rc < 0
               ? rc
               : unsent_lose(db, parcel->track_id, window_of_minute(parcel->minute), owed - sent);
}

int unsent_in_hour(struct db *db, int64_t track_id, int64_t hour, int64_t *launches)
{
    return db_value_of(db,
                       "SELECT ifnull(sum(max(launches - settled, 0)), 0) FROM cells"
                       " WHERE track_id = ?1 AND minute BETWEEN ?2 * 60 AND ?2 * 60 + 59",
                       DB_ARGS(db_integer(track_id), db_integer(hour)), launches);
}

int unsent_fold(struct db *db, const struct cell *cell)
{
    const struct db_value *id = DB_ARGS(db_integer(cell->id));
    int64_t lost;
    int rc =
        db_value_of(db, "SELECT launches - pending - settled FROM cells WHERE id = ?", id, &lost);
    if (rc == 0)
        rc = unsent_lose(db, cell->track_id, window_of_minute(cell->minute), lost);
    if (rc < 0)
        return rc;
    return db_run(db,
                  "UPDATE cells SET settled = max(settled, launches - pending),"
                  " folded_before = folded, folded = launches - pending,"
                  " muted = muted OR pending > 0"
                  " WHERE id = ? AND rollup_bytes > 0",
                  id);
}

/* What remains is sent again under the first key. If there has been a second, that would count some
 * launches twice, so the cell is given up. */
int unsent_unroll(struct db *db, const struct cell *cell)
{
    const struct db_value id = db_integer(cell->id);
    int64_t lost;
    int rc = db_value_of(db,
                         "SELECT max(min(?2 - settled, launches), 0) FROM cells WHERE id = ?1"
                         " AND (muted OR folded_before > 0 OR (folded > 0 AND rollup_bytes > 0))",
                         DB_ARGS(id, db_integer(cell->launches)), &lost);
    if (rc == 0)
        rc = unsent_lose(db, cell->track_id, window_of_minute(cell->minute), lost);
    if (rc < 0)
        return rc;
    return db_run(db,
                  "UPDATE cells SET edition = edition + 1, folded = 0, muted = ?2,"
                  " settled = iif(?2, launches, 0) WHERE id = ?1",
                  DB_ARGS(id, db_integer(lost >= 0)));
}

int unsent_enrol(struct db *db)
{
    return db_run(db, "UPDATE clickhouse SET enrolled = 1 WHERE NOT enrolled", NULL);
}

int unsent_take_gap(struct db *db, struct unsent_gap *gap)
{
    struct db_rows rows = db_query(db, "SELECT gap, since_ns, until_ns FROM clickhouse", NULL);
    *gap = (struct unsent_gap){0};
    if (db_next(&rows))
        *gap = (struct unsent_gap){db_integer_at(&rows, 0),
                                   {db_integer_at(&rows, 1), db_integer_at(&rows, 2)}};
    int rc = db_done(&rows, 0);
    return rc < 0 ? rc : db_run(db, "UPDATE clickhouse SET gap = 0 WHERE gap > 0", NULL);
}
