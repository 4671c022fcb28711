/* Waiting for the writer, for the threads that can. */
#include <semaphore.h>

#include "daemon/store/writer.h"

struct call {
    struct write_job job;
    writer_fn *apply;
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

static int call_and_wait(struct writer *writer, writer_fn *apply, void *argument, bool outside)
{
    struct call call = {
        .job = {.done.run = finish_call, .apply = apply_call, .outside = outside},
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

int writer_call(struct writer *writer, writer_fn *apply, void *argument)
{
    return call_and_wait(writer, apply, argument, false);
}

int writer_call_outside(struct writer *writer, writer_fn *apply, void *argument)
{
    return call_and_wait(writer, apply, argument, true);
}
