/* The one thread that writes. Whatever is queued while it commits goes into the next transaction
 * together, so the cost of a commit is shared most when there is most to do. */
#ifndef DAEMON_STORE_WRITER_H
#define DAEMON_STORE_WRITER_H

#include "daemon/store/room.h"
#include "daemon/store/store.h"
#include "daemon/task.h"

struct writer;

struct write_job {
    /* `run` is called on the writer's thread once `status` is final: 0 means committed. */
    struct task done;
    int status;

    bool grows;   /* it brings new data, so it waits for room, or fails with -ENOSPC */
    bool polls;   /* it comes all the time, and nearly always writes nothing */
    bool outside; /* it runs between transactions */

    /* A job that has a `size`, in bytes, is split over several transactions if there is no room for
     * it in one. Each time, `apply` leaves out the last `left_out` of them, and must find what it
     * stored before. After a failure, the earlier parts stay. */
    size_t size;
    size_t left_out;
    size_t part; /* the writer's own: the bytes that one transaction adds; 0 while it is whole */

    /* On the writer's thread. A failure undoes what the job wrote. -EBADMSG and -ESTALE are the
     * job's own fault and touch no other; any other fails the whole transaction. A job that
     * was undone for want of room may be applied again. NULL for one that only has to get its turn.
     */
    int (*apply)(struct write_job *job, struct db *db);

    /* May be NULL. Called after something has been undone, before another job is applied. */
    void (*undone)(struct write_job *job);

    /* May be NULL. Called after each transaction with the job in it has been committed, whatever
     * the job's own status. It may only read. */
    void (*committed)(struct write_job *job, struct db *db);
};

int writer_start(struct store *store, struct writer **out);

/* Finishes the queued jobs first. */
void writer_stop(struct writer *writer);

/* Any thread. */
void writer_submit(struct writer *writer, struct write_job *job);

typedef int writer_fn(void *argument, struct db *db);

/* These run `apply` as a job and wait for its status. Never from the event loop, and never inside a
 * read transaction, which the writer may be waiting for. */
int writer_call(struct writer *writer, writer_fn *apply, void *argument);
int writer_call_outside(struct writer *writer, writer_fn *apply, void *argument);

/* All that follows is for any thread. */

/* There are no limits until this is called. */
void writer_limit_room(struct writer *writer, const struct room_limits *limits);

/* `on_pressure` is called on the writer's thread, under its lock, while the store is above its aim.
 * NULL ends that. */
void writer_watch_room(struct writer *writer, void (*on_pressure)(void *context), void *context);

/* As it was after the last job. */
struct room writer_room(struct writer *writer);

/* The clock of age.h. */
int64_t writer_age_ns(const struct writer *writer);

/* Whether launches cannot be stored, and why. */
bool writer_is_failing(struct writer *writer, struct error *why);

/* Whether one transaction has been going on for longer than that. */
bool writer_is_stuck(struct writer *writer, int64_t limit_ns);

#endif
