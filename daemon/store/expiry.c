#include "daemon/store/expiry.h"

#include "daemon/store/editor.h"
#include "daemon/store/removal.h"

struct expiry {
    int64_t process_id; /* UNKNOWN while it is about an hour */
    int64_t track_id;
    int64_t hour;
    int64_t early_ns;
    int64_t rows_max;
    bool more;
};

/* A launch from the future must not cast doubt on all the time until then. */
static int note_loss(const struct expiry *expiry, struct db *db)
{
    return db_run(db,
                  "UPDATE holdings SET early_ns = ifnull(?2, early_ns), expired_until_ns ="
                  " max(ifnull(expired_until_ns, 0), min(ifnull(end_ns, seen_ns), seen_ns))"
                  " FROM processes WHERE processes.id = ?1 AND holdings.uid = processes.uid",
                  DB_ARGS(db_integer(expiry->process_id), db_optional(expiry->early_ns)));
}

static int step(void *argument, struct db *db)
{
    struct expiry *expiry = argument;
    int rc;
    if (expiry->process_id == UNKNOWN) {
        rc = removal_step_hour(db, expiry->track_id, expiry->hour, HOLE_EXPIRED, expiry->rows_max);
    } else {
        rc = note_loss(expiry, db);
        if (rc == 0)
            rc = removal_step_process(db, expiry->process_id, HOLE_EXPIRED, expiry->rows_max);
    }
    expiry->more = rc > 0;
    return rc < 0 ? rc : 0;
}

static int run_steps(struct writer *writer, struct expiry *expiry)
{
    int rc;
    do {
        expiry->rows_max = editor_rows_max(writer);
        rc = writer_call(writer, step, expiry);
    } while (rc == 0 && expiry->more);
    return rc;
}

static int find_spent_process(void *argument, struct db *db)
{
    struct expiry *expiry = argument;
    int rc = db_value_of(db, "SELECT process_id FROM tracks WHERE id = ?",
                         DB_ARGS(db_integer(expiry->track_id)), &expiry->process_id);
    return rc < 0 ? rc : removal_is_spent(db, expiry->process_id, &expiry->more);
}

int expiry_remove_hour(struct writer *writer, int64_t track_id, int64_t hour, int64_t early_ns)
{
    struct expiry expiry = {UNKNOWN, track_id, hour, .early_ns = early_ns};
    int rc = run_steps(writer, &expiry);
    if (rc == 0)
        rc = writer_call(writer, find_spent_process, &expiry);
    return rc < 0 || !expiry.more ? rc : run_steps(writer, &expiry);
}

int expiry_remove_process(struct writer *writer, int64_t process_id, int64_t early_ns)
{
    return run_steps(writer, &(struct expiry){process_id, .early_ns = early_ns});
}
