#include "daemon/store/theoretical.h"

#include "base/arith.h"
#include "gpu/occupancy.h"

_Static_assert(sizeof((struct theoretical){0}.limiters) == OCCUPANCY_LIMITERS_SIZE,
               "there is room for every limiter");

/* Capped far above what any GPU runs, since three dimensions can overflow. 0 if not known. */
static int64_t threads_of(const uint32_t block[3])
{
    int64_t threads = 1;
    for (size_t i = 0; i < 3; i++)
        threads = min_i64(threads * block[i], INT32_MAX);
    return threads;
}

/* Some AMD GPUs claim an NVIDIA compute capability. Their warp size gives them away. */
static bool arch_is_credible(const struct track *track)
{
    return track->arch && (track->limits.warp_size == UNKNOWN ||
                           track->limits.warp_size == track->arch->warp_size);
}

struct theoretical theoretical_of(const struct shape *shape, const struct track *track)
{
    struct theoretical result = {.occupancy = shape->occupancy};

    /* No source records barriers, and the one that most kernels use never lowers occupancy. */
    struct occupancy_demand demand = {
        .threads = threads_of(shape->block),
        .registers = shape->registers,
        .shared_bytes = shape->shared_bytes,
    };
    if (!arch_is_credible(track) || demand.threads == 0 || demand.registers == UNKNOWN ||
        demand.shared_bytes == UNKNOWN)
        return result;

    if (track->arch->vendor == GPU_VENDOR_AMD &&
        !occupancy_infer_scalars(track->arch, shape->occupancy, &demand))
        return result;

    struct occupancy occupancy = occupancy_compute(track->arch, &demand);
    if (occupancy.blocks > 0) {
        result.occupancy = occupancy.fraction;
        occupancy_format_limiters(&occupancy, result.limiters);
    }
    return result;
}
