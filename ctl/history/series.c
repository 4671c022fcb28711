#include "ctl/history/series.h"

#include <stdlib.h>

#include "base/arith.h"
#include "ctl/history/merge.h"
#include "ctl/history/step.h"
#include "proto/history.h"

/* From this length on, a window by the minute is still a chart. */
#define MANY_MINUTES_NS (10 * NS_PER_MINUTE)

enum {
    SLIVER_LAUNCHES_MAX = 100,
};

/* What the daemons say of a window before they are told a step. */
struct extent {
    int64_t since_ns;
    int64_t until_ns;
    int64_t stored; /* the most launches that one of them would decode */
};

static int extend(void *context, const struct page *page, struct error *error)
{
    struct extent *extent = context;
    int64_t since_ns = row_number(page->head, "since_ns");
    int64_t until_ns = row_number(page->head, "until_ns");
    if (page->first && (since_ns == UNKNOWN || until_ns < since_ns))
        return service_bad_reply(error);
    if (since_ns < until_ns) {
        extent->since_ns = extent->until_ns ? min_i64(extent->since_ns, since_ns) : since_ns;
        extent->until_ns = max_i64(extent->until_ns, until_ns);
        extent->stored = max_i64(extent->stored, row_number(page->head, "stored_launches"));
    }
    return 0;
}

/* The shortest step that leaves no bucket unknown, and is cheap to answer. */
static int64_t least_step(const struct extent *extent, enum resolution resolution, bool by_shape)
{
    if (resolution == RESOLUTION_HOUR && by_shape)
        return NS_PER_HOUR;
    bool long_window = extent->until_ns - extent->since_ns >= MANY_MINUTES_NS;
    bool costly = extent->stored > (long_window ? HISTORY_DECODE_CHEAP : HISTORY_DECODE_MAX);
    return costly || resolution != RESOLUTION_LAUNCH ? NS_PER_MINUTE : 1;
}

static int choose_step(struct invocation *invocation, const struct filter *filter,
                       const struct series_request *request, int64_t *step_ns)
{
    *step_ns = request->step_ns;
    if (request->step_ns && !request->coarsen)
        return 0;

    struct extent extent = {0};
    struct coverage coverage = {0};
    int rc = question_ask_about(invocation, filter, json_pack("{s:s}", "op", "history"), extend,
                                &extent, &coverage);
    if (request->step_ns && history_bucket_count(extent.since_ns, extent.until_ns, *step_ns) <=
                                (int64_t)request->buckets)
        return rc;
    int64_t least_ns = least_step(&extent, coverage.resolution, request->stats || filter->kernel);
    *step_ns = step_fitting(extent.since_ns, extent.until_ns, request->buckets,
                            max_i64(least_ns, request->step_ns));
    return rc;
}

int series_ask(struct invocation *invocation, const struct filter *filter,
               const struct series_request *request, struct series *series,
               struct coverage *coverage)
{
    *series = (struct series){0};
    int rc = choose_step(invocation, filter, request, &series->step_ns);
    if (rc < 0)
        return rc;

    struct merge merge = merge_begin(series, request);
    json_t *question = json_pack("{s:s, s:I, s:b}", "op", "history", "step_ns",
                                 (json_int_t)series->step_ns, "stats", request->stats);
    rc = question_ask_about(invocation, filter, question, merge_page, &merge, coverage);
    merge_end(&merge);
    return rc;
}

static void free_points(struct series_point *points, size_t count)
{
    for (size_t i = 0; points && i < count; i++)
        stats_free(&points[i].stats);
    free(points);
}

void series_free(struct series *series)
{
    for (size_t i = 0; i < series->gpu_count; i++) {
        free_points(series->gpus[i].points, series->count);
        free(series->gpus[i].node);
        free(series->gpus[i].uuid);
        free(series->gpus[i].name);
    }
    free(series->gpus);
    free_points(series->points, series->count);
    *series = (struct series){0};
}

int64_t series_span_ns(const struct series *series, size_t bucket)
{
    int64_t start_ns = series_start_ns(series, bucket);
    return min_i64(add_saturated(start_ns, series->step_ns), series->until_ns) -
           max_i64(start_ns, series->since_ns);
}

/* The rate of a few launches in a short time is chance; but they may be much of what there is. */
bool series_is_sliver(const struct series *series, size_t bucket)
{
    int64_t launches = series->points[bucket].launches;
    if (series->count <= 2 || series_span_ns(series, bucket) >= series->step_ns / 2 ||
        launches >= SLIVER_LAUNCHES_MAX)
        return false;

    int64_t all = 0;
    for (size_t i = 0; i < series->count; i++)
        all = add_saturated(all, max_i64(series->points[i].launches, 0));
    return launches <= all / 10;
}
