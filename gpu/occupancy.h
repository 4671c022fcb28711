/* Theoretical occupancy: how many blocks of a kernel fit on one SM at a time, and what stops more.
 *
 * The answers are those of NVIDIA's cuda_occupancy.h for a kernel that has opted in to the shared
 * memory that it uses, with the default carve-out. */
#ifndef GPU_OCCUPANCY_H
#define GPU_OCCUPANCY_H

#include <stdint.h>

#include "gpu/arch.h"

enum occupancy_resource {
    OCCUPANCY_WARPS,
    OCCUPANCY_REGISTERS,
    OCCUPANCY_SHARED_MEMORY,
    OCCUPANCY_BLOCKS,
    OCCUPANCY_BARRIERS,
    OCCUPANCY_RESOURCES,
};

enum {
    OCCUPANCY_UNLIMITED = INT32_MAX,
    OCCUPANCY_LIMITERS_SIZE = 64,
};

/* What one block asks for. `threads` is positive and the others are not negative. */
struct occupancy_demand {
    int64_t threads;
    int32_t registers;    /* of one thread */
    int32_t shared_bytes; /* static plus dynamic */
    int32_t barriers;
};

struct occupancy {
    int32_t blocks; /* on one SM; 0 if the launch cannot run */
    int32_t warps;
    double fraction;                        /* of the warps that an SM can hold */
    int32_t blocks_by[OCCUPANCY_RESOURCES]; /* what each alone allows, or OCCUPANCY_UNLIMITED */
};

struct occupancy occupancy_compute(const struct gpu_arch *arch,
                                   const struct occupancy_demand *demand);

/* The resources that allow no more blocks than there are: "registers+shared_memory". */
void occupancy_format_limiters(const struct occupancy *occupancy,
                               char text[OCCUPANCY_LIMITERS_SIZE]);

#endif
