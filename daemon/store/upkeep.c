#include "daemon/store/upkeep.h"

#include <stdlib.h>

#include "daemon/log.h"
#include "daemon/store/rollup.h"

#define PERIOD_NS NS_PER_SECOND

/* A minute that is over is rolled up after this long without news. Any other, which only a wrong
 * clock can produce, after the longer time. */
#define QUIET_NS (5 * NS_PER_SECOND)
#define LONG_QUIET_NS (2 * NS_PER_MINUTE)

enum {
    CELLS_A_ROUND = 16,

    /* A busy cell is rolled up while it fills. More than one pass's worth must be pending, so that
     * something is left for the last pass, which computes busy time. */
    BACKLOG = ROLLUP_LAUNCHES + CHUNK_LAUNCHES_MAX,
};

struct upkeep {
    struct db *db;
    struct writer *writer;
    struct task_queue stop;
    pthread_t thread;
    atomic_bool interrupted;
    int64_t place;
    bool failing;
};

struct due_cell {
    int64_t track_id;
    int64_t minute;
};

/* Goes on after the cell that was found last, so that a round's cost does not grow with the
 * backlog, and cells that keep failing cannot hide the others. */
static int find_due(struct db *db, int64_t now_ns, int64_t *place,
                    struct due_cell due[CELLS_A_ROUND])
{
    struct db_rows rows =
        db_query(db,
                 "SELECT track_id, minute, cells.id FROM cells INDEXED BY cells_pending"
                 " JOIN tracks ON tracks.id = track_id JOIN processes ON processes.id = process_id"
                 " WHERE pending > 0 AND cells.id > ?7"
                 " AND (state != 0 OR pending >= ?1 OR abs(?2 - cells.arrived_ns) >= ?3"
                 "  OR (?2 - cells.arrived_ns >= ?4 AND minute < ?5)) ORDER BY cells.id LIMIT ?6",
                 DB_ARGS(db_integer(BACKLOG), db_integer(now_ns), db_integer(LONG_QUIET_NS),
                         db_integer(QUIET_NS), db_integer(minute_of(now_ns - QUIET_NS)),
                         db_integer(CELLS_A_ROUND), db_integer(*place)));
    int count = 0;
    while (db_next(&rows)) {
        due[count++] = (struct due_cell){db_integer_at(&rows, 0), db_integer_at(&rows, 1)};
        *place = db_integer_at(&rows, 2);
    }
    int rc = db_done(&rows, 0);
    return rc < 0 ? rc : count;
}

static int save(void *rollup, struct db *db)
{
    return rollup_save(rollup, db);
}

static int roll_up(struct reader *reader, struct writer *writer, const struct due_cell *cell)
{
    struct rollup rollup = {0};
    idmap_clear(&reader->damaged);

    int rc = db_run(reader->db, "BEGIN", NULL);
    if (rc == 0)
        rc = rollup_prepare(&rollup, reader, cell->track_id, cell->minute);
    db_rollback(reader->db);
    if (rc == 0)
        rc = writer_call(writer, save, &rollup);
    rollup_free(&rollup);
    return rc;
}

int upkeep_round(struct db *db, struct writer *writer, int64_t now_ns, int64_t *place)
{
    struct due_cell due[CELLS_A_ROUND];
    struct reader reader = {.db = db};
    int count = find_due(db, now_ns, place, due);
    if (count == 0 && *place) {
        *place = 0;
        count = find_due(db, now_ns, place, due);
    }
    int failure = count < 0 ? count : 0;
    int done = 0;

    for (int i = 0; i < count && failure != -EINTR; i++) {
        int rc = roll_up(&reader, writer, &due[i]);
        done += rc == 0;
        failure = rc < 0 ? rc : failure;
    }
    reader_free(&reader);
    return done ? done : failure;
}

static void note_health(struct upkeep *upkeep, int rc)
{
    if (rc < 0 && rc != -EINTR && !upkeep->failing)
        log_line(LOG_LEVEL_WARNING, "cannot roll launches up: %s; queries are slower meanwhile",
                 strerror(-rc));
    if (rc != 0)
        upkeep->failing = rc < 0;
}

static void *work_until_stopped(void *argument)
{
    struct upkeep *upkeep = argument;
    struct task *none;

    for (int rc = 1; task_queue_take(&upkeep->stop, rc > 0 ? 0 : PERIOD_NS, &none);) {
        rc = upkeep_round(upkeep->db, upkeep->writer, clock_wall_ns(), &upkeep->place);
        note_health(upkeep, rc);
    }
    return NULL;
}

static void free_upkeep(struct upkeep *upkeep)
{
    db_close(upkeep->db);
    task_queue_destroy(&upkeep->stop);
    free(upkeep);
}

int upkeep_start(struct store *store, struct writer *writer, struct upkeep **out,
                 struct error *error)
{
    struct upkeep *upkeep = calloc(1, sizeof(*upkeep));
    if (!upkeep)
        return error_set(error, -ENOMEM, "out of memory");
    upkeep->writer = writer;
    task_queue_init(&upkeep->stop);

    int rc = store_connect(store, &upkeep->db, error);
    if (rc == 0) {
        db_watch(upkeep->db, &upkeep->interrupted);
        rc = -pthread_create(&upkeep->thread, NULL, work_until_stopped, upkeep);
        if (rc < 0)
            error_format(error, "cannot start a thread: %s", strerror(-rc));
    }
    if (rc < 0) {
        free_upkeep(upkeep);
        return rc;
    }
    pthread_setname_np(upkeep->thread, "upkeep");
    *out = upkeep;
    return 0;
}

void upkeep_stop(struct upkeep *upkeep, bool finish)
{
    upkeep->interrupted = !finish;
    task_queue_close(&upkeep->stop);
    pthread_join(upkeep->thread, NULL);

    for (int rc = finish; rc > 0;) {
        rc = upkeep_round(upkeep->db, upkeep->writer, UPKEEP_EVERYTHING, &upkeep->place);
        note_health(upkeep, rc);
    }
    free_upkeep(upkeep);
}
