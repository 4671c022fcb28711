/* The peer's calls. They are a module of their own, since liblttng-ust looks for a session daemon
 * as soon as it is loaded. It is built only where LTTng-UST is installed. */
#include "bench/calls.h"
#include "config.h"

#ifdef HAVE_LTTNG_UST
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "bench/lttng_events.h"

static void record_by_handle(void *context, const struct step *step)
{
    (void)context;
    for (size_t i = 0; i < WORKLOAD_SHAPES; i++)
        lttng_ust_tracepoint(peer, by_handle, step->handles[i], &step->launches[i]);
}

static void record_by_name(void *context, const struct step *step)
{
    (void)context;
    for (size_t i = 0; i < WORKLOAD_SHAPES; i++)
        lttng_ust_tracepoint(peer, by_name, &step->launches[i]);
}

const struct tracer lttng_by_handle = {.record = record_by_handle};
const struct tracer lttng_by_name = {.record = record_by_name};
#endif
