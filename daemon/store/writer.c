#include "daemon/store/writer.h"

#include <errno.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "daemon/log.h"

#define IDLE_NS NS_PER_SECOND

enum {
    /* Below these, tidying would cost more writes than it saves room. */
    TIDY_WAL_BYTES = 256 * 1024,
    TIDY_FREE_PAGES = 16,
};

struct writer {
    struct store *store;
    struct db *db;
    struct task_queue queue;
    pthread_t thread;

    pthread_mutex_t lock;
    struct error failure; /* empty while all is well */
};

static struct write_job *job_of(struct task *task)
{
    return CONTAINER_OF(task, struct write_job, done);
}

static void tell_undone(struct write_job *job)
{
    if (job->undone)
        job->undone(job);
}

/* Returns a failure only if the transaction cannot go on. */
static int apply_job(struct db *db, struct write_job *job)
{
    int rc = db_run(db, "SAVEPOINT job", NULL);
    if (rc < 0)
        return rc;

    job->status = job->apply(job, db);
    if (job->status == -EBADMSG || job->status == -ESTALE) {
        tell_undone(job);
        rc = db_run(db, "ROLLBACK TO job", NULL);
    } else {
        rc = job->status;
    }
    return rc < 0 ? rc : db_run(db, "RELEASE job", NULL);
}

static void note_health(struct writer *writer, int rc)
{
    bool was_failing = writer->failure.text[0] != '\0';
    if (was_failing == (rc < 0))
        return;

    pthread_mutex_lock(&writer->lock);
    const char *why = rc == -ENOMEM ? strerror(ENOMEM) : db_message(writer->db);
    error_format(&writer->failure, "%s", rc < 0 ? why : "");
    pthread_mutex_unlock(&writer->lock);
    if (rc < 0)
        log_line(LOG_LEVEL_ERROR, "cannot write to %s: %s; launches wait in their processes",
                 store_path(writer->store), why);
    else
        log_line(LOG_LEVEL_INFO, "writing to %s again", store_path(writer->store));
}

/* Returns whether anything was written. */
static bool commit_together(struct writer *writer, struct task *jobs)
{
    int64_t changes = db_changes(writer->db);
    int rc = db_run(writer->db, "BEGIN IMMEDIATE", NULL);
    for (struct task *task = jobs; task && rc == 0; task = task->next)
        rc = apply_job(writer->db, job_of(task));
    if (rc == 0)
        rc = db_run(writer->db, "COMMIT", NULL);

    if (rc < 0) {
        db_rollback(writer->db);
        for (struct task *task = jobs; task; task = task->next) {
            job_of(task)->status = rc;
            tell_undone(job_of(task));
        }
    }

    /* A commit of nothing succeeds on a full disk too. */
    bool wrote = db_changes(writer->db) != changes;
    if (rc < 0 || wrote)
        note_health(writer, rc);
    task_run_all(jobs);
    return wrote;
}

/* Gives back the room that merged chunks and the WAL took. Returns whether there is more to give.
 * It waits for no reader, and a failure only leaves the room for later. */
static bool tidy(struct writer *writer)
{
    int64_t free_pages = 0;
    if (db_value_of(writer->db, "PRAGMA freelist_count", NULL, &free_pages) == 0 &&
        free_pages >= TIDY_FREE_PAGES)
        return db_script(writer->db, "PRAGMA incremental_vacuum(1024)") == 0;

    if (store_wal_bytes(writer->store) >= TIDY_WAL_BYTES)
        db_truncate_wal(writer->db);
    return false;
}

static void *write_until_stopped(void *argument)
{
    struct writer *writer = argument;
    struct task *jobs;

    /* Jobs that write nothing keep coming while any process is connected, and are no activity. */
    int64_t tidy_ns = clock_steady_ns() + IDLE_NS;
    while (task_queue_take(&writer->queue, tidy_ns - clock_steady_ns(), &jobs)) {
        if (jobs && commit_together(writer, jobs))
            tidy_ns = clock_steady_ns() + IDLE_NS;
        else if (clock_steady_ns() >= tidy_ns && !tidy(writer))
            tidy_ns = WAIT_FOREVER;
    }

    int64_t deadline_ns = clock_steady_ns() + IDLE_NS;
    while (tidy(writer) && clock_steady_ns() < deadline_ns)
        continue;
    return NULL;
}

static void free_writer(struct writer *writer)
{
    pthread_mutex_destroy(&writer->lock);
    task_queue_destroy(&writer->queue);
    free(writer);
}

int writer_start(struct store *store, struct writer **out)
{
    struct writer *writer = calloc(1, sizeof(*writer));
    if (!writer)
        return -ENOMEM;
    writer->store = store;
    writer->db = store_writing(store);
    task_queue_init(&writer->queue);
    pthread_mutex_init(&writer->lock, NULL);

    int rc = -pthread_create(&writer->thread, NULL, write_until_stopped, writer);
    if (rc < 0) {
        free_writer(writer);
        return rc;
    }
    pthread_setname_np(writer->thread, "writer");
    *out = writer;
    return 0;
}

void writer_stop(struct writer *writer)
{
    task_queue_close(&writer->queue);
    pthread_join(writer->thread, NULL);
    free_writer(writer);
}

void writer_submit(struct writer *writer, struct write_job *job)
{
    task_queue_push(&writer->queue, &job->done);
}

struct call {
    struct write_job job;
    int (*apply)(void *argument, struct db *db);
    void *argument;
    sem_t finished;
};

static int apply_call(struct write_job *job, struct db *db)
{
    struct call *call = CONTAINER_OF(job, struct call, job);
    return call->apply(call->argument, db);
}

static void finish_call(struct task *task)
{
    sem_post(&CONTAINER_OF(task, struct call, job.done)->finished);
}

int writer_call(struct writer *writer, int (*apply)(void *argument, struct db *db), void *argument)
{
    struct call call = {
        .job = {.done.run = finish_call, .apply = apply_call},
        .apply = apply,
        .argument = argument,
    };
    sem_init(&call.finished, 0, 0);
    writer_submit(writer, &call.job);
    while (sem_wait(&call.finished) < 0)
        continue;
    sem_destroy(&call.finished);
    return call.job.status;
}

bool writer_is_failing(struct writer *writer, struct error *why)
{
    pthread_mutex_lock(&writer->lock);
    *why = writer->failure;
    pthread_mutex_unlock(&writer->lock);
    return why->text[0] != '\0';
}
