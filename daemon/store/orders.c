#include "daemon/store/orders.h"

#include <errno.h>
#include <signal.h>
#include <string.h>

#include "daemon/store/entity.h"

enum {
    /* Every batch of every process is checked against them. */
    ORDERS_A_USER = 256,
};

/* One that said no goodbye may only have lost its connection, and must come back to its orders. */
static bool is_over(enum process_state state, int64_t pid)
{
    if (state != PROCESS_NO_GOODBYE)
        return state != PROCESS_RUNNING;
    return pid > 0 && kill((pid_t)pid, 0) < 0 && errno == ESRCH;
}

int orders_remove_orphans(struct db *db)
{
    struct db_rows rows = db_query(db,
                                   "SELECT o.id, state, pid FROM orders AS o CROSS JOIN processes"
                                   " ON processes.id = process_id WHERE state != 0",
                                   NULL);
    int rc = 0;
    while (rc == 0 && db_next(&rows))
        if (is_over((enum process_state)db_integer_at(&rows, 1), db_integer_at(&rows, 2)))
            rc = db_run(db, "DELETE FROM orders WHERE id = ?",
                        DB_ARGS(db_integer(db_integer_at(&rows, 0))));
    return db_done(&rows, rc);
}

static struct db_value job_of(const struct order *order)
{
    return db_optional_text(order->job, order->job ? strlen(order->job) : 0);
}

/* Those that the new order overrides wherever they apply. */
static int remove_overridden(struct db *db, const struct db_value *order)
{
    return db_run(db,
                  "DELETE FROM orders WHERE by_admin <= ?2"
                  " AND (?3 ISNULL OR uid = ?3) AND (?4 ISNULL OR job = ?4)"
                  " AND (?5 ISNULL OR rank = ?5) AND (?6 ISNULL OR process_id = ?6)",
                  order);
}

int orders_add(struct db *db, const struct order *order)
{
    const struct db_value *row =
        DB_ARGS(db_integer(order->pause), db_integer(order->by_admin), db_optional(order->uid),
                job_of(order), db_optional(order->rank), db_optional(order->process_id));

    int rc = orders_remove_orphans(db);
    if (rc == 0)
        rc = remove_overridden(db, row);
    if (rc == 0)
        rc = db_run(db,
                    "INSERT INTO orders (pause, by_admin, uid, job, rank, process_id)"
                    " VALUES (?, ?, ?, ?, ?, ?)",
                    row);

    /* A resume is only ever an exception to an earlier pause of the same processes. */
    if (rc == 0)
        rc = db_run(db,
                    "DELETE FROM orders AS resume WHERE NOT pause AND NOT EXISTS"
                    " (SELECT 1 FROM orders WHERE pause AND id < resume.id"
                    "  AND by_admin <= resume.by_admin AND ifnull(uid = resume.uid, 1)"
                    "  AND ifnull(job = resume.job, 1) AND ifnull(rank = resume.rank, 1)"
                    "  AND ifnull(process_id = resume.process_id, 1))",
                    NULL);

    int64_t count = 0;
    if (rc == 0 && !order->by_admin)
        rc = db_value_of(db, "SELECT count(*) FROM orders WHERE NOT by_admin AND uid = ?",
                         DB_ARGS(db_integer(order->uid)), &count);
    return rc == 0 && count > ORDERS_A_USER ? -EBADMSG : rc;
}

int orders_overrule(struct db *db, const struct order *resume, bool *overruled)
{
    int64_t count = 0;
    int rc = db_value_of(
        db,
        "WITH standing AS (SELECT * FROM orders WHERE by_admin AND process_id ISNULL"
        "  AND (uid ISNULL OR uid = ?1) AND (job ISNULL OR job = ?2) AND ifnull(rank = ?3, 1))"
        " SELECT count(*) FROM standing AS p WHERE pause AND NOT EXISTS"
        " (SELECT 1 FROM standing WHERE NOT pause AND id > p.id"
        "  AND (rank ISNULL OR rank = ifnull(?3, p.rank)))",
        DB_ARGS(db_optional(resume->uid), job_of(resume), db_optional(resume->rank)), &count);
    *overruled = !resume->by_admin && count > 0;
    return rc;
}

int orders_say_pause(struct db *db, int64_t process_id, bool *paused)
{
    struct db_rows rows =
        db_query(db,
                 "SELECT pause, by_admin FROM processes AS p CROSS JOIN orders AS o"
                 " WHERE p.id = ? AND NOT imported AND (o.uid ISNULL OR o.uid = p.uid)"
                 " AND (o.job ISNULL OR o.job = p.job) AND (o.rank ISNULL OR o.rank = p.rank)"
                 " AND (o.process_id ISNULL OR o.process_id = p.id) ORDER BY o.id",
                 DB_ARGS(db_integer(process_id)));

    bool by_admin = false;
    bool by_user = false;
    while (db_next(&rows)) {
        bool pause = db_integer_at(&rows, 0) > 0;
        bool is_admins = db_integer_at(&rows, 1) > 0;
        by_admin = is_admins ? pause : by_admin;
        by_user = pause && !is_admins;
    }
    *paused = by_admin || by_user;
    return db_done(&rows, 0);
}
