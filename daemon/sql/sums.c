/* The views `processes`, `gpus`, `kernels` and `shapes`: a row for each, with its totals. They are
 * added up when a statement first reads them, and then looked up by id. */
#include <stdlib.h>

#include "daemon/sql/view.h"
#include "daemon/store/aggregate.h"

struct sum {
    int64_t id;
    const struct process *process; /* these three: the first that was counted in it */
    const struct track *track;
    uint32_t shape_id;
    struct stats stats;
};

enum {
    SUM_BYTES = sizeof(struct sum) + 96, /* with its place in the dictionary */
};

struct summing {
    struct sql_scan *scan;
    struct dict *sums;
};

struct place {
    size_t next;
    const struct sum *sum;
};

static void free_sums(void *shared)
{
    struct dict *sums = shared;
    for (size_t i = 0; i < sums->count; i++)
        stats_free(&((struct sum *)dict_value(sums, i))->stats);
    dict_free(sums);
    free(sums);
}

/* `like` has no statistics, and `stats` may be NULL. */
static int add(struct summing *summing, struct sum like, const struct stats *stats)
{
    bool added;
    struct sum *sum = dict_add(summing->sums, &like.id, sizeof(like.id), &added);
    if (!sum)
        return -ENOMEM;
    if (added)
        *sum = like;

    size_t before = stats_heap_bytes(&sum->stats);
    int rc = stats ? stats_merge(&sum->stats, stats) : 0;
    size_t more = stats_heap_bytes(&sum->stats) - before + (added ? SUM_BYTES : 0);
    return rc < 0 ? rc : sql_heap_charge(&summing->scan->session->heap, (int64_t)more);
}

static int add_shape(void *context, const struct track *track, const struct kernel_shape *shape,
                     const struct stats *stats)
{
    struct summing *summing = context;
    const struct sql_view *view = summing->scan->view;
    int64_t id = view == &sql_processes ? track->process->id
                 : view == &sql_gpus    ? track->gpu_id
                 : view == &sql_kernels ? shape->kernel->id
                                        : shape->id;
    struct sum like = {
        .id = id, .process = track->process, .track = track, .shape_id = (uint32_t)shape->id};
    return add(summing, like, stats);
}

static int add_up(struct summing *summing)
{
    const struct sql_session *session = summing->scan->session;
    const struct selection *selection = session->selection;
    int rc = 0;

    for (size_t i = 0; rc == 0 && i < selection->process_count; i++) {
        const struct selected_process *owner = &selection->processes[i];
        if (summing->scan->view == &sql_processes && selection_lists_idle(owner, session->filter))
            rc = add(summing, (struct sum){.id = owner->process.id, .process = &owner->process},
                     NULL);
        for (size_t j = 0; rc == 0 && j < owner->track_count; j++)
            rc = aggregate_by_shape(session->reader, &selection->tracks[owner->first_track + j],
                                    selection->window, add_shape, summing);
    }
    return rc;
}

static int start(struct sql_scan *scan)
{
    if (*scan->shared)
        return 0;
    struct summing summing = {scan, malloc(sizeof(struct dict))};
    if (!summing.sums)
        return -ENOMEM;
    *summing.sums = DICT_OF(struct sum);
    *scan->shared = summing.sums;
    return add_up(&summing);
}

static int next(struct sql_scan *scan)
{
    struct place *place = scan->state;
    const struct dict *sums = *scan->shared;
    struct sql_range ids = scan->narrowing.first;

    if (ids.low >= ids.high)
        place->sum = place->next++ ? NULL : dict_find(sums, &ids.low, sizeof(ids.low));
    else
        place->sum = place->next < sums->count ? dict_value(sums, place->next++) : NULL;
    if (!place->sum)
        return 0;

    scan->row.process = place->sum->process;
    scan->row.track = place->sum->track;
    scan->row.shape_id = place->sum->shape_id;
    scan->row.stats = &place->sum->stats;
    return 1;
}

static uint64_t identify(const struct sql_scan *scan)
{
    return (uint64_t)((const struct place *)scan->state)->sum->id;
}

#define SUMS_VIEW                                                                                  \
    .keyed = true, .of_totals = true, .state_size = sizeof(struct place), .start = start,          \
    .next = next, .identify = identify, .free_shared = free_sums

const struct sql_view sql_processes = {
    .name = "processes",
    .columns = "process_id uid pid job rank process command host source slurm_job pod container"
               " note imported state connected_ns seen_ns dropped" SQL_TOTALS,
    .rows = 100,
    SUMS_VIEW,
};

const struct sql_view sql_gpus = {
    .name = "gpus",
    .columns = "gpu_id gpu_uuid node_index gpu_name gpu_arch sm_count" SQL_TOTALS,
    .rows = 8,
    SUMS_VIEW,
};

const struct sql_view sql_kernels = {
    .name = "kernels",
    .columns = "kernel_id uid" SQL_TOTALS SQL_OCCUPANCIES " name raw_name",
    .rows = 1000,
    SUMS_VIEW,
};

const struct sql_view sql_shapes = {
    .name = "shapes",
    .columns =
        "shape_id kernel_id" SQL_SIZES " cluster_x cluster_y cluster_z static_shared_bytes"
        " dynamic_shared_bytes local_memory_bytes folded" SQL_TOTALS SQL_OCCUPANCIES " kernel_name",
    .rows = 10000,
    SUMS_VIEW,
};
