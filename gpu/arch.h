/* What kstat knows about each GPU architecture. */
#ifndef GPU_ARCH_H
#define GPU_ARCH_H

#include <stddef.h>
#include <stdint.h>

struct gpu_arch {
    const char *name;
    int32_t warp_size;
    int32_t threads_per_block;
    int32_t warps_per_sm;
    int32_t blocks_per_sm;
    int32_t barriers_per_sm; /* 0 where barriers never limit */

    int32_t registers_per_sm;
    int32_t registers_per_block;
    int32_t registers_per_thread;
    int32_t register_unit;     /* a warp gets a multiple of this */
    int32_t partitions;        /* equal parts of an SM; a warp's registers lie within one */
    int32_t launch_partitions; /* a block is admitted as if its warps were a multiple of this */

    int32_t shared_bytes_per_sm;
    int32_t shared_bytes_per_block; /* the most that a kernel can opt in to */
    int32_t shared_bytes_reserved;  /* what the driver adds to every block */
    int32_t shared_unit;            /* a block gets a multiple of this */
};

/* By a name such as "sm_90", "sm_90a" or "sm_100f". NULL for NULL, and for one that is not
 * known. */
const struct gpu_arch *gpu_arch_find(const char *name);

/* Every architecture in turn, from index 0; NULL past the last. */
const struct gpu_arch *gpu_arch_at(size_t index);

#endif
