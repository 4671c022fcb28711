/* Runs one job for each of many nodes, all at once, so that the slow ones wait side by side. */
#ifndef CTL_NODES_CREW_H
#define CTL_NODES_CREW_H

#include <stddef.h>

typedef void crew_job_fn(void *context, size_t index);

/* Returns when `job` has run for every index below `count`. With fewer threads than it would like,
 * it only takes longer. */
void crew_run(size_t count, crew_job_fn *job, void *context);

#endif
