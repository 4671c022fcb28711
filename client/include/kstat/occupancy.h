/* libkstat: theoretical occupancy, and the block size that has the most. See kstat_occupancy(3).
 *
 * These calls only calculate. They need no client, daemon, driver or GPU, keep no state, leave
 * errno alone and may be made from any thread. Start both structs from their _INIT macros. */
#ifndef KSTAT_OCCUPANCY_H
#define KSTAT_OCCUPANCY_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A kernel on a GPU. No number is negative. */
struct kstat_kernel {
    size_t size;
    const char *arch;                /* "sm_90", "9.0", "gfx942", "generic", or a product: "h100" */
    int32_t sm_count;                /* 0: the product's, or not known */
    int32_t registers;               /* of one thread */
    int32_t scalar_registers;        /* of one wave; AMD only */
    int32_t shared_bytes;            /* of one block, static plus dynamic */
    int32_t shared_bytes_per_thread; /* on top of that, for a buffer that grows with the block */
    int32_t barriers;                /* that a block uses */
};

/* clang-format off */
#define KSTAT_KERNEL_INIT {sizeof(struct kstat_kernel), NULL, 0, 0, 0, 0, 0, 1}
/* clang-format on */

/* kstat_occupancy.limiters */
#define KSTAT_LIMITED_BY_WARPS 1U
#define KSTAT_LIMITED_BY_REGISTERS 2U
#define KSTAT_LIMITED_BY_SHARED_MEMORY 4U
#define KSTAT_LIMITED_BY_BLOCKS 8U
#define KSTAT_LIMITED_BY_BARRIERS 16U

struct kstat_occupancy {
    size_t size;
    int32_t block_threads;
    int32_t blocks_per_sm; /* 0: the launch cannot run */
    int32_t warps_per_sm;
    uint32_t limiters;   /* every resource that allows no more blocks than that */
    double occupancy;    /* 0 to 1 */
    int64_t wave_blocks; /* the smallest grid that fills the GPU; -1 if its SMs are not known */
};

/* clang-format off */
#define KSTAT_OCCUPANCY_INIT {sizeof(struct kstat_occupancy), 0, 0, 0, 0, 0, -1}
/* clang-format on */

/* Both return 0, -EINVAL, -ENODEV (`arch` is not known) or -ERANGE (the launch cannot run, and
 * `result` is set to say why). */
int kstat_occupancy_compute(const struct kstat_kernel *kernel, int32_t block_threads,
                            struct kstat_occupancy *result);

/* Chooses as cudaOccMaxPotentialOccupancyBlockSize does, among blocks of up to `most_threads`, or
 * with 0 of any size. */
int kstat_occupancy_best_block(const struct kstat_kernel *kernel, int32_t most_threads,
                               struct kstat_occupancy *result);

#ifdef __cplusplus
}
#endif

#endif
