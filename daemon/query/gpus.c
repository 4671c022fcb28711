/* The request "gpus". */
#include <stdlib.h>

#include "base/array.h"
#include "daemon/query/measure.h"
#include "daemon/store/aggregate.h"
#include "daemon/store/busy.h"

struct gpu {
    const struct track *described; /* the newest track of the first user who named it */
    int64_t index;
    int64_t processes; /* those that launched on it */
    bool held;         /* a process that named it was alive in the window */
    int64_t longest_ns;
    int64_t *track_ids;
    size_t track_count;
    size_t track_capacity;
    struct stats stats;
};

/* The node's own GPUs. */
struct inventory {
    const struct survey *survey; /* or NULL */
    bool listed[SURVEY_DEVICES_MAX];
};

static int add_track(struct answer *answer, struct dict *gpus, const struct track *track)
{
    const struct selected_process *owner = selection_owner(track);
    bool added;
    struct gpu *gpu = dict_add(gpus, &track->gpu_id, sizeof(track->gpu_id), &added);
    if (!gpu || array_reserve(&gpu->track_ids, &gpu->track_capacity, gpu->track_count + 1,
                              sizeof(*gpu->track_ids)) < 0)
        return -ENOMEM;

    /* Anyone can name any UUID, so a later user's word does not replace an earlier one's. */
    if (added || gpu->described->process->uid == track->process->uid)
        gpu->described = track;
    gpu->index = added || gpu->index == track->gpu_index ? track->gpu_index : UNKNOWN;
    gpu->held |= owner->lived_in_window && track->gpu_uuid;
    gpu->longest_ns = max_i64(gpu->longest_ns, owner->longest_ns);
    gpu->track_ids[gpu->track_count++] = track->id;

    int64_t before = gpu->stats.launches;
    int rc = aggregate_into(&answer->reader, track, answer->selection.window, &gpu->stats);
    gpu->processes += gpu->stats.launches > before;
    return rc;
}

static json_t *limits_to_json(const struct gpu_limits *limits)
{
    /* clang-format off */
    return json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o}",
        "sm_count", json_optional(limits->sm_count),
        "warp_size", json_optional(limits->warp_size),
        "threads_per_sm", json_optional(limits->threads_per_sm),
        "blocks_per_sm", json_optional(limits->blocks_per_sm),
        "registers_per_sm", json_optional(limits->registers_per_sm),
        "registers_per_block", json_optional(limits->registers_per_block),
        "shared_bytes_per_sm", json_optional(limits->shared_bytes_per_sm),
        "shared_bytes_per_block", json_optional(limits->shared_bytes_per_block));
    /* clang-format on */
}

static json_t *gpu_to_json(const struct answer *answer, const struct gpu *gpu, int64_t busy_ns)
{
    const struct track *track = gpu->described;
    struct gpu_id id = {0};
    bool made_up = track->gpu_uuid && gpu_id_parse(track->gpu_uuid, &id) == 0 && id.made_up;

    /* clang-format off */
    return json_pack("{s:s?, s:b, s:o, s:o, s:s?, s:o, s:I, s:o, s:o, s:o}",
        "uuid", track->gpu_uuid,
        "made_up", made_up,
        "index", json_optional(gpu->index),
        "name", query_string(track->gpu_name),
        "arch", track->gpu_arch,
        "limits", limits_to_json(&track->limits),
        "processes", (json_int_t)gpu->processes,
        "stats", stats_to_json(&gpu->stats),
        "busy_ns", busy_to_json(busy_ns, &gpu->stats),
        "span_ns", json_optional(measure_span(answer, &gpu->stats)));
    /* clang-format on */
}

/* What the driver says of a GPU, in the form in which processes describe one. */
static struct track describe(const struct survey *survey, size_t ordinal, char uuid[UUID_TEXT_SIZE])
{
    const struct device *device = &survey->devices[ordinal];
    return (struct track){
        .gpu_uuid = survey_uuid(survey, ordinal, uuid) ? uuid : NULL,
        .gpu_name = *device->name ? device->name : NULL,
        .gpu_arch = *device->arch ? device->arch : NULL,
        .limits = device->limits,
    };
}

/* A process knows its GPUs by other numbers than the node does, and may know less about them. */
static int add_row(struct answer *answer, struct inventory *inventory, struct gpu gpu,
                   int64_t busy_ns)
{
    char uuid[UUID_TEXT_SIZE];
    struct track on_node;
    int64_t ordinal = survey_find(inventory->survey, gpu.described->gpu_uuid);
    if (ordinal != UNKNOWN) {
        on_node = describe(inventory->survey, (size_t)ordinal, uuid);
        gpu.described = &on_node;
        gpu.index = ordinal;
        inventory->listed[ordinal] = true;
    }
    return answer_add_row(answer, gpu_to_json(answer, &gpu, busy_ns));
}

static int add_gpu(struct answer *answer, struct inventory *inventory, const struct gpu *gpu)
{
    struct busy_group group = {gpu->track_ids, gpu->track_count, gpu->described->gpu_id,
                               gpu->longest_ns};
    int64_t busy_ns = UNKNOWN;

    /* Launches that named no GPU may have run on several, and then a union means nothing. */
    if (group.gpu_id != UNKNOWN || gpu->processes == 1) {
        int rc = busy_measure(&answer->reader, &group, answer->selection.window, &busy_ns);
        if (rc < 0)
            return rc;
    }
    bool listed = gpu->stats.launches || busy_ns > 0 || (gpu->held && !answer->filter.kernel);
    return listed ? add_row(answer, inventory, *gpu, busy_ns) : 0;
}

static bool asks_about_the_node(const struct answer *answer)
{
    const struct filter *filter = &answer->filter;
    return !filter->job && !filter->kernel && filter->rank == FILTER_ANY &&
           filter->pid == FILTER_ANY && answer->asked_uid == FILTER_ANY;
}

/* One with no UUID cannot be told from those that are listed already, so it is left out. */
static int add_idle(struct answer *answer, struct inventory *inventory)
{
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < inventory->survey->count; i++) {
        char uuid[UUID_TEXT_SIZE];
        struct track track = describe(inventory->survey, i, uuid);
        if (!inventory->listed[i] && track.gpu_uuid &&
            selection_gpu_matches(&track, inventory->survey, answer->filter.gpu))
            rc = add_row(answer, inventory, (struct gpu){.described = &track}, 0);
    }
    return rc;
}

static int begin(struct answer *answer)
{
    struct dict gpus = DICT_OF(struct gpu);
    struct inventory inventory = {0};
    const char *outcome = probe_outcome(answer->node->probe, &inventory.survey);
    int rc = answer_set(answer, "gpu_probe", json_string(outcome));

    for (size_t i = 0; rc == 0 && i < answer->selection.track_count; i++)
        rc = add_track(answer, &gpus, &answer->selection.tracks[i]);
    for (size_t i = 0; i < gpus.count; i++) {
        struct gpu *gpu = dict_value(&gpus, i);
        if (rc == 0)
            rc = add_gpu(answer, &inventory, gpu);
        free(gpu->track_ids);
        stats_free(&gpu->stats);
    }
    dict_free(&gpus);
    if (rc == 0 && inventory.survey && asks_about_the_node(answer))
        rc = add_idle(answer, &inventory);
    return rc;
}

const struct operation gpus_operation = {
    .name = "gpus",
    .begin = begin,
    .about_launches = true,
};
