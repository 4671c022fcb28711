/* The workload, recorded through libkstat by a process for each producer. */
#ifndef BENCH_PRODUCERS_H
#define BENCH_PRODUCERS_H

#include <sys/types.h>

#include "bench/workload.h"

/* Returns once kstatd has acknowledged every launch and the processes have ended. */
void producers_run(const struct workload *workload);

struct producer_group {
    pid_t pids[WORKLOAD_PRODUCERS];
};

/* The same in two halves. With a pace, in launches a second, each keeps it as a real job would,
 * and drops what libkstat has no room for. With 0 each goes as fast as kstatd takes them. */
struct producer_group producers_start(const struct workload *workload, int64_t pace);
void producers_wait(struct producer_group group);

/* A client in this process that has had one launch stored. */
struct kstat_client *producer_open_quiet(int producer);

/* Sleeps, so that the cores go to kstatd and no launch is ever dropped. */
void producers_wait_for_room(struct kstat_client *client);

#endif
