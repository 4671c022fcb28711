/* Retention for age. The unit is one track's hour, and its age is that of its latest arrival. */
#include "daemon/faults.h"
#include "daemon/store/expiry.h"
#include "daemon/store/hourly.h"
#include "daemon/store/retention.h"
#include "daemon/store/unsent.h"

enum stage {
    STAGE_EXPIRE_HOURS,
    STAGE_EXPIRE_PROCESSES,
    STAGE_MAKE_HOURLY,
    STAGE_FORGET_LOSSES,
};

#define NEXT_CELL(source, condition)                                                               \
    "SELECT id, born_ns, track_id, minute / 60, (SELECT max(arrived_ns) FROM cells AS same"        \
    "  WHERE track_id = c.track_id AND minute BETWEEN c.minute / 60 * 60"                          \
    "  AND c.minute / 60 * 60 + 59)"                                                               \
    " FROM cells AS c " source " WHERE " condition " AND id > ? ORDER BY id LIMIT 1"

/* Ids rise with birth, so the search ends at the first cell that is too young. Returns 1 after
 * moving on by one cell, with `track_id` UNKNOWN unless its hour is due. */
static int find_hour(struct db *db, const char *sql, int64_t cutoff_ns, struct sweep *sweep,
                     int64_t *track_id, int64_t *hour)
{
    struct db_rows rows = db_query(db, sql, DB_ARGS(db_integer(sweep->place)));
    bool found = db_next(&rows) && db_integer_at(&rows, 1) <= cutoff_ns;
    *track_id = UNKNOWN;
    if (found) {
        sweep->place = db_integer_at(&rows, 0);
        *track_id = db_integer_at(&rows, 4) <= cutoff_ns ? db_integer_at(&rows, 2) : UNKNOWN;
        *hour = db_integer_at(&rows, 3);
    }
    int rc = db_done(&rows, 0);
    return rc < 0 ? rc : found;
}

static int expire_hour(struct editor *editor, int64_t cutoff_ns, struct sweep *sweep)
{
    int64_t track_id;
    int64_t hour = 0;
    int rc =
        find_hour(editor->reader.db, NEXT_CELL("", "true"), cutoff_ns, sweep, &track_id, &hour);
    if (rc <= 0 || track_id == UNKNOWN)
        return rc;
    rc = expiry_remove_hour(editor->writer, track_id, hour, UNKNOWN);
    return rc < 0 ? rc : 1;
}

#define NEXT_TO_FOLD(condition)                                                                    \
    NEXT_CELL("INDEXED BY cells_with_segments", "rollup_bytes > 0" condition)

/* Every sweep meets the backlog of a dead ClickHouse, so one statement passes over all of it. */
static int make_hourly(struct editor *editor, bool awaits_clickhouse, int64_t cutoff_ns,
                       struct sweep *sweep)
{
    int64_t unsent = 0;
    int64_t track_id;
    int64_t hour = 0;
    int rc =
        find_hour(editor->reader.db,
                  awaits_clickhouse ? NEXT_TO_FOLD(" AND settled >= launches") : NEXT_TO_FOLD(""),
                  cutoff_ns, sweep, &track_id, &hour);
    if (rc <= 0 || track_id == UNKNOWN)
        return rc;
    rc = awaits_clickhouse ? unsent_in_hour(editor->reader.db, track_id, hour, &unsent) : 0;
    if (rc == 0 && unsent == 0)
        rc = hourly_fold(editor, track_id, hour);
    return rc < 0 ? rc : 1;
}

/* Those that never launched, and those whose launches went while they ran. */
static int expire_process(struct editor *editor, int64_t cutoff_ns, struct sweep *sweep)
{
    int64_t id;
    int rc = db_value_of(editor->reader.db,
                         "SELECT id FROM processes INDEXED BY processes_ended"
                         " WHERE state != 0 AND arrived_ns <= ? AND id > ? ORDER BY arrived_ns",
                         DB_ARGS(db_integer(cutoff_ns), db_integer(sweep->place)), &id);
    if (rc < 0 || id < 0)
        return rc;
    rc = expiry_remove_process(editor->writer, id, UNKNOWN);
    if (rc < 0)
        sweep->place = id;
    return rc < 0 ? rc : 1;
}

/* What was lost early would have expired by now. The age clock began when this database took the
 * place of a damaged one, if it did. */
static int forget_losses(void *cutoff_ns, struct db *db)
{
    const struct db_value *cutoff = DB_ARGS(db_integer(*(int64_t *)cutoff_ns));
    int rc = db_run(db, "UPDATE holdings SET early_ns = NULL WHERE early_ns <= ?", cutoff);
    return rc < 0 ? rc : db_run(db, "DELETE FROM losses WHERE ? >= 0", cutoff);
}

static int finish(struct editor *editor, int64_t age_ns, int64_t cutoff_ns)
{
    int64_t latest_ns;
    int rc = db_value_of(editor->reader.db, "SELECT max(early_ns) FROM holdings", NULL, &latest_ns);
    if (rc == 0 && (latest_ns < 0 || age_ns - latest_ns > NS_PER_DAY))
        fault_clear(FAULT_TOTALS_CUT, "rollups are no longer deleted before their time");
    return rc < 0 ? rc : writer_call(editor->writer, forget_losses, &cutoff_ns);
}

int retention_sweep(struct editor *editor, const struct retention_policy *policy, int64_t age_ns,
                    struct sweep *sweep)
{
    int64_t cutoff_ns = age_ns - policy->keep_for_ns;
    int64_t place = sweep->place;
    int rc;
    switch (sweep->stage) {
    case STAGE_EXPIRE_HOURS:
        rc = expire_hour(editor, cutoff_ns, sweep);
        break;
    case STAGE_EXPIRE_PROCESSES:
        rc = expire_process(editor, cutoff_ns, sweep);
        break;
    case STAGE_MAKE_HOURLY:
        rc =
            make_hourly(editor, policy->awaits_clickhouse, age_ns - policy->hourly_after_ns, sweep);
        break;
    default:
        *sweep = (struct sweep){0};
        return finish(editor, age_ns, cutoff_ns);
    }

    /* One thing that fails does not hold up the rest. */
    if (rc == 0 || (rc < 0 && sweep->place == place))
        *sweep = (struct sweep){.stage = sweep->stage + 1};
    return rc < 0 ? rc : 1;
}
