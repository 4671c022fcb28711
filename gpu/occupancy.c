#include "gpu/occupancy.h"

#include <assert.h>
#include <string.h>

typedef int64_t limit_fn(const struct gpu_arch *arch, const struct occupancy_demand *demand);

static int64_t round_up(int64_t value, int64_t unit)
{
    return (value + unit - 1) / unit * unit;
}

static int64_t warps_of(const struct gpu_arch *arch, const struct occupancy_demand *demand)
{
    return (demand->threads - 1) / arch->warp_size + 1;
}

static int64_t limit_by_warps(const struct gpu_arch *arch, const struct occupancy_demand *demand)
{
    if (demand->threads > arch->threads_per_block)
        return 0;
    return arch->warps_per_sm / warps_of(arch, demand);
}

static int64_t limit_by_registers(const struct gpu_arch *arch,
                                  const struct occupancy_demand *demand)
{
    if (demand->registers == 0)
        return OCCUPANCY_UNLIMITED;

    int64_t warps = warps_of(arch, demand);
    int64_t per_warp = round_up((int64_t)demand->registers * arch->warp_size, arch->register_unit);
    if (demand->registers > arch->registers_per_thread ||
        round_up(warps, arch->launch_partitions) > arch->registers_per_block / per_warp)
        return 0;

    int64_t warps_per_partition = arch->registers_per_sm / arch->partitions / per_warp;
    return warps_per_partition * arch->partitions / warps;
}

static int64_t limit_by_shared_memory(const struct gpu_arch *arch,
                                      const struct occupancy_demand *demand)
{
    if (demand->shared_bytes > arch->shared_bytes_per_block)
        return 0;

    int64_t per_block =
        round_up((int64_t)demand->shared_bytes + arch->shared_bytes_reserved, arch->shared_unit);
    return per_block ? arch->shared_bytes_per_sm / per_block : OCCUPANCY_UNLIMITED;
}

static int64_t limit_by_blocks(const struct gpu_arch *arch, const struct occupancy_demand *demand)
{
    (void)demand;
    return arch->blocks_per_sm;
}

static int64_t limit_by_barriers(const struct gpu_arch *arch, const struct occupancy_demand *demand)
{
    if (arch->barriers_per_sm == 0 || demand->barriers == 0)
        return OCCUPANCY_UNLIMITED;
    return arch->barriers_per_sm / demand->barriers;
}

static const struct {
    const char *name;
    limit_fn *limit;
} resources[OCCUPANCY_RESOURCES] = {
    [OCCUPANCY_WARPS] = {"warps", limit_by_warps},
    [OCCUPANCY_REGISTERS] = {"registers", limit_by_registers},
    [OCCUPANCY_SHARED_MEMORY] = {"shared_memory", limit_by_shared_memory},
    [OCCUPANCY_BLOCKS] = {"blocks", limit_by_blocks},
    [OCCUPANCY_BARRIERS] = {"barriers", limit_by_barriers},
};

struct occupancy occupancy_compute(const struct gpu_arch *arch,
                                   const struct occupancy_demand *demand)
{
    assert(demand->threads > 0 && demand->registers >= 0 && demand->shared_bytes >= 0 &&
           demand->barriers >= 0);

    struct occupancy result = {.blocks = OCCUPANCY_UNLIMITED};
    for (size_t i = 0; i < OCCUPANCY_RESOURCES; i++) {
        result.blocks_by[i] = (int32_t)resources[i].limit(arch, demand);
        if (result.blocks_by[i] < result.blocks)
            result.blocks = result.blocks_by[i];
    }
    result.warps = (int32_t)(result.blocks * warps_of(arch, demand));
    result.fraction = (double)result.warps / arch->warps_per_sm;
    return result;
}

void occupancy_format_limiters(const struct occupancy *occupancy,
                               char text[OCCUPANCY_LIMITERS_SIZE])
{
    char *at = text;
    for (size_t i = 0; i < OCCUPANCY_RESOURCES; i++) {
        if (occupancy->blocks_by[i] != occupancy->blocks)
            continue;
        if (at > text)
            *at++ = '+';
        at = stpcpy(at, resources[i].name);
    }
    *at = '\0';
}
