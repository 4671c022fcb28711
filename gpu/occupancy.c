#include "gpu/occupancy.h"

#include <assert.h>
#include <string.h>

#include "base/arith.h"

typedef int64_t limit_fn(const struct gpu_arch *arch, const struct occupancy_demand *demand);

int64_t occupancy_block_warps(const struct gpu_arch *arch, const struct occupancy_demand *demand)
{
    return (demand->threads - 1) / arch->warp_size + 1;
}

int64_t occupancy_warp_registers(const struct gpu_arch *arch, const struct occupancy_demand *demand)
{
    return round_up_i64((int64_t)demand->registers * arch->warp_size, arch->register_unit);
}

static int64_t limit_by_warps(const struct gpu_arch *arch, const struct occupancy_demand *demand)
{
    if (demand->threads > arch->threads_per_block)
        return 0;
    return arch->warps_per_sm / occupancy_block_warps(arch, demand);
}

static int64_t limit_by_vector_registers(const struct gpu_arch *arch,
                                         const struct occupancy_demand *demand)
{
    if (demand->registers == 0)
        return OCCUPANCY_UNLIMITED;

    int64_t warps = occupancy_block_warps(arch, demand);
    int64_t per_warp = occupancy_warp_registers(arch, demand);
    if (demand->registers > arch->registers_per_thread ||
        round_up_i64(warps, arch->launch_partitions) > arch->registers_per_block / per_warp)
        return 0;

    int64_t warps_per_partition = arch->registers_per_sm / arch->partitions / per_warp;
    return warps_per_partition * arch->partitions / warps;
}

static int64_t limit_by_scalar_registers(const struct gpu_arch *arch,
                                         const struct occupancy_demand *demand)
{
    if (arch->scalar_registers_per_partition == 0 || demand->scalar_registers == 0)
        return OCCUPANCY_UNLIMITED;
    if (demand->scalar_registers > arch->scalar_registers_per_warp)
        return 0;

    int64_t warps_per_partition = arch->scalar_registers_per_partition / demand->scalar_registers;
    return warps_per_partition * arch->partitions / occupancy_block_warps(arch, demand);
}

static int64_t limit_by_registers(const struct gpu_arch *arch,
                                  const struct occupancy_demand *demand)
{
    return min_i64(limit_by_vector_registers(arch, demand),
                   limit_by_scalar_registers(arch, demand));
}

static int64_t limit_by_shared_memory(const struct gpu_arch *arch,
                                      const struct occupancy_demand *demand)
{
    if (demand->shared_bytes > arch->shared_bytes_per_block)
        return 0;

    int64_t per_block = round_up_i64((int64_t)demand->shared_bytes + arch->shared_bytes_reserved,
                                     arch->shared_unit);
    return per_block ? arch->shared_bytes_per_sm / per_block : OCCUPANCY_UNLIMITED;
}

static int64_t limit_by_blocks(const struct gpu_arch *arch, const struct occupancy_demand *demand)
{
    if (arch->one_warp_blocks_per_sm && occupancy_block_warps(arch, demand) == 1)
        return arch->one_warp_blocks_per_sm;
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
           demand->barriers >= 0 && demand->scalar_registers >= 0);

    struct occupancy result = {.blocks = OCCUPANCY_UNLIMITED};
    for (size_t i = 0; i < OCCUPANCY_RESOURCES; i++) {
        result.blocks_by[i] = (int32_t)resources[i].limit(arch, demand);
        if (result.blocks_by[i] < result.blocks)
            result.blocks = result.blocks_by[i];
    }
    result.warps = (int32_t)(result.blocks * occupancy_block_warps(arch, demand));
    result.fraction = (double)result.warps / arch->warps_per_sm;
    return result;
}

bool occupancy_infer_scalars(const struct gpu_arch *arch, double fraction,
                             struct occupancy_demand *demand)
{
    /* They cost one wave of a SIMD at the most, so few and all are the only cases. */
    struct occupancy_demand tried = *demand;
    for (int all = 0; all < 2 && fraction > 0; all++) {
        tried.scalar_registers = all ? arch->scalar_registers_per_warp : 0;
        if (occupancy_compute(arch, &tried).fraction == fraction) {
            *demand = tried;
            return true;
        }
    }
    return false;
}

const char *occupancy_resource_name(enum occupancy_resource resource)
{
    return resources[resource].name;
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

int32_t occupancy_best_block(const struct gpu_arch *arch, const struct occupancy_demand *demand,
                             int32_t shared_bytes_per_thread)
{
    int64_t largest = min_i64(demand->threads, arch->threads_per_block);
    int64_t most_threads = 0;
    int32_t best = 0;

    for (int64_t size = round_up_i64(largest, arch->warp_size); size > 0; size -= arch->warp_size) {
        struct occupancy_demand tried = *demand;
        tried.threads = min_i64(size, largest);
        tried.shared_bytes = (int32_t)min_i64(
            demand->shared_bytes + tried.threads * shared_bytes_per_thread, INT32_MAX);

        int64_t threads = occupancy_compute(arch, &tried).blocks * tried.threads;
        if (threads > most_threads) {
            most_threads = threads;
            best = (int32_t)tried.threads;
        }
    }
    return best;
}

struct occupancy_waves occupancy_waves(int32_t blocks_per_sm, int32_t sm_count, int64_t grid_blocks)
{
    assert(blocks_per_sm > 0 && sm_count > 0 && grid_blocks > 0);

    struct occupancy_waves result = {.wave_blocks = (int64_t)blocks_per_sm * sm_count};
    result.full_waves = grid_blocks / result.wave_blocks;
    result.tail_blocks = grid_blocks % result.wave_blocks;
    result.waves = (double)grid_blocks / (double)result.wave_blocks;
    result.efficiency = result.waves / (double)(result.full_waves + (result.tail_blocks > 0));
    return result;
}
