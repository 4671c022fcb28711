#include "daemon/store/misdated.h"

#include <inttypes.h>

#include "base/clock.h"
#include "daemon/log.h"

/* A launch can wait long in its process, but has no honest way to be early. */
#define FAR_PAST_NS NS_PER_DAY
#define FAR_FUTURE_NS NS_PER_HOUR

/* The log hears of them again only after so long without any. */
#define QUIET_NS NS_PER_HOUR

static void log_once(int64_t pid, int64_t uid, bool future)
{
    static int64_t quiet_until_ns;
    int64_t now_ns = clock_steady_ns();
    if (now_ns >= quiet_until_ns)
        log_line(LOG_LEVEL_WARNING,
                 "pid %" PRId64 " of uid %" PRId64 " sent launches from the far %s; they are "
                 "stored with those times, and 'kstatctl status' counts all that are misdated",
                 pid, uid, future ? "future" : "past");
    quiet_until_ns = now_ns + QUIET_NS;
}

int misdated_count(struct db *db, int64_t process_id, const struct entries *entries, int64_t now_ns)
{
    int64_t past = 0;
    int64_t future = 0;
    for (size_t i = 0; i < entries->count; i++) {
        past += entries->items[i].launch.start_ns < now_ns - FAR_PAST_NS;
        future += entries->items[i].launch.start_ns > now_ns + FAR_FUTURE_NS;
    }
    if (past + future == 0)
        return 0;

    struct db_rows rows = db_query(db,
                                   "UPDATE processes SET misdated = misdated + ?"
                                   " WHERE id = ? AND NOT imported RETURNING pid, uid",
                                   DB_ARGS(db_integer(past + future), db_integer(process_id)));
    while (db_next(&rows))
        log_once(db_integer_at(&rows, 0), db_integer_at(&rows, 1), future > 0);
    return db_done(&rows, 0);
}
