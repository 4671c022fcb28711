/* Theoretical occupancy: how many blocks of a kernel fit on one SM at a time, and what stops more.
 *
 * The answers are those of NVIDIA's cuda_occupancy.h for a kernel that has opted in to the shared
 * memory that it uses, with the default carve-out. */
#ifndef GPU_OCCUPANCY_H
#define GPU_OCCUPANCY_H

#include <stdbool.h>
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
    int32_t scalar_registers; /* of one warp; AMD only */
};

struct occupancy {
    int32_t blocks; /* on one SM; 0 if the launch cannot run */
    int32_t warps;
    double fraction;                        /* of the warps that an SM can hold */
    int32_t blocks_by[OCCUPANCY_RESOURCES]; /* what each alone allows, or OCCUPANCY_UNLIMITED */
};

struct occupancy occupancy_compute(const struct gpu_arch *arch,
                                   const struct occupancy_demand *demand);

/* On AMD's GPUs occupancy follows from three counts of registers, and a record has one, of no
 * stated kind. A source that knew all three also gives the `fraction`. Returns whether that follows
 * if `registers` is all the vector registers, and then sets scalar registers with which it does. */
bool occupancy_infer_scalars(const struct gpu_arch *arch, double fraction,
                             struct occupancy_demand *demand);

/* What the hardware hands out: whole warps to a block, and whole units of registers to a warp. */
int64_t occupancy_block_warps(const struct gpu_arch *arch, const struct occupancy_demand *demand);
int64_t occupancy_warp_registers(const struct gpu_arch *arch,
                                 const struct occupancy_demand *demand);

/* "warps", "registers", "shared_memory", "blocks" or "barriers". */
const char *occupancy_resource_name(enum occupancy_resource resource);

/* The resources that allow no more blocks than there are: "registers+shared_memory". */
void occupancy_format_limiters(const struct occupancy *occupancy,
                               char text[OCCUPANCY_LIMITERS_SIZE]);

/* The largest block size that keeps the most threads on an SM, which is the choice of
 * cudaOccMaxPotentialOccupancyBlockSize; 0 if none can run. `demand->threads` is the largest to
 * try, and a block asks for `shared_bytes_per_thread` on top of `demand->shared_bytes`. */
int32_t occupancy_best_block(const struct gpu_arch *arch, const struct occupancy_demand *demand,
                             int32_t shared_bytes_per_thread);

/* How a grid passes through a GPU, if all its blocks take equally long. */
struct occupancy_waves {
    int64_t wave_blocks; /* that the GPU holds at a time */
    int64_t full_waves;
    int64_t tail_blocks; /* in the last wave if that is not full, else 0 */
    double waves;        /* the grid over `wave_blocks` */
    double efficiency;   /* the share of the places in all waves that hold a block */
};

/* All three are positive. */
struct occupancy_waves occupancy_waves(int32_t blocks_per_sm, int32_t sm_count,
                                       int64_t grid_blocks);

#endif
