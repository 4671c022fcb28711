/* LTTng-UST's tracepoints, with the fields that libkstat reads. LTTng includes this many times. */
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER peer

#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "bench/lttng_events.h"

#if !defined(BENCH_LTTNG_EVENTS_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define BENCH_LTTNG_EVENTS_H

#include <kstat/kstat.h>
#include <lttng/tracepoint.h>

/* The numbers of a shape stand together, and one array is cheaper than a field for each. */
#define SHAPE_BYTES (offsetof(struct kstat_launch, stream) - offsetof(struct kstat_launch, grid))

/* clang-format off */
#define LAUNCH_FIELDS                                                               \
    lttng_ust_field_integer(uint64_t, stream_id, launch->stream)                    \
    lttng_ust_field_integer(int64_t, start_ns, launch->start_ns)                    \
    lttng_ust_field_integer(int64_t, duration_ns, launch->duration_ns)              \
    lttng_ust_field_integer(int64_t, correlation_id, launch->correlation_id)        \
    lttng_ust_field_float(double, achieved_occupancy, launch->achieved_occupancy)   \
    lttng_ust_field_integer(uint32_t, gpu, launch->gpu)                             \
    lttng_ust_field_integer(uint32_t, graph_id, launch->graph_id)                   \
    lttng_ust_field_integer(uint32_t, flags, launch->flags)

LTTNG_UST_TRACEPOINT_EVENT(peer, by_handle,
    LTTNG_UST_TP_ARGS(uint32_t, handle, const struct kstat_launch *, launch),
    LTTNG_UST_TP_FIELDS(
        lttng_ust_field_integer(uint32_t, shape, handle)
        LAUNCH_FIELDS))

LTTNG_UST_TRACEPOINT_EVENT(peer, by_name,
    LTTNG_UST_TP_ARGS(const struct kstat_launch *, launch),
    LTTNG_UST_TP_FIELDS(
        lttng_ust_field_string(name, launch->name)
        lttng_ust_field_array(uint8_t, shape, (const uint8_t *)launch->grid, SHAPE_BYTES)
        LAUNCH_FIELDS))
/* clang-format on */

#endif

#include <lttng/tracepoint-event.h>
