#include "ctl/history/figure.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/units.h"

enum {
    BURST_MAX = 100, /* launches */
};

static double rate_of(const struct series_point *point)
{
    return point->rate;
}

static double share_of(const struct series_point *point)
{
    return point->busy_share;
}

static double mean_of(const struct series_point *point)
{
    return point->rate == 0 ? FIGURE_NONE : (double)stats_mean_ns(&point->stats);
}

static double p99_of(const struct series_point *point)
{
    return point->rate == 0 ? FIGURE_NONE : (double)stats_percentile_ns(&point->stats, 99);
}

static const struct figure figures[COURSES_MAX] = {
    {"launches_per_second", "Launch rate", FIGURE_RATE, rate_of},
    {"busy_share", "Busy share", FIGURE_SHARE, share_of},
    {"mean_ns", "Mean duration", FIGURE_DURATION, mean_of},
    {"p99_ns", "p99 duration", FIGURE_DURATION, p99_of},
};

/* A burst in an instant at the window's edge would dwarf the rest of the chart, so it is spread
 * over its whole step, as it would be anywhere else. */
static double value_at(const struct figure *figure, const struct series *series, size_t bucket)
{
    double value = figure->of(&series->points[bucket]);
    double part = (double)series_span_ns(series, bucket) / (double)series->step_ns;
    bool burst = series->count > 2 && part < 0.1 && series->points[bucket].launches < BURST_MAX;
    return burst && value > 0 && figure->unit != FIGURE_DURATION ? value * part : value;
}

/* A hole lowers the rate and the share, and must not pass for a change in the job. */
static int follow(struct course *course, const struct series *series)
{
    const struct figure *figure = course->figure;
    course->values = calloc(series->count + 1, sizeof(*course->values));
    if (!course->values)
        return -ENOMEM;

    for (size_t i = 0; i < series->count; i++) {
        bool doubtful = figure->unit != FIGURE_DURATION &&
                        (series->points[i].holes || series_is_sliver(series, i));
        course->values[i] = doubtful ? UNKNOWN : value_at(figure, series, i);
    }
    int rc = shift_find(course->values, series->count, &course->shift);
    course->shifted = rc > 0;
    for (size_t i = 0; i < series->count; i++)
        course->values[i] = value_at(figure, series, i);
    return rc < 0 ? rc : 0;
}

int courses_follow(struct courses *courses, const struct series *series, bool durations)
{
    *courses = (struct courses){0};
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < ARRAY_LEN(figures); i++) {
        if (figures[i].unit == FIGURE_DURATION && !durations)
            continue;
        struct course *course = &courses->items[courses->count++];
        course->figure = &figures[i];
        rc = follow(course, series);
    }
    return rc;
}

void courses_free(struct courses *courses)
{
    for (size_t i = 0; i < courses->count; i++)
        free(courses->items[i].values);
}

static void put_rate(struct buf *out, double rate)
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T"};
    size_t prefix = 0;
    for (; rate >= 999.5 && prefix + 1 < ARRAY_LEN(prefixes); prefix++)
        rate /= 1000;

    if (rate == 0 || rate >= 0.1)
        buf_printf(out, "%.3g%s/s", rate, prefixes[prefix]);
    else if (rate * 3600 >= 0.1)
        buf_printf(out, "%.3g/h", rate * 3600);
    else
        buf_printf(out, "%.3f/d", rate * 86400);
}

void figure_put(struct buf *out, const struct figure *figure, double value)
{
    if (figure->unit == FIGURE_RATE)
        put_rate(out, value);
    else if (figure->unit == FIGURE_SHARE)
        units_put_fraction(out, value);
    else
        units_put_duration(out, value < 9e18 ? (int64_t)(value + 0.5) : INT64_MAX);
}
