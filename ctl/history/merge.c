#include "ctl/history/merge.h"

#include <stdlib.h>

#include "base/arith.h"
#include "base/array.h"
#include "proto/history.h"

/* The places in a bucket of a reply. */
enum {
    AT_LAUNCHES,
    AT_BUSY,
    AT_OCCUPIED,
    AT_HOLES,
    AT_STATS,
};

struct merge merge_begin(struct series *series, const struct series_request *request)
{
    return (struct merge){.series = series, .by_gpu = request->by_gpu};
}

static int reserve_points(struct series_point **points, size_t count)
{
    struct series_point *more = reallocarray(*points, count, sizeof(*more));
    if (more)
        *points = more;
    return more ? 0 : -ENOMEM;
}

static void shift_points(struct series_point *points, size_t before, size_t count, size_t total)
{
    memmove(points + before, points, count * sizeof(*points));
    memset(points, 0, before * sizeof(*points));
    memset(points + before + count, 0, (total - before - count) * sizeof(*points));
}

/* Each daemon draws an open window in to its own launches, and the series covers them all. */
static int cover(struct series *series, int64_t since_ns, int64_t until_ns)
{
    size_t before = 0;
    if (series->count) {
        since_ns = min_i64(since_ns, series->since_ns);
        until_ns = max_i64(until_ns, series->until_ns);
        before = (size_t)(series->since_ns / series->step_ns - since_ns / series->step_ns);
    }
    size_t total = (size_t)history_bucket_count(since_ns, until_ns, series->step_ns);
    int rc = total > HISTORY_BUCKETS_MAX ? -E2BIG : reserve_points(&series->points, total);
    for (size_t i = 0; rc == 0 && i < series->gpu_count; i++)
        rc = reserve_points(&series->gpus[i].points, total);
    if (rc < 0)
        return rc;

    shift_points(series->points, before, series->count, total);
    for (size_t i = 0; i < series->gpu_count; i++)
        shift_points(series->gpus[i].points, before, series->count, total);
    series->since_ns = since_ns;
    series->until_ns = until_ns;
    series->count = total;
    return 0;
}

static int begin_daemon(struct merge *merge, const json_t *head)
{
    const json_t *coverage = json_object_get(head, "coverage");
    merge->expired_until_ns =
        max_i64(merge->expired_until_ns, row_number(coverage, "expired_until_ns"));
    merge->lost_until_ns = max_i64(merge->lost_until_ns, row_number(coverage, "lost_until_ns"));
    merge->series->busy_skipped |= row_flag(head, "busy_skipped");
    json_decref(merge->uuid);
    merge->uuid = NULL;

    int64_t since_ns = row_number(head, "since_ns");
    int64_t until_ns = row_number(head, "until_ns");
    if (since_ns == UNKNOWN || until_ns < since_ns)
        return -EBADMSG;
    return since_ns < until_ns ? cover(merge->series, since_ns, until_ns) : 0;
}

static bool copy_text(char **copy, const char *text)
{
    *copy = text ? strdup(text) : NULL;
    return *copy || !text;
}

static int begin_gpu(struct merge *merge, const json_t *row, const char *node)
{
    struct series *series = merge->series;
    json_decref(merge->uuid);
    merge->uuid = json_incref(json_object_get(row, "uuid"));
    merge->gpu_used = false;
    if (!merge->by_gpu)
        return 0;
    if (array_reserve(&series->gpus, &merge->gpu_capacity, series->gpu_count + 1,
                      sizeof(*series->gpus)) < 0)
        return -ENOMEM;

    struct series_gpu gpu = {
        .index = row_number(row, "index"),
        .points = calloc(series->count, sizeof(*gpu.points)),
    };
    if (gpu.points && copy_text(&gpu.node, node ? node : "") &&
        copy_text(&gpu.uuid, json_string_value(merge->uuid)) &&
        copy_text(&gpu.name, json_string_value(json_object_get(row, "name")))) {
        series->gpus[series->gpu_count++] = gpu;
        return 0;
    }
    free(gpu.points);
    free(gpu.node);
    free(gpu.uuid);
    return -ENOMEM;
}

static int64_t number_at(const json_t *bucket, size_t place)
{
    const json_t *value = json_array_get(bucket, place);
    return json_is_integer(value) ? max_i64(json_integer_value(value), UNKNOWN) : UNKNOWN;
}

static int add_bucket(struct series_point *point, const json_t *bucket)
{
    const json_t *stats = json_array_get(bucket, AT_STATS);
    int64_t launches = number_at(bucket, AT_LAUNCHES);
    int64_t occupied_ns = number_at(bucket, AT_OCCUPIED);
    if (number_at(bucket, AT_HOLES) == UNKNOWN)
        return -EBADMSG;

    /* Launches that took no time at all had no duration. */
    if (launches > 0 && occupied_ns == 0)
        occupied_ns = UNKNOWN;
    point->launches = add_known(point->launches, launches);
    point->busy_ns = add_known(point->busy_ns, number_at(bucket, AT_BUSY));
    point->occupied_ns = add_known(point->occupied_ns, occupied_ns);
    point->holes |= (uint32_t)number_at(bucket, AT_HOLES);
    point->stats_unknown |= json_is_null(stats);
    return json_is_object(stats) ? stats_merge_json(&point->stats, stats) : 0;
}

/* The rows of a GPU come together. */
static int add_row(struct merge *merge, const json_t *row, const char *node)
{
    struct series *series = merge->series;
    const json_t *buckets = json_object_get(row, "buckets");
    const json_t *uuid = json_object_get(row, "uuid");
    int64_t start_ns = row_number(row, "start_ns");
    int64_t first = start_ns / series->step_ns - series->since_ns / series->step_ns;
    if (!uuid || start_ns == UNKNOWN || first < 0 || json_array_size(buckets) == 0 ||
        (size_t)first + json_array_size(buckets) > series->count)
        return -EBADMSG;

    int rc = json_equal(uuid, merge->uuid) ? 0 : begin_gpu(merge, row, node);
    for (size_t i = 0; rc == 0 && i < json_array_size(buckets); i++) {
        const json_t *bucket = json_array_get(buckets, i);
        size_t at = (size_t)first + i;
        rc = add_bucket(&series->points[at], bucket);
        if (rc == 0 && merge->by_gpu)
            rc = add_bucket(&series->gpus[series->gpu_count - 1].points[at], bucket);
        bool used = number_at(bucket, AT_LAUNCHES) != 0 || number_at(bucket, AT_BUSY) > 0;
        series->gpus_used += used && !merge->gpu_used;
        merge->gpu_used |= used;
    }
    return rc;
}

int merge_page(void *context, const struct page *page, struct error *error)
{
    struct merge *merge = context;
    const json_t *rows = json_object_get(page->head, "rows");
    int rc = !json_is_array(rows) ? -EBADMSG : page->first ? begin_daemon(merge, page->head) : 0;
    if (rc == -E2BIG)
        return error_set(error, rc,
                         "the nodes' launches span more than %d buckets: take a longer step or a "
                         "shorter window",
                         HISTORY_BUCKETS_MAX);
    for (size_t i = 0; rc == 0 && i < json_array_size(rows); i++)
        rc = add_row(merge, json_array_get(rows, i), page->node);
    return question_explain(rc, error);
}

static bool has_no_durations(const struct series_point *points, size_t count)
{
    bool launched = false;
    for (size_t i = 0; i < count; i++) {
        if (points[i].busy_ns != 0)
            return false;
        launched |= points[i].launches > 0;
    }
    return launched;
}

static void finish_points(const struct merge *merge, struct series_point *points, size_t gpus)
{
    const struct series *series = merge->series;
    bool untimed = has_no_durations(points, series->count);
    for (size_t i = 0; i < series->count; i++) {
        struct series_point *point = &points[i];
        int64_t start_ns = series_start_ns(series, i);
        if (start_ns < merge->expired_until_ns)
            point->holes |= 1U << HOLE_EXPIRED;
        if (start_ns < merge->lost_until_ns)
            point->holes |= 1U << HOLE_OTHER;
        if (point->stats_unknown)
            stats_free(&point->stats);

        /* That nothing was recorded in a hole says nothing of what ran. */
        bool unseen = point->holes && point->launches == 0 && point->busy_ns <= 0;
        if (untimed || (point->launches > 0 && point->busy_ns == 0))
            point->busy_ns = point->occupied_ns = UNKNOWN;
        double span_ns = (double)series_span_ns(series, i);
        point->rate = unseen || point->launches == UNKNOWN
                          ? UNKNOWN
                          : (double)point->launches * NS_PER_SECOND / span_ns;
        point->busy_share = unseen || point->occupied_ns == UNKNOWN
                                ? UNKNOWN
                                : (double)point->occupied_ns / span_ns / (double)max_size(gpus, 1);
    }
}

static int by_node_and_index(const void *left, const void *right)
{
    const struct series_gpu *a = left;
    const struct series_gpu *b = right;
    int order = strverscmp(a->node, b->node);
    if (order == 0)
        order = COMPARE((uint64_t)a->index, (uint64_t)b->index);
    return order ? order : strcmp(a->uuid ? a->uuid : "", b->uuid ? b->uuid : "");
}

void merge_end(struct merge *merge)
{
    struct series *series = merge->series;
    finish_points(merge, series->points, series->gpus_used);
    for (size_t i = 0; i < series->gpu_count; i++)
        finish_points(merge, series->gpus[i].points, 1);
    if (series->gpu_count > 1)
        qsort(series->gpus, series->gpu_count, sizeof(*series->gpus), by_node_and_index);
    json_decref(merge->uuid);
    merge->uuid = NULL;
}
