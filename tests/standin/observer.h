/* What the stand-in for libcuda shows to the one for libcupti, which links against it. */
#ifndef TESTS_STANDIN_OBSERVER_H
#define TESTS_STANDIN_OBSERVER_H

#include <stdint.h>

#include "driver/device.h"

/* Where and when something runs. Times are on the wall clock, and are known as soon as it is
 * launched: it has finished once the clock has passed end_ns. */
struct standin_run {
    int64_t start_ns;
    int64_t end_ns;
    uint32_t device;
    uint32_t context_id;
    uint32_t stream_id;
    uint32_t correlation_id; /* from 1; a graph's kernels share that of its launch */
    uint32_t graph_id;       /* 0: not in a graph */
};

struct standin_kernel {
    struct standin_run run;
    const char *name; /* overwritten when its module is unloaded, and then used for another */
    uint32_t grid[3];
    uint32_t block[3];
    uint32_t cluster[3]; /* all 0: none */
    int32_t registers;
    int32_t static_shared_bytes;
    int32_t dynamic_shared_bytes;
    int32_t local_bytes;
};

/* Called in the launching thread under the driver's lock, so they make no Driver API call. A graph
 * launch gives `kernel` for each of its kernels, then `graph`. Either may be NULL. */
struct standin_observer {
    void (*kernel)(const struct standin_kernel *kernel);
    void (*graph)(const struct standin_run *run);
};

/* The observer must outlive the process; NULL removes it. None of these takes a lock. */
void standin_observe(const struct standin_observer *observer);

int standin_device_count(void);

/* Device N is an "NVIDIA Stand-in" with an H100's limits, whose UUID is
 * GPU-57a4d100-0000-0000-0000-0000000000NN. With STANDIN_MIG set, that is the MIG instance's. */
struct device standin_device(int ordinal);

/* Prints the broken rule, appends it to the file $STANDIN_VIOLATIONS and aborts. */
_Noreturn void standin_violation(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
