/* Retention for want of room. */
#include "daemon/faults.h"
#include "daemon/store/expiry.h"
#include "daemon/store/hourly.h"
#include "daemon/store/removal.h"
#include "daemon/store/retention.h"
#include "daemon/store/shed.h"

enum {
    /* The part of the budget that the final seconds of one process on one GPU may take. */
    FINAL_SHARE = 256,
};

struct holding {
    int64_t uid; /* UNKNOWN: there is none */
    int64_t chunk_bytes;
    int64_t spared_bytes;
    int64_t other_bytes;
};

struct holdings {
    struct holding most_chunks;
    struct holding most_else;
    int64_t chunk_bytes;
};

static int find_holdings(struct db *db, struct holdings *holdings)
{
    struct db_rows rows = db_query(db,
                                   "SELECT uid, chunk_bytes + chunks * " CHUNK_OVERHEAD
                                   ", spared_bytes, other_bytes FROM holdings",
                                   NULL);
    *holdings = (struct holdings){.most_chunks.uid = UNKNOWN, .most_else.uid = UNKNOWN};
    while (db_next(&rows)) {
        struct holding holding = {db_integer_at(&rows, 0), db_integer_at(&rows, 1),
                                  db_integer_at(&rows, 2), db_integer_at(&rows, 3)};
        holdings->chunk_bytes += holding.chunk_bytes;
        if (holding.chunk_bytes > holdings->most_chunks.chunk_bytes)
            holdings->most_chunks = holding;
        if (holding.other_bytes > holdings->most_else.other_bytes)
            holdings->most_else = holding;
    }
    return db_done(&rows, 0);
}

/* The final seconds of months of processes would otherwise leave no room for today's. */
static int shed_from(struct editor *editor, const struct retention_policy *policy,
                     const struct room *room, const struct holding *holding)
{
    struct shed_order order = {
        .uid = holding->uid,
        .bytes = room->step,
        .final_ns = policy->keep_final_ns,
        .final_bytes = room->budget / FINAL_SHARE,
        .take_spared = holding->spared_bytes > holding->chunk_bytes / 4 * 3,
    };
    int rc = shed_chunks(editor, &order);
    order.take_spared = !order.take_spared;
    return rc == 0 ? shed_chunks(editor, &order) : rc;
}

struct oldest {
    int64_t track_id; /* UNKNOWN: there is none */
    int64_t hour;
    int64_t born_ns;
};

static int find_oldest(struct db *db, const char *sql, int64_t uid, struct oldest *oldest)
{
    struct db_rows rows = db_query(db, sql, DB_ARGS(db_integer(uid)));
    *oldest = (struct oldest){UNKNOWN, 0, INT64_MAX};
    if (db_next(&rows))
        *oldest =
            (struct oldest){db_integer_at(&rows, 0), db_integer_at(&rows, 1) / MINUTES_PER_HOUR,
                            db_integer_at(&rows, 2)};
    return db_done(&rows, 0);
}

/* Among the user's first processes, one with no launches that is older than any that has some.
 * A running one goes only if nothing else is left. */
static int find_empty_process(struct db *db, int64_t uid, const struct oldest *cell, int64_t *id)
{
    return db_value_of(
        db,
        "SELECT id FROM (SELECT id, state, arrived_ns FROM processes"
        "  WHERE uid = ?1 ORDER BY number LIMIT 1024) AS p"
        " WHERE (state != 0 OR ?3 ISNULL) AND arrived_ns <= ?2 AND" HAS_NO_CELLS
        " ORDER BY state = 0, id LIMIT 1",
        DB_ARGS(db_integer(uid), db_integer(cell->born_ns), db_optional(cell->track_id)), id);
}

/* Rollups give way: they become hourly before their time, and then the oldest go. */
static int give_way(struct editor *editor, int64_t uid, int64_t age_ns)
{
    struct db *db = editor->reader.db;
    struct oldest cell;
    int64_t process_id = UNKNOWN;
    int rc =
        find_oldest(db,
                    "SELECT track_id, minute, born_ns FROM cells INDEXED BY cells_with_segments"
                    " WHERE rollup_bytes > 0 AND uid = ? ORDER BY id LIMIT 1",
                    uid, &cell);
    if (rc == 0 && cell.track_id != UNKNOWN) {
        rc = hourly_fold(editor, cell.track_id, cell.hour);
        if (rc != -ENOSPC)
            return rc < 0 ? rc : 1;
        rc = 0;
    }

    if (rc == 0)
        rc = find_oldest(
            db, "SELECT track_id, minute, born_ns FROM cells WHERE uid = ? ORDER BY id LIMIT 1",
            uid, &cell);
    if (rc == 0)
        rc = find_empty_process(db, uid, &cell, &process_id);
    if (rc < 0 || (process_id == UNKNOWN && cell.track_id == UNKNOWN))
        return rc;

    fault_raise(FAULT_TOTALS_CUT,
                "rollups alone fill the database, so the oldest are deleted before "
                "keep-for is over: raise max-size, or lower keep-for");
    rc = process_id == UNKNOWN
             ? expiry_remove_hour(editor->writer, cell.track_id, cell.hour, age_ns)
             : expiry_remove_process(editor->writer, process_id, age_ns);
    return rc < 0 ? rc : 1;
}

/* When others have filled the disk, history is not spent on a floor that it could hardly restore.
 */
static bool is_futile(const struct room *room, const struct holdings *holdings)
{
    return room->now.disk_free < room->min_free && room->now.on_disk <= room->max_size &&
           room->now.used - room->aim > holdings->chunk_bytes / 2;
}

int retention_make_room(struct editor *editor, const struct retention_policy *policy,
                        int64_t age_ns)
{
    struct room room = writer_room(editor->writer);
    if (room.now.used <= room.aim)
        return 0;
    struct holdings holdings;
    int rc = find_holdings(editor->reader.db, &holdings);
    if (rc < 0 || is_futile(&room, &holdings))
        return rc;

    /* A flood of processes, names or rollups is no reason for others to lose chunks either. */
    bool over = room.now.used > room.rollups_aim;
    bool hoards = over && holdings.most_else.other_bytes > room.rollups_aim / 2;
    const struct holding *holding = hoards ? &holdings.most_else : &holdings.most_chunks;
    if (holding->chunk_bytes)
        rc = shed_from(editor, policy, &room, holding);

    /* Chunks go only once they are rolled up, and there may be no room left even for that. */
    bool stuck = rc == -ENOSPC && room.now.used > room.file - room.step;
    if (over && (rc == 0 || stuck))
        rc = give_way(editor, holdings.most_else.uid, age_ns);
    return rc;
}
