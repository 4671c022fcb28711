/* The workload, recorded through libkstat by a process for each producer. */
#ifndef BENCH_PRODUCERS_H
#define BENCH_PRODUCERS_H

#include "bench/workload.h"

/* Returns once kstatd has acknowledged every launch and the processes have ended. */
void producers_run(const struct workload *workload);

#endif
