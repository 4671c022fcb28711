/* What kstat knows about each GPU architecture. */
#ifndef GPU_ARCH_H
#define GPU_ARCH_H

#include <stddef.h>
#include <stdint.h>

enum gpu_vendor {
    GPU_VENDOR_NONE, /* a simulator, or a device that a file of limits describes */
    GPU_VENDOR_NVIDIA,
    GPU_VENDOR_AMD,
};

/* In NVIDIA's words. For AMD an SM is a compute unit, a warp a wavefront, a block a workgroup, a
 * register a vector register and shared memory the LDS. */
struct gpu_arch {
    const char *name;
    enum gpu_vendor vendor;
    int32_t warp_size;
    int32_t threads_per_block;
    int32_t warps_per_sm;
    int32_t blocks_per_sm;
    int32_t one_warp_blocks_per_sm; /* 0 where such blocks have no limit of their own */
    int32_t barriers_per_sm;        /* 0 where barriers never limit */

    int32_t registers_per_sm;
    int32_t registers_per_block;
    int32_t registers_per_thread;
    int32_t register_unit;     /* a warp gets a multiple of this */
    int32_t partitions;        /* equal parts of an SM; a warp's registers lie within one */
    int32_t launch_partitions; /* a block is admitted as if its warps were a multiple of this */

    int32_t scalar_registers_per_partition; /* 0 where there are none that limit */
    int32_t scalar_registers_per_warp;

    int32_t shared_bytes_per_sm;
    int32_t shared_bytes_per_block; /* the most that a kernel can opt in to */
    int32_t shared_bytes_reserved;  /* what the driver adds to every block */
    int32_t shared_unit;            /* a block gets a multiple of this */
};

/* By a name such as "sm_90", "sm_90a", "sm_100f" or "gfx942", as compilers and records spell it.
 * NULL for NULL, and for one that is not known. What a person typed is for gpu_model_find(). */
const struct gpu_arch *gpu_arch_find(const char *name);

/* The number in one of NVIDIA's names, known or not: 90 for "sm_90a". 0 for NULL and any other. */
long gpu_arch_generation(const char *name);

/* Every architecture in turn, from index 0; NULL past the last. */
const struct gpu_arch *gpu_arch_at(size_t index);

/* The most registers that a compiler gives a thread, and so the most to suggest. NVIDIA's
 * calculation admits 256, of which an instruction can name 255. */
int32_t gpu_arch_compiled_registers(const struct gpu_arch *arch);

#endif
