/* The calls of <kstat/occupancy.h>. */
#include <errno.h>
#include <kstat/occupancy.h>

#include "base/arith.h"
#include "gpu/model.h"
#include "gpu/occupancy.h"

static const uint32_t limiter_bits[OCCUPANCY_RESOURCES] = {
    [OCCUPANCY_WARPS] = KSTAT_LIMITED_BY_WARPS,
    [OCCUPANCY_REGISTERS] = KSTAT_LIMITED_BY_REGISTERS,
    [OCCUPANCY_SHARED_MEMORY] = KSTAT_LIMITED_BY_SHARED_MEMORY,
    [OCCUPANCY_BLOCKS] = KSTAT_LIMITED_BY_BLOCKS,
    [OCCUPANCY_BARRIERS] = KSTAT_LIMITED_BY_BARRIERS,
};

static int find_model(const struct kstat_kernel *kernel, const struct kstat_occupancy *result,
                      struct gpu_model *model)
{
    if (!kernel || kernel->size < sizeof(*kernel) || !result || result->size < sizeof(*result) ||
        !kernel->arch || kernel->sm_count < 0 || kernel->registers < 0 ||
        kernel->scalar_registers < 0 || kernel->shared_bytes < 0 ||
        kernel->shared_bytes_per_thread < 0 || kernel->barriers < 0)
        return -EINVAL;

    int saved_errno = errno;
    bool found = gpu_model_find(kernel->arch, model);
    errno = saved_errno;
    if (kernel->sm_count)
        model->sm_count = kernel->sm_count;
    return found ? 0 : -ENODEV;
}

static struct occupancy_demand demand_of(const struct kstat_kernel *kernel, int32_t threads)
{
    return (struct occupancy_demand){
        .threads = threads,
        .registers = kernel->registers,
        .shared_bytes = kernel->shared_bytes,
        .barriers = kernel->barriers,
        .scalar_registers = kernel->scalar_registers,
    };
}

static int answer(const struct gpu_model *model, const struct kstat_kernel *kernel, int32_t threads,
                  struct kstat_occupancy *result)
{
    struct occupancy_demand demand = demand_of(kernel, threads);
    demand.shared_bytes = (int32_t)min_i64(
        demand.shared_bytes + demand.threads * kernel->shared_bytes_per_thread, INT32_MAX);
    struct occupancy occupancy = occupancy_compute(model->arch, &demand);

    *result = (struct kstat_occupancy){
        .size = result->size,
        .block_threads = threads,
        .blocks_per_sm = occupancy.blocks,
        .warps_per_sm = occupancy.warps,
        .occupancy = occupancy.fraction,
        .wave_blocks = model->sm_count ? (int64_t)occupancy.blocks * model->sm_count : -1,
    };
    for (size_t i = 0; i < OCCUPANCY_RESOURCES; i++)
        if (occupancy.blocks_by[i] == occupancy.blocks)
            result->limiters |= limiter_bits[i];
    return occupancy.blocks ? 0 : -ERANGE;
}

int kstat_occupancy_compute(const struct kstat_kernel *kernel, int32_t block_threads,
                            struct kstat_occupancy *result)
{
    struct gpu_model model;
    int rc = block_threads > 0 ? find_model(kernel, result, &model) : -EINVAL;
    return rc < 0 ? rc : answer(&model, kernel, block_threads, result);
}

int kstat_occupancy_best_block(const struct kstat_kernel *kernel, int32_t most_threads,
                               struct kstat_occupancy *result)
{
    struct gpu_model model;
    int rc = most_threads >= 0 ? find_model(kernel, result, &model) : -EINVAL;
    if (rc < 0)
        return rc;

    struct occupancy_demand demand = demand_of(kernel, most_threads ? most_threads : INT32_MAX);
    int32_t best = occupancy_best_block(model.arch, &demand, kernel->shared_bytes_per_thread);

    /* If none can run, the smallest that was tried shows why. */
    return answer(&model, kernel,
                  best ? best : (int32_t)min_i64(demand.threads, model.arch->warp_size), result);
}
