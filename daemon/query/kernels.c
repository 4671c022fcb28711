/* The request "kernels": statistics by kernel or by shape, and the busy time that a summary needs.
 */
#include "daemon/query/measure.h"
#include "daemon/store/aggregate.h"
#include "daemon/store/theoretical.h"

/* Occupancy belongs to a shape on an architecture, so by shape that is part of the key. The
 * selection keeps each text once, which makes its address a key. */
struct group_key {
    int64_t id;
    const char *arch;
};

struct group {
    const struct kernel_shape *shape;
    const struct track *track;
    struct stats stats;
};

struct grouping {
    bool by_shape;
    struct dict groups;
    struct stats counts; /* only `launches` and `timed` */
};

static int add_to_group(void *context, const struct track *track, const struct kernel_shape *shape,
                        const struct stats *stats)
{
    struct grouping *grouping = context;
    struct group_key key = {shape->kernel->id, NULL};
    if (grouping->by_shape)
        key = (struct group_key){shape->id, track->gpu_arch};

    struct group *group = dict_add(&grouping->groups, &key, sizeof(key), NULL);
    if (!group)
        return -ENOMEM;
    group->shape = shape;
    group->track = track;
    grouping->counts.launches += stats->launches;
    grouping->counts.timed += stats->timed;
    return stats_merge(&group->stats, stats);
}

static json_t *dimensions_to_json(const uint32_t size[3])
{
    if (size[0] == 0)
        return json_null();
    return json_pack("[I, I, I]", (json_int_t)size[0], (json_int_t)size[1], (json_int_t)size[2]);
}

static json_t *shape_to_json(const struct shape *shape, const struct track *track)
{
    struct theoretical theoretical = theoretical_of(shape, track);

    /* clang-format off */
    return json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:b, s:s?, s:s?}",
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
        "occupancy_limiters", theoretical.limiters[0] ? theoretical.limiters : NULL);
    /* clang-format on */
}

static json_t *group_to_json(const struct group *group, bool by_shape)
{
    const struct kernel *kernel = group->shape->kernel;
    json_t *row = json_pack("{s:s, s:s, s:o}", "raw_name", kernel->raw_name, "name", kernel->name,
                            "stats", stats_to_json(&group->stats));
    if (by_shape &&
        json_object_set_new(row, "shape", shape_to_json(&group->shape->shape, group->track)) < 0) {
        json_decref(row);
        return NULL;
    }
    return row;
}

static int read_options(struct answer *answer, bool *by_shape, bool *with_busy)
{
    const char *by = "kernel";
    int busy = false;
    if (json_unpack(answer->request, "{s?s, s?b}", "by", &by, "busy", &busy) < 0 ||
        (strcmp(by, "kernel") != 0 && strcmp(by, "shape") != 0))
        return error_set(&answer->error, -EINVAL,
                         "\"by\" is \"kernel\" or \"shape\", and \"busy\" is true or false");
    *by_shape = strcmp(by, "shape") == 0;
    *with_busy = busy;
    return 0;
}

static int add_busy(struct answer *answer, const struct stats *counts)
{
    int64_t busy_ns;
    int rc = measure_tracks(answer, 0, answer->selection.track_count, &busy_ns);
    return rc < 0 ? rc : answer_set(answer, "busy_ns", busy_to_json(busy_ns, counts));
}

static int begin(struct answer *answer)
{
    const struct selection *selection = &answer->selection;
    struct grouping grouping = {.groups = DICT_OF(struct group)};
    bool with_busy = false;

    int rc = read_options(answer, &grouping.by_shape, &with_busy);
    for (size_t i = 0; rc == 0 && i < selection->track_count; i++)
        rc = aggregate_by_shape(&answer->reader, &selection->tracks[i], selection->window,
                                add_to_group, &grouping);
    for (size_t i = 0; i < grouping.groups.count; i++) {
        struct group *group = dict_value(&grouping.groups, i);
        if (rc == 0)
            rc = answer_add_row(answer, group_to_json(group, grouping.by_shape));
        stats_free(&group->stats);
    }
    dict_free(&grouping.groups);
    return rc == 0 && with_busy ? add_busy(answer, &grouping.counts) : rc;
}

const struct operation kernels_operation = {
    .name = "kernels",
    .keys = (const char *const[]){"by", "busy", NULL},
    .begin = begin,
    .about_launches = true,
};
