#include "ctl/top/trend.h"

#include "base/arith.h"
#include "base/clock.h"

/* Clients send in batches, so a bucket this young would show a dip that is not there. */
#define SETTLING_NS (3 * NS_PER_SECOND / 2)

#define KEPT_MAX_NS (10 * NS_PER_SECOND)
#define NOW_STEP_MAX_NS (5 * NS_PER_SECOND)

/* 15 minutes get buckets of a minute, which rollups can answer. */
static const size_t buckets_of[] = {
    [WINDOW_1M] = 64, [WINDOW_5M] = 64, [WINDOW_15M] = 16, [WINDOW_ALL] = 64, [WINDOW_GIVEN] = 64,
};

static int renew(struct trend *trend, struct invocation *invocation, const struct filter *filter,
                 enum top_window window)
{
    int64_t now_ns = clock_steady_ns();
    if (trend->window == window && now_ns < trend->good_until_ns)
        return 0;

    trend_free(trend);
    struct series_request request = {.buckets = buckets_of[window], .by_gpu = true};
    struct coverage ignored = {0};
    int rc = series_ask(invocation, filter, &request, &trend->series, &ignored);
    trend->window = window;
    if (rc == 0 && trend->series.count)
        trend->good_until_ns = now_ns + min_i64(trend->series.step_ns, KEPT_MAX_NS);
    return rc;
}

static const struct series_gpu *find_gpu(const struct series *series, const json_t *row)
{
    for (const struct series_gpu *gpu = series->gpus; gpu < series->gpus + series->gpu_count; gpu++)
        if (strcmp(gpu->uuid ? gpu->uuid : "", row_text(row, "uuid")) == 0 &&
            strcmp(gpu->node, row_text(row, "node")) == 0)
            return gpu;
    return NULL;
}

/* The edges of a rolling window. Any other is shown whole, since its ends may be all there is. */
static bool is_left_out(const struct trend *trend, size_t bucket)
{
    const struct series *series = &trend->series;
    return trend->window < WINDOW_ALL &&
           (series->until_ns - series_start_ns(series, bucket) < SETTLING_NS ||
            series_is_sliver(series, bucket));
}

static void set_history(json_t **row, const struct trend *trend)
{
    const struct series *series = &trend->series;
    size_t first = series->count && is_left_out(trend, 0);
    size_t end = series->count;
    while (end > first && is_left_out(trend, end - 1))
        end--;

    const struct series_gpu *gpu = find_gpu(series, *row);
    json_t *shares = json_array();
    json_t *floors = json_array();
    for (size_t i = first; i < end; i++) {
        double share = gpu ? gpu->points[i].busy_share : 0;
        bool holed = gpu && gpu->points[i].holes;
        bool known = share > 0 || (share == 0 && !holed);
        row_append(&shares, known ? json_real(share) : json_null());
        row_append(&floors, json_boolean(holed));
    }
    json_t *last = json_array_get(shares, end - first - 1);
    bool recent = last && trend->window < WINDOW_ALL && series->step_ns <= NOW_STEP_MAX_NS;
    row_set(row, "busy_share_now", recent ? json_incref(last) : json_null());
    row_set(row, "history", shares);
    row_set(row, "history_floors", floors);
    row_set_number(row, "history_since_ns", end > first ? series_start_ns(series, first) : UNKNOWN);
    row_set_number(row, "history_step_ns", end > first ? series->step_ns : UNKNOWN);
}

/* A GPU that began to work since the trend was asked for must not be drawn as idle. */
static bool lacks_a_gpu(const struct trend *trend, const json_t *gpus)
{
    for (size_t i = 0; i < json_array_size(gpus); i++) {
        const json_t *row = json_array_get(gpus, i);
        if (row_number(row, "launches") > 0 && !find_gpu(&trend->series, row))
            return true;
    }
    return false;
}

int trend_add(struct trend *trend, struct invocation *invocation, const struct filter *filter,
              enum top_window window, json_t *gpus)
{
    if (json_array_size(gpus) == 0)
        return 0;
    if (lacks_a_gpu(trend, gpus))
        trend->good_until_ns = 0;
    int rc = renew(trend, invocation, filter, window);
    for (size_t i = 0; rc == 0 && i < json_array_size(gpus); i++) {
        json_t *row = json_incref(json_array_get(gpus, i));
        set_history(&row, trend);
        rc = question_explain(row ? 0 : -ENOMEM, &invocation->error);
        json_decref(row);
    }
    return rc;
}

void trend_free(struct trend *trend)
{
    series_free(&trend->series);
    *trend = (struct trend){0};
}
