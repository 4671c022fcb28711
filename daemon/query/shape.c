#include "daemon/query/shape.h"

#include "daemon/query/values.h"
#include "daemon/store/theoretical.h"

static json_t *dimensions_to_json(const uint32_t size[3])
{
    if (size[0] == 0)
        return json_null();
    return json_pack("[I, I, I]", (json_int_t)size[0], (json_int_t)size[1], (json_int_t)size[2]);
}

json_t *shape_to_json(const struct shape *shape, const struct track *track, bool with_gpu_size)
{
    struct theoretical theoretical = theoretical_of(shape, track);

    /* clang-format off */
    return json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:b, s:s?, s:o, s:o, s:s?}",
        "grid_dim", dimensions_to_json(shape->grid),
        "block_dim", dimensions_to_json(shape->block),
        "cluster_dim", dimensions_to_json(shape->cluster),
        "shared_memory_bytes", json_optional(shape->shared_bytes),
        "static_shared_bytes", json_optional(shape->static_shared_bytes),
        "dynamic_shared_bytes", json_optional(shape->dynamic_shared_bytes),
        "register_count", json_optional(shape->registers),
        "local_memory_bytes", json_optional(shape->local_bytes),
        "folded", (shape->flags & SHAPE_FOLDED) != 0,
        "gpu_arch", track->gpu_arch,
        "sm_count", json_optional(with_gpu_size ? track->limits.sm_count : UNKNOWN),
        "warp_size", json_optional(with_gpu_size ? track->limits.warp_size : UNKNOWN),
        "occupancy_limiters", theoretical.limiters[0] ? theoretical.limiters : NULL);
    /* clang-format on */
}
