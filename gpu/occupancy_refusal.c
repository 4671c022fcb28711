#include "gpu/occupancy_refusal.h"

#include <inttypes.h>

#include "base/arith.h"

static void put_excess(struct buf *out, const char *who, int64_t asked, const char *unit,
                       int64_t limit)
{
    buf_printf(out, "%s has %" PRId64 " %s, and the limit is %" PRId64, who, asked, unit, limit);
}

static void put_registers(struct buf *out, const struct gpu_arch *arch,
                          const struct occupancy_demand *demand)
{
    struct occupancy_demand vector_only = *demand;
    vector_only.scalar_registers = 0;

    if (occupancy_compute(arch, &vector_only).blocks_by[OCCUPANCY_REGISTERS] > 0) {
        int64_t warps = round_up_i64(occupancy_block_warps(arch, demand), arch->partitions);
        put_excess(out, "a warp", demand->scalar_registers, "scalar registers",
                   min_i64(arch->scalar_registers_per_warp,
                           arch->scalar_registers_per_partition / (warps / arch->partitions)));
    } else if (demand->registers > arch->registers_per_thread) {
        put_excess(out, "a thread", demand->registers, "registers",
                   gpu_arch_compiled_registers(arch));
    } else {
        int64_t warps = occupancy_block_warps(arch, demand);
        int64_t charged = max_i64(round_up_i64(warps, arch->launch_partitions),
                                  round_up_i64(warps, arch->partitions));
        put_excess(out, "a block",
                   multiply_saturated(charged, occupancy_warp_registers(arch, demand)),
                   "registers after rounding", arch->registers_per_block);
    }
}

static void put_resource(struct buf *out, const struct gpu_arch *arch,
                         const struct occupancy_demand *demand, enum occupancy_resource resource)
{
    buf_printf(out, "%s: ", occupancy_resource_name(resource));
    if (resource == OCCUPANCY_WARPS)
        put_excess(out, "a block", demand->threads, "threads", arch->threads_per_block);
    else if (resource == OCCUPANCY_REGISTERS)
        put_registers(out, arch, demand);
    else if (resource == OCCUPANCY_SHARED_MEMORY)
        put_excess(out, "a block", demand->shared_bytes, "bytes", arch->shared_bytes_per_block);
    else
        put_excess(out, "a block", demand->barriers, "barriers", arch->barriers_per_sm);
}

void occupancy_put_refusal(struct buf *out, const struct gpu_arch *arch,
                           const struct occupancy_demand *demand)
{
    struct occupancy occupancy = occupancy_compute(arch, demand);
    const char *separator = "";
    for (enum occupancy_resource resource = 0; resource < OCCUPANCY_RESOURCES; resource++) {
        if (occupancy.blocks_by[resource] > 0)
            continue;
        buf_puts(out, separator);
        put_resource(out, arch, demand, resource);
        separator = "; ";
    }
}
