#include "daemon/store/transaction.h"

#include <errno.h>
#include <string.h>

static void tell_undone(struct write_job *job)
{
    if (job->undone)
        job->undone(job);
}

static int apply(struct write_job *job, struct db *db)
{
    return job->apply ? job->apply(job, db) : 0;
}

/* Returns a failure only if the transaction cannot go on. */
static int apply_job(struct db *db, struct write_job *job)
{
    int rc = db_run(db, "SAVEPOINT job", NULL);
    if (rc < 0)
        return rc;

    job->status = apply(job, db);
    if (job->status == -EBADMSG || job->status == -ESTALE) {
        tell_undone(job);
        rc = db_run(db, "ROLLBACK TO job", NULL);
    } else {
        rc = job->status;
    }
    return rc < 0 ? rc : db_run(db, "RELEASE job", NULL);
}

static int commit_together(struct db *db, struct task *jobs, struct outcome *outcome)
{
    int64_t changes = db_changes(db);
    int rc = db_run(db, "BEGIN IMMEDIATE", NULL);
    for (struct task *task = jobs; task && rc == 0; task = task->next)
        rc = apply_job(db, write_job_of(task));
    if (rc == 0)
        rc = db_run(db, "COMMIT", NULL);

    *outcome = (struct outcome){.wrote = rc == 0 && db_changes(db) != changes};
    if (rc == 0)
        return 0;

    outcome->too_large = rc == -ENOSPC;
    error_format(&outcome->failure, "%s", rc == -ENOMEM ? strerror(ENOMEM) : db_message(db));
    db_rollback(db);
    for (struct task *task = jobs; task; task = task->next) {
        write_job_of(task)->status = rc;
        tell_undone(write_job_of(task));
    }
    return rc;
}

static void tell_committed(struct db *db, struct task *jobs)
{
    for (struct task *task = jobs; task; task = task->next)
        if (write_job_of(task)->committed)
            write_job_of(task)->committed(write_job_of(task), db);
}

struct outcome transaction_run(struct space *space, struct task *jobs)
{
    struct outcome outcome = {0};
    struct write_job *first = write_job_of(jobs);
    if (first->outside) {
        first->status = apply(first, space->db);
        return outcome;
    }

    (void)wal_overflowed(space->wal);
    int rc = commit_together(space->db, jobs, &outcome);
    if (rc < 0 && wal_overflowed(space->wal)) {
        if (wal_empty(space->wal)) {
            rc = commit_together(space->db, jobs, &outcome);
        } else {
            outcome.too_large = false;
            error_format(&outcome.failure, "its WAL is full and cannot be emptied, as when another "
                                           "program keeps a transaction open on it");
        }
    }
    if (rc == 0) {
        tell_committed(space->db, jobs);
        wal_keep_up(space->wal);
    }
    return outcome;
}
