#include "daemon/store/bounds.h"

#include "daemon/store/hole_numbers.h"

/* A producer may still send the newest hole of a cause again, or one that is open. */
#define OLD_HOLES                                                                                  \
    " FROM holes WHERE process_id = ?1 AND number BETWEEN 0 AND ?2"                                \
    " AND number NOT IN (SELECT max(number) FROM holes WHERE process_id = ?1"                      \
    "  GROUP BY min(cause, ?3))"                                                                   \
    " AND number NOT IN (SELECT number FROM holes WHERE process_id = ?1 AND last_ns = ?4"          \
    "  ORDER BY number DESC LIMIT 64)"

static int number_from_newest(struct db *db, int64_t process_id, int64_t place, int64_t *number)
{
    return db_value_of(db,
                       "SELECT number FROM holes WHERE process_id = ? AND number >= 0"
                       " ORDER BY number DESC LIMIT 1 OFFSET ?",
                       DB_ARGS(db_integer(process_id), db_integer(place)), number);
}

/* Sums stop at the largest integer, where SQLite's sum() would fail. */
static int add_to_merged(struct db *db, const struct db_value old[4])
{
    return db_run(db,
                  "INSERT INTO holes (process_id, number, cause, first_ns, last_ns, dropped)"
                  " SELECT ?1, ?5 - min(cause, ?3), cause, first_ns, last_ns, dropped" OLD_HOLES
                  " ON CONFLICT DO UPDATE SET first_ns = min(first_ns, excluded.first_ns),"
                  " last_ns = max(last_ns, excluded.last_ns),"
                  " dropped = CAST(dropped + excluded.dropped AS INTEGER)",
                  DB_ARGS(old[0], old[1], old[2], old[3], db_integer(FIRST_MERGED_HOLE_NUMBER)));
}

int bounds_merge_holes(struct db *db, int64_t process_id)
{
    int64_t through;
    int rc = number_from_newest(db, process_id, PROCESS_HOLES_MAX, &through);
    if (rc < 0 || through < 0)
        return rc;
    rc = number_from_newest(db, process_id, PROCESS_HOLES_MAX / 2, &through);

    const struct db_value *old = DB_ARGS(db_integer(process_id), db_integer(through),
                                         db_integer(HOLE_CAUSES), db_integer(HOLE_OPEN));
    if (rc == 0)
        rc = add_to_merged(db, old);
    return rc < 0 ? rc : db_run(db, "DELETE" OLD_HOLES, old);
}

int bounds_thin_connection(struct db *db, int64_t connection, int64_t now_ns)
{
    return db_run(
        db,
        "UPDATE processes SET state = 3, gone_ns = ? WHERE id IN"
        " (SELECT id FROM processes WHERE state = 0 AND connection = ?"
        "  ORDER BY seen_ns DESC, id DESC LIMIT -1 OFFSET ?)",
        DB_ARGS(db_integer(now_ns), db_integer(connection), db_integer(CONNECTION_PROCESSES_MAX)));
}
