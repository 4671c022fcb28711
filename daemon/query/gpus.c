/* The request "gpus". */
#include <stdlib.h>

#include "base/array.h"
#include "daemon/query/measure.h"
#include "daemon/store/aggregate.h"
#include "daemon/store/busy.h"

struct gpu {
    const struct track *described; /* the newest track on it */
    int64_t index;
    int64_t processes; /* those that launched on it */
    bool held;         /* a process that named it was alive in the window */
    int64_t longest_ns;
    int64_t *track_ids;
    size_t track_count;
    size_t track_capacity;
    struct stats stats;
};

static int add_track(struct answer *answer, struct dict *gpus, const struct track *track)
{
    const struct selected_process *owner = selection_owner(track);
    bool added;
    struct gpu *gpu = dict_add(gpus, &track->gpu_id, sizeof(track->gpu_id), &added);
    if (!gpu || array_reserve(&gpu->track_ids, &gpu->track_capacity, gpu->track_count + 1,
                              sizeof(*gpu->track_ids)) < 0)
        return -ENOMEM;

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

/* A window's open end, or the part of it that is still to come, is no time that a GPU sat idle. */
static int64_t span_of(const struct answer *answer, const struct stats *stats)
{
    struct window window = answer->selection.window;
    bool open = window.since_ns == 0 || window.until_ns == INT64_MAX;
    if (open && !stats->launches)
        return UNKNOWN;

    int64_t latest_ns = window.until_ns == INT64_MAX ? 0 : clock_wall_ns();
    int64_t until_ns = min_i64(window.until_ns, max_i64(stats->end_ns, latest_ns));
    return until_ns - (window.since_ns ? window.since_ns : stats->first_ns);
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
    return json_pack("{s:s?, s:b, s:o, s:s?, s:s?, s:o, s:I, s:o, s:o, s:o}",
        "uuid", track->gpu_uuid,
        "made_up", made_up,
        "index", json_optional(gpu->index),
        "name", track->gpu_name,
        "arch", track->gpu_arch,
        "limits", limits_to_json(&track->limits),
        "processes", (json_int_t)gpu->processes,
        "stats", stats_to_json(&gpu->stats),
        "busy_ns", busy_to_json(busy_ns, &gpu->stats),
        "span_ns", json_optional(span_of(answer, &gpu->stats)));
    /* clang-format on */
}

static int add_gpu(struct answer *answer, const struct gpu *gpu)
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
    return listed ? answer_add_row(answer, gpu_to_json(answer, gpu, busy_ns)) : 0;
}

static int begin(struct answer *answer)
{
    struct dict gpus = DICT_OF(struct gpu);
    int rc = 0;

    for (size_t i = 0; rc == 0 && i < answer->selection.track_count; i++)
        rc = add_track(answer, &gpus, &answer->selection.tracks[i]);
    for (size_t i = 0; i < gpus.count; i++) {
        struct gpu *gpu = dict_value(&gpus, i);
        if (rc == 0)
            rc = add_gpu(answer, gpu);
        free(gpu->track_ids);
        stats_free(&gpu->stats);
    }
    dict_free(&gpus);
    return rc;
}

const struct operation gpus_operation = {
    .name = "gpus",
    .begin = begin,
    .about_launches = true,
};
