/* The first step for a new producer's batch, which libkstat sends as soon as it has connected:
 * finding the peer's Slurm job, pod and container. It has a thread of its own, since reading a
 * process's cgroups waits for everyone on the node who is changing any. */
#ifndef DAEMON_INGEST_ATTRIBUTION_H
#define DAEMON_INGEST_ATTRIBUTION_H

#include "daemon/connection.h"
#include "daemon/origin.h"

struct attribution;

struct attribution_job {
    struct task done; /* `run` is called on the attribution's thread */
    const struct peer *peer;
    struct origin origin; /* the result; empty if the peer is gone or cannot be seen */
};

int attribution_start(struct attribution **out);

/* Finishes the queued jobs first. */
void attribution_stop(struct attribution *attribution);

void attribution_submit(struct attribution *attribution, struct attribution_job *job);

#endif
