#include "gpu/arch.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"

/* What all NVIDIA architectures share, and what each generation does. */
#define NVIDIA(sm, warps, blocks, barriers, shared_kib)                                            \
    .name = "sm_" #sm, .vendor = GPU_VENDOR_NVIDIA, .warp_size = 32, .threads_per_block = 1024,    \
    .warps_per_sm = (warps), .blocks_per_sm = (blocks), .barriers_per_sm = (barriers),             \
    .registers_per_sm = 65536, .register_unit = 256, .launch_partitions = 4,                       \
    .shared_bytes_per_sm = 1024 * (shared_kib)

#define FROM_MAXWELL(sm, shared_kib, block_registers, parts)                                       \
    NVIDIA(sm, 64, 32, 0, shared_kib), .registers_per_block = (block_registers),                   \
                                       .registers_per_thread = 255, .partitions = (parts),         \
                                       .shared_bytes_per_block = 48 * 1024, .shared_unit = 256

#define FROM_VOLTA(sm, warps, blocks, shared_kib)                                                  \
    NVIDIA(sm, warps, blocks, 0, shared_kib),                                                      \
        .registers_per_block = 65536, .registers_per_thread = 256, .partitions = 4,                \
        .shared_bytes_per_block = 1024 * (shared_kib), .shared_unit = 256

#define FROM_AMPERE(sm, warps, blocks, barriers, shared_kib)                                       \
    NVIDIA(sm, warps, blocks, barriers, shared_kib),                                               \
        .registers_per_block = 65536, .registers_per_thread = 256, .partitions = 4,                \
        .shared_bytes_per_block = 1024 * (shared_kib)-1024, .shared_bytes_reserved = 1024,         \
        .shared_unit = 128

static const struct gpu_arch architectures[] = {
    /* sm, shared KiB, registers of a block, partitions */
    {FROM_MAXWELL(50, 64, 65536, 4)},
    {FROM_MAXWELL(52, 96, 65536, 4)},
    {FROM_MAXWELL(53, 64, 32768, 4)},
    {FROM_MAXWELL(60, 64, 65536, 2)},
    {FROM_MAXWELL(61, 96, 65536, 4)},
    {FROM_MAXWELL(62, 64, 32768, 4)},

    /* sm, warps, blocks, shared KiB */
    {FROM_VOLTA(70, 64, 32, 96)},
    {FROM_VOLTA(72, 64, 32, 96)},
    {FROM_VOLTA(75, 32, 16, 64)},

    /* sm, warps, blocks, barriers, shared KiB */
    {FROM_AMPERE(80, 64, 32, 0, 164)},
    {FROM_AMPERE(86, 48, 16, 0, 100)},
    {FROM_AMPERE(87, 48, 16, 0, 164)},
    {FROM_AMPERE(88, 48, 16, 0, 100)},
    {FROM_AMPERE(89, 48, 24, 0, 100)},
    {FROM_AMPERE(90, 64, 32, 64, 228)},
    {FROM_AMPERE(100, 64, 32, 64, 228)},
    {FROM_AMPERE(101, 48, 24, 24, 228)}, /* what CUDA 12 calls sm_110 */
    {FROM_AMPERE(103, 64, 32, 64, 228)},
    {FROM_AMPERE(110, 48, 24, 24, 228)},
    {FROM_AMPERE(120, 48, 24, 24, 100)},
    {FROM_AMPERE(121, 48, 24, 24, 100)},

    {
        .name = "gfx942",
        .vendor = GPU_VENDOR_AMD,
        .warp_size = 64,
        .threads_per_block = 1024,
        .warps_per_sm = 32,
        .blocks_per_sm = 16, /* each holds one of the 16 barriers, unless it is a single wave */
        .one_warp_blocks_per_sm = 32,
        .registers_per_sm = 4 * 64 * 512,
        .registers_per_block = 4 * 64 * 512,
        .registers_per_thread = 512,
        .register_unit = 64 * 8,
        .partitions = 4,
        .launch_partitions = 4,
        .scalar_registers_per_partition = 800,
        .scalar_registers_per_warp = 108, /* 102, and 6 that the compiler counts with them */
        .shared_bytes_per_sm = 64 * 1024,
        .shared_bytes_per_block = 64 * 1024,
        .shared_unit = 512,
    },
    {
        .name = "generic",
        .warp_size = 32,
        .threads_per_block = 1024,
        .warps_per_sm = 32,
        .blocks_per_sm = 16,
        .registers_per_sm = 32768,
        .registers_per_block = 32768,
        .registers_per_thread = 255,
        .register_unit = 256,
        .partitions = 1,
        .launch_partitions = 1,
        .shared_bytes_per_sm = 48 * 1024,
        .shared_bytes_per_block = 48 * 1024,
        .shared_unit = 256,
    },
};

long gpu_arch_generation(const char *name)
{
    size_t len = strlen("sm_");
    return name && strncmp(name, "sm_", len) == 0 ? strtol(name + len, NULL, 10) : 0;
}

/* The suffixes unlock instructions of one chip (from sm_90 on) or one family (from sm_100 on), and
 * change no limit. */
static bool is_suffix(const struct gpu_arch *arch, const char *text)
{
    if (arch->vendor == GPU_VENDOR_AMD && *text == ':') /* "gfx942:sramecc+:xnack-" */
        return true;
    long generation = gpu_arch_generation(arch->name);
    if ((*text == 'a' && generation >= 90) || (*text == 'f' && generation >= 100))
        text++;
    return !*text;
}

const struct gpu_arch *gpu_arch_find(const char *name)
{
    for (size_t i = 0; name && i < ARRAY_LEN(architectures); i++) {
        size_t len = strlen(architectures[i].name);
        if (strncmp(name, architectures[i].name, len) == 0 &&
            is_suffix(&architectures[i], name + len))
            return &architectures[i];
    }
    return NULL;
}

const struct gpu_arch *gpu_arch_at(size_t index)
{
    return index < ARRAY_LEN(architectures) ? &architectures[index] : NULL;
}

int32_t gpu_arch_compiled_registers(const struct gpu_arch *arch)
{
    bool rounded = arch->vendor != GPU_VENDOR_AMD && arch->registers_per_thread == 256;
    return rounded ? 255 : arch->registers_per_thread;
}
