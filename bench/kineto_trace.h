/* One producer of the workload, as PyTorch's profiler would write it. */
#ifndef BENCH_KINETO_TRACE_H
#define BENCH_KINETO_TRACE_H

#include <stdint.h>

struct kineto_trace {
    int64_t events;
    int64_t launches;
    int64_t total_ns; /* of their durations */
};

/* Writes a file of at least that size. */
struct kineto_trace kineto_trace_write(const char *path, int64_t bytes);

#endif
