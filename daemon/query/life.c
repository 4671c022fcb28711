#include "daemon/query/life.h"

#include "daemon/procfs.h"

/* A quiet process calls in every second, and that is written down once a minute. */
#define UNHEARD_NS (75 * NS_PER_SECOND)

/* By then a process that can still send has sent what had finished. */
#define SENT_WITHIN_NS (5 * NS_PER_SECOND)

/* The connection is still open, so the pid is still its own. */
static bool is_stopped(const struct process *process)
{
    struct peer peer = {
        .uid = process->uid, .pid = process->pid, .boot_ns = clock_read_ns(CLOCK_BOOTTIME)};
    struct buf status = {0};
    bool stopped = process->pid > 0 && procfs_read_peer(&peer, "status", &status) == 0 &&
                   strcasestr(buf_text(&status), "\nState:\tT");
    buf_free(&status);
    return stopped;
}

static const char *state_of(const struct process *process)
{
    if (process->imported)
        return "imported";
    if (process->state != PROCESS_RUNNING)
        return process->state == PROCESS_NO_GOODBYE ? "no_goodbye" : "ended";
    if (is_stopped(process))
        return "stopped";
    return clock_wall_ns() - process->seen_ns > UNHEARD_NS ? "unresponsive" : "alive";
}

/* Moves `from_ns` to the end of the latest hole, if that is later. */
static int skip_holes(struct life *life, struct db *db, int64_t process_id, int64_t *from_ns,
                      int64_t to_ns)
{
    struct db_rows rows = db_query(db,
                                   "SELECT last_ns, cause FROM holes WHERE process_id = ?"
                                   " AND cause != ? AND last_ns >= ? AND first_ns <= ?"
                                   " ORDER BY last_ns DESC LIMIT 1",
                                   DB_ARGS(db_integer(process_id), db_integer(HOLE_GRAPH_LEVEL),
                                           db_integer(*from_ns), db_integer(to_ns)));
    if (db_next(&rows)) {
        *from_ns = db_integer_at(&rows, 0);
        life->hole = hole_cause_name((uint32_t)db_integer_at(&rows, 1));
    }
    return db_done(&rows, 0);
}

int life_find(struct life *life, struct db *db, const struct selected_process *owner,
              int64_t last_end_ns, int64_t moment_ns)
{
    const struct process *process = &owner->process;
    bool ended = process->state != PROCESS_RUNNING && !process->imported;
    *life = (struct life){
        .state = state_of(process),
        .ended_ns = ended ? owner->ended_ns : UNKNOWN,
        .silent_ns = UNKNOWN,
        .all_sent = ended && process->seen_ns - SENT_WITHIN_NS >= owner->end_ns,
    };

    /* A trace does not say when it stopped, so only a later launch shows that it was still on. */
    int64_t to_ns = process->imported ? moment_ns : min_i64(moment_ns, owner->ended_ns);
    bool watched = !process->imported || owner->end_ns > moment_ns;
    int64_t from_ns = last_end_ns;
    int rc = skip_holes(life, db, process->id, &from_ns, to_ns);
    if (watched && last_end_ns != UNKNOWN && !(life->hole && from_ns >= to_ns))
        life->silent_ns = max_i64(to_ns - from_ns, 0);
    return rc;
}
