#include "ctl/history/axis.h"

#include "base/clock.h"
#include "ctl/history/step.h"
#include "ctl/output/terminal.h"

enum {
    GAP = 3, /* columns between two times */
};

static struct tm local_time(int64_t time_ns)
{
    time_t seconds = time_ns / NS_PER_SECOND;
    struct tm local = {0};
    (void)localtime_r(&seconds, &local);
    return local;
}

static void put_time(struct buf *out, const struct axis *axis, int64_t time_ns)
{
    const struct series *series = axis->chart->series;
    struct tm local = local_time(time_ns);
    bool days = series->until_ns - series->since_ns > NS_PER_DAY;
    if (axis->tick_ns % NS_PER_DAY == 0) {
        buf_printf(out, "%d-%02d-%02d", local.tm_year + 1900, local.tm_mon + 1, local.tm_mday);
        return;
    }
    if (days)
        buf_printf(out, "%02d-%02d ", local.tm_mon + 1, local.tm_mday);
    buf_printf(out, "%02d:%02d", local.tm_hour, local.tm_min);
    if (axis->tick_ns % NS_PER_MINUTE != 0)
        buf_printf(out, ":%02d", local.tm_sec);
    step_put_decimals(out, time_ns, axis->tick_ns);
}

static bool has_room(const struct axis *axis)
{
    const struct chart *chart = axis->chart;
    struct buf time = {0};
    put_time(&time, axis, chart->series->since_ns);
    size_t buckets = (time.len + GAP + chart->bucket_width - 1) / chart->bucket_width;
    buf_free(&time);
    return axis->tick_ns / chart->series->step_ns >= (int64_t)buckets;
}

struct axis axis_of(const struct chart *chart)
{
    int64_t step_ns = chart->series->step_ns;
    int64_t first_ns = series_start_ns(chart->series, chart->first);
    struct axis axis = {chart, step_ns, first_ns};
    while (!has_room(&axis) && axis.tick_ns < INT64_MAX / 4) {
        int64_t round_ns = step_at_least(axis.tick_ns + 1);
        int64_t later_ns = step_at_least(round_ns + 1);
        round_ns = round_ns % step_ns == 0 ? round_ns : later_ns;
        bool fits = round_ns > axis.tick_ns && round_ns % step_ns == 0;
        axis.tick_ns = fits ? round_ns : 2 * axis.tick_ns;
    }

    /* Ticks stand at round local times where buckets begin there, and else at round ones of UTC. */
    int64_t offset_ns = local_time(first_ns).tm_gmtoff * NS_PER_SECOND;
    int64_t origin_ns = offset_ns % step_ns == 0 ? -offset_ns : 0;
    axis.origin_ns = origin_ns % axis.tick_ns;
    for (size_t i = chart->first; i < chart->end; i++)
        if (axis_has_tick(&axis, i))
            return axis;
    return (struct axis){chart, step_ns, first_ns};
}

bool axis_has_tick(const struct axis *axis, size_t bucket)
{
    int64_t start_ns = series_start_ns(axis->chart->series, bucket);
    return (start_ns % axis->tick_ns - axis->origin_ns % axis->tick_ns) % axis->tick_ns == 0;
}

void axis_put_times(struct buf *out, const struct axis *axis)
{
    const struct chart *chart = axis->chart;
    struct buf time = {0};
    size_t used = 0;
    for (size_t i = chart->first; i < chart->end; i++) {
        size_t column = CHART_MARGIN + (i - chart->first) * chart->bucket_width;
        if (!axis_has_tick(axis, i) || column <= used)
            continue;
        buf_clear(&time);
        put_time(&time, axis, series_start_ns(chart->series, i));
        if (column + time.len > CHART_MARGIN + chart->width)
            break;
        terminal_put_spaces(out, column - used);
        buf_puts(out, buf_text(&time));
        used = column + time.len;
    }
    buf_putc(out, '\n');
    buf_free(&time);
}
