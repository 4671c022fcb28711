#include "daemon/store/upkeep.h"

#include <stdlib.h>

#include "daemon/log.h"
#include "daemon/store/age.h"
#include "daemon/store/rollup.h"

#define PERIOD_NS NS_PER_SECOND

/* A minute that is over is rolled up after this long without news. Any other, which only a wrong
 * clock can produce, after the longer time. */
#define QUIET_NS (5 * NS_PER_SECOND)
#define LONG_QUIET_NS (2 * NS_PER_MINUTE)

/* After this long at one duty, the thread looks at the others. */
#define TURN_NS (100 * NS_PER_MS)

enum {
    CELLS_A_ROUND = 16,

    /* A busy cell is rolled up while it fills. More than one pass's worth must be pending, so that
     * something is left for the last pass, which computes busy time. */
    BACKLOG = ROLLUP_LAUNCHES + CHUNK_LAUNCHES_MAX,
};

struct upkeep {
    struct db *db;
    struct writer *writer;
    struct task_thread thread;
    struct task wake;
    atomic_bool woken; /* `wake` is in the queue, or must not be put there for now */
    atomic_bool interrupted;

    pthread_mutex_t lock;
    struct retention_policy policy;

    int64_t place;
    struct sweep sweep;
    int64_t swept_ns; /* these two by the age clock */
    int64_t pulse_due_ns;
    bool stuck; /* room is short, and retention could make none */
    bool rollups_failing;
    bool retention_failing;
};

struct clocks {
    int64_t wall_ns;
    int64_t age_ns;
};

/* Goes on after the cell that was found last, so that a round's cost does not grow with the
 * backlog, and cells that keep failing cannot hide the others. */
static int find_due(struct db *db, struct clocks now, int64_t place, int64_t due[CELLS_A_ROUND])
{
    struct db_rows rows =
        db_query(db,
                 "SELECT cells.id FROM cells INDEXED BY cells_pending"
                 " JOIN tracks ON tracks.id = track_id JOIN processes ON processes.id = process_id"
                 " WHERE pending > 0 AND cells.id > ?7"
                 " AND (state != 0 OR pending >= ?1 OR abs(?2 - cells.arrived_ns) >= ?3"
                 "  OR (?2 - cells.arrived_ns >= ?4 AND minute < ?5)) ORDER BY cells.id LIMIT ?6",
                 DB_ARGS(db_integer(BACKLOG), db_integer(now.age_ns), db_integer(LONG_QUIET_NS),
                         db_integer(QUIET_NS), db_integer(minute_of(now.wall_ns - QUIET_NS)),
                         db_integer(CELLS_A_ROUND), db_integer(place)));
    int count = 0;
    while (db_next(&rows))
        due[count++] = db_integer_at(&rows, 0);
    int rc = db_done(&rows, 0);
    return rc < 0 ? rc : count;
}

static int roll_up_due(struct editor *editor, struct clocks now, int64_t *place, int64_t until_ns)
{
    int64_t due[CELLS_A_ROUND];
    int count = find_due(editor->reader.db, now, *place, due);
    if (count == 0 && *place)
        count = find_due(editor->reader.db, now, 0, due);

    int failure = count < 0 ? count : 0;
    int done = 0;
    for (int i = 0; i < count && failure != -EINTR && (i == 0 || clock_steady_ns() < until_ns);
         i++) {
        int rc = rollup_cell(editor, due[i]);
        done += rc == 0 || rc == -ESTALE;
        failure = rc < 0 ? rc : failure;
        *place = due[i];
    }
    return done ? done : failure;
}

int upkeep_round(struct db *db, struct writer *writer, int64_t now_ns, int64_t *place)
{
    struct editor editor = {.reader.db = db, .writer = writer};
    int rc = roll_up_due(&editor, (struct clocks){now_ns, now_ns}, place, WAIT_FOREVER);
    reader_free(&editor.reader);
    return rc;
}

/* A write that fails is the writer's to report. */
static void note_health(struct upkeep *upkeep, bool *failing, int rc, const char *what)
{
    struct error why;
    if (rc < 0 && rc != -EINTR && !*failing && !writer_is_failing(upkeep->writer, &why))
        log_line(LOG_LEVEL_WARNING, "cannot %s: %s", what, strerror(-rc));
    if (rc != 0)
        *failing = rc < 0;
}

static int pulse(void *age_ns, struct db *db)
{
    return age_pulse(db, *(int64_t *)age_ns);
}

static int sweep_if_due(struct upkeep *upkeep, struct editor *editor,
                        const struct retention_policy *policy, int64_t age_ns)
{
    int64_t period_ns = min_i64(policy->hourly_after_ns, policy->keep_for_ns) / 4;
    bool resting = upkeep->sweep.stage == 0 && upkeep->sweep.place == 0;
    if (resting && age_ns - upkeep->swept_ns < min_i64(period_ns, NS_PER_MINUTE))
        return 0;

    int rc = 1;
    for (int64_t end_ns = clock_steady_ns() + TURN_NS; rc > 0 && clock_steady_ns() < end_ns;)
        rc = retention_sweep(editor, policy, age_ns, &upkeep->sweep);
    upkeep->swept_ns = age_ns;
    return rc;
}

static bool is_pressed(struct writer *writer)
{
    struct room room = writer_room(writer);
    return room.now.used > room.aim;
}

/* Room comes before all else, since ingest may be waiting for it. */
static int retain(struct upkeep *upkeep, struct editor *editor)
{
    pthread_mutex_lock(&upkeep->lock);
    struct retention_policy policy = upkeep->policy;
    pthread_mutex_unlock(&upkeep->lock);
    if (!policy.keep_for_ns)
        return 0;

    int64_t age_ns = writer_age_ns(upkeep->writer);
    if (age_ns >= upkeep->pulse_due_ns && writer_call(upkeep->writer, pulse, &age_ns) == 0)
        upkeep->pulse_due_ns = age_ns + AGE_PULSE_PERIOD_NS;

    int rc = 0;
    int64_t end_ns = clock_steady_ns() + 10 * TURN_NS;
    upkeep->stuck = false;
    while (!upkeep->stuck && is_pressed(upkeep->writer) && clock_steady_ns() < end_ns) {
        rc = retention_make_room(editor, &policy, age_ns);
        rc = rc == -ESTALE ? 1 : rc;
        upkeep->stuck = rc <= 0;
    }
    int swept = sweep_if_due(upkeep, editor, &policy, age_ns);
    return rc ? rc : swept == -ESTALE ? 1 : swept;
}

static void on_pressure(void *argument)
{
    struct upkeep *upkeep = argument;
    if (!atomic_exchange(&upkeep->woken, true))
        task_queue_push(&upkeep->thread.queue, &upkeep->wake);
}

static void *work_until_stopped(void *argument)
{
    struct upkeep *upkeep = argument;
    struct editor editor = {.reader.db = upkeep->db, .writer = upkeep->writer};
    struct task *woken;
    bool holds_wake = false;

    for (bool more = true; task_queue_take(&upkeep->thread.queue, more ? 0 : PERIOD_NS, &woken);) {
        /* Pressure that retention cannot relieve does not wake it before its next period. */
        holds_wake |= woken != NULL;
        if (holds_wake && !upkeep->stuck)
            upkeep->woken = holds_wake = false;

        int retained = retain(upkeep, &editor);
        note_health(upkeep, &upkeep->retention_failing, retained, "delete old data");

        struct clocks now = {clock_wall_ns(), writer_age_ns(upkeep->writer)};
        int rolled = roll_up_due(&editor, now, &upkeep->place, clock_steady_ns() + TURN_NS);
        note_health(upkeep, &upkeep->rollups_failing, rolled, "roll launches up");
        more = retained > 0 || rolled > 0;
        if (!more)
            reader_free(&editor.reader);
    }
    reader_free(&editor.reader);
    return NULL;
}

static void free_upkeep(struct upkeep *upkeep)
{
    db_close(upkeep->db);
    pthread_mutex_destroy(&upkeep->lock);
    free(upkeep);
}

int upkeep_start(struct store *store, struct writer *writer, struct upkeep **out,
                 struct error *error)
{
    struct upkeep *upkeep = calloc(1, sizeof(*upkeep));
    if (!upkeep)
        return error_set(error, -ENOMEM, "out of memory");
    upkeep->writer = writer;
    pthread_mutex_init(&upkeep->lock, NULL);

    int rc = store_connect(store, &upkeep->db, error);
    if (rc == 0) {
        db_watch(upkeep->db, &upkeep->interrupted);
        rc = task_thread_start(&upkeep->thread, "upkeep", work_until_stopped, upkeep);
        if (rc < 0)
            error_format(error, "cannot start a thread: %s", strerror(-rc));
    }
    if (rc < 0) {
        free_upkeep(upkeep);
        return rc;
    }
    writer_watch_room(writer, on_pressure, upkeep);
    *out = upkeep;
    return 0;
}

void upkeep_retain(struct upkeep *upkeep, const struct retention_policy *policy)
{
    pthread_mutex_lock(&upkeep->lock);
    upkeep->policy = *policy;
    pthread_mutex_unlock(&upkeep->lock);
    on_pressure(upkeep);
}

void upkeep_stop(struct upkeep *upkeep, bool finish)
{
    writer_watch_room(upkeep->writer, NULL, NULL);
    upkeep->interrupted = !finish;
    task_thread_stop(&upkeep->thread);

    for (int rc = finish; rc > 0;) {
        rc = upkeep_round(upkeep->db, upkeep->writer, UPKEEP_EVERYTHING, &upkeep->place);
        note_health(upkeep, &upkeep->rollups_failing, rc, "roll launches up");
    }
    free_upkeep(upkeep);
}
