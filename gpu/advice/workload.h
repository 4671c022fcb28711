/* What ran, as the rules of advice see it. A number that is not known is negative. */
#ifndef GPU_ADVICE_WORKLOAD_H
#define GPU_ADVICE_WORKLOAD_H

#include <stddef.h>

#include "gpu/advice/gap.h"
#include "gpu/arch.h"

/* One way that a kernel was launched, on one kind of GPU. It has no padding. */
struct workload_launch {
    const struct gpu_arch *arch; /* NULL if not known */
    int32_t sm_count;
    int32_t warp_size;
    uint32_t grid[3]; /* all 0 if not known; the same for the next two */
    uint32_t block[3];
    uint32_t cluster[3];
    int32_t registers;
    int32_t shared_bytes; /* static plus dynamic */
    int32_t dynamic_shared_bytes;
    int32_t local_bytes;
    int32_t reserved; /* 0 */
};
_Static_assert(sizeof(struct workload_launch) == sizeof(void *) + 64, "it can be a key");

struct workload_shape {
    struct workload_launch launch;
    int64_t launches; /* those with a duration */
    int64_t total_ns;
    int64_t achieved_launches;
    double achieved;    /* the mean over those */
    double theoretical; /* which a producer may have given where `launch` does not say */
};

struct workload_kernel {
    const char *raw_name;
    const char *name;
    int64_t launches;
    int64_t total_ns;
    struct workload_shape *shapes;
    size_t shape_count;
    bool tensor_cores; /* its code was found, and uses them */

    /* Gaps may have been measured for only some of its launches. */
    int64_t gap_launches;
    struct swarm single;
    struct swarm in_graphs;
};

struct workload {
    struct workload_kernel *kernels;
    size_t kernel_count;
    int64_t total_ns;
};

#endif
