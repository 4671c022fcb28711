#include "ctl/report/timeline.h"

#include "base/clock.h"
#include "ctl/history/figure.h"

enum {
    BUCKETS = 120,
};

/* Over the whole window, so one bucket that is not known makes it so. */
static double mean_share(const struct series *series, const struct series_point *points)
{
    double busy_ns = 0;
    double all_ns = 0;
    for (size_t i = 0; i < series->count; i++) {
        double span_ns = (double)series_span_ns(series, i);
        if (span_ns > 0 && points[i].busy_share < 0)
            return UNKNOWN;
        busy_ns += points[i].busy_share * span_ns;
        all_ns += span_ns;
    }
    return all_ns > 0 ? busy_ns / all_ns : UNKNOWN;
}

static json_t *bucket_row(const struct series *series, size_t bucket)
{
    const struct series_point *point = &series->points[bucket];
    json_t *row = json_object();
    row_set_number(&row, "start_ns", bucket ? series_start_ns(series, bucket) : series->since_ns);
    row_set_number(&row, "span_ns", series_span_ns(series, bucket));
    row_set_number(&row, "launches", point->launches);
    row_set_real(&row, "launches_per_second", point->rate);
    row_set_real(&row, "busy_share", point->busy_share);
    row_set(&row, "complete", json_boolean(!point->holes));
    row_set(&row, "sliver", json_boolean(series_is_sliver(series, bucket)));
    return row;
}

static json_t *gpu_row(const struct series *series, const struct series_gpu *gpu)
{
    json_t *shares = json_array();
    for (size_t i = 0; i < series->count; i++) {
        double share = gpu->points[i].busy_share;
        row_append(&shares, share < 0 ? json_null() : json_real(share));
    }
    json_t *row = json_object();
    row_set_text(&row, "node", gpu->node);
    row_set_number(&row, "index", gpu->index);
    row_set_text(&row, "name", gpu->name);
    row_set_text(&row, "uuid", gpu->uuid);
    row_set_real(&row, "busy_share", mean_share(series, gpu->points));
    row_set(&row, "busy_shares", shares);
    return row;
}

/* The moment at which the launch rate moved to another level, as `history` finds it. Below a second
 * the levels are only the phases of one step of the job. */
static json_t *shift_of(const struct series *series)
{
    struct courses courses = {0};
    const struct course *rate = &courses.items[0];
    json_t *row = courses_follow(&courses, series, false) < 0 ? NULL : json_null();
    if (row && rate->shifted && series->step_ns >= NS_PER_SECOND) {
        row = json_object();
        row_set_number(&row, "at_ns", series_start_ns(series, rate->shift.at));
        row_set_real(&row, "before", rate->shift.before);
        row_set_real(&row, "after", rate->shift.after);
    }
    courses_free(&courses);
    return row;
}

static json_t *timeline_of(const struct series *series)
{
    json_t *buckets = json_array();
    for (size_t i = 0; i < series->count; i++)
        row_append(&buckets, bucket_row(series, i));
    json_t *gpus = json_array();
    for (size_t i = 0; i < series->gpu_count; i++)
        row_append(&gpus, gpu_row(series, &series->gpus[i]));

    json_t *timeline = json_object();
    row_set_number(&timeline, "since_ns", series->count ? series->since_ns : UNKNOWN);
    row_set_number(&timeline, "until_ns", series->count ? series->until_ns : UNKNOWN);
    row_set_number(&timeline, "step_ns", series->count ? series->step_ns : UNKNOWN);
    row_set_number(&timeline, "gpus_used", (int64_t)series->gpus_used);
    row_set_real(&timeline, "busy_share", mean_share(series, series->points));
    row_set(&timeline, "busy_skipped", json_boolean(series->busy_skipped));
    row_set(&timeline, "rate_shift", shift_of(series));
    row_set(&timeline, "buckets", buckets);
    row_set(&timeline, "gpus", gpus);
    return timeline;
}

int timeline_ask(struct invocation *invocation, const struct filter *filter, json_t **timeline,
                 struct coverage *coverage)
{
    const struct series_request request = {.buckets = BUCKETS, .by_gpu = true};
    struct series series = {0};
    int rc = series_ask(invocation, filter, &request, &series, coverage);
    *timeline = rc == 0 ? timeline_of(&series) : NULL;
    series_free(&series);
    return rc == 0 && !*timeline ? question_explain(-ENOMEM, &invocation->error) : rc;
}
