/* One transaction of the writer, over a list of jobs. */
#ifndef DAEMON_STORE_TRANSACTION_H
#define DAEMON_STORE_TRANSACTION_H

#include "daemon/store/space.h"
#include "daemon/store/writer.h"

struct outcome {
    bool wrote;
    bool too_large;       /* it failed for want of room, which fewer jobs might find */
    struct error failure; /* empty if it was committed */
};

static inline struct write_job *write_job_of(struct task *task)
{
    return CONTAINER_OF(task, struct write_job, done);
}

/* Sets each job's status. A job that runs outside a transaction comes alone. */
struct outcome transaction_run(struct space *space, struct task *jobs);

#endif
