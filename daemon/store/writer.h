/* The one thread that writes. Whatever is queued while it commits goes into the next transaction
 * together, so the cost of a commit is shared most when there is most to do. */
#ifndef DAEMON_STORE_WRITER_H
#define DAEMON_STORE_WRITER_H

#include "daemon/store/store.h"
#include "daemon/task.h"

struct writer;

struct write_job {
    /* `run` is called on the writer's thread once `status` is final: 0 means committed. */
    struct task done;
    int status;

    /* On the writer's thread. A failure undoes what the job wrote. -EBADMSG and -ESTALE are the
     * job's own fault and touch no other; any other fails the whole transaction. */
    int (*apply)(struct write_job *job, struct db *db);

    /* May be NULL. Called after something has been undone, before another job is applied. */
    void (*undone)(struct write_job *job);
};

int writer_start(struct store *store, struct writer **out);

/* Finishes the queued jobs first. */
void writer_stop(struct writer *writer);

/* Any thread. */
void writer_submit(struct writer *writer, struct write_job *job);

/* Runs `apply` as a job and waits for its status. Never from the event loop. */
int writer_call(struct writer *writer, int (*apply)(void *argument, struct db *db), void *argument);

/* Whether the last transaction failed, and why. Any thread. */
bool writer_is_failing(struct writer *writer, struct error *why);

#endif
