/* The peer of the calls that record: LTTng-UST, with a session daemon of its own. */
#ifndef BENCH_LTTNG_H
#define BENCH_LTTNG_H

#include <stdbool.h>

#include "bench/calls.h"

/* Moves this process, which must have one thread, out of sight of any other session daemon, and
 * starts its own. Where that cannot be done, it prints what is missing and returns false. */
bool lttng_start(void);
void lttng_stop(void);

/* Runs the calls with tracing on, and fails unless the trace holds every one. `tracer` names one
 * in lttng_probes.c. */
void lttng_measure(struct calls *calls, const char *tracer);

#endif
