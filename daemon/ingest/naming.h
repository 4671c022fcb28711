/* The step before the writer for a batch that defines mangled names. It has a thread of its own, so
 * that a slow name delays only batches with new names, and a name is demangled by the time that its
 * launches can be asked for. */
#ifndef DAEMON_INGEST_NAMING_H
#define DAEMON_INGEST_NAMING_H

#include "daemon/task.h"

struct naming;

struct naming_job {
    struct task done; /* `run` is called on the naming thread */
    const void *data; /* a well-formed batch */
    size_t len;

    /* The result, for each name record in turn; NULL where the raw name has to do. */
    char **names;
    size_t count;

    struct naming *naming;
    size_t bytes;
};

int naming_start(struct naming **out);

/* Finishes the queued jobs first. */
void naming_stop(struct naming *naming);

void naming_submit(struct naming *naming, struct naming_job *job);

/* Frees the result, which later jobs may be waiting for. */
void naming_job_free(struct naming_job *job);

#endif
