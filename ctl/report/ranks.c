/* The page's comparison of ranks: the verdict of `stragglers`, a chart of all and a table of the
 * worst. */
#include "base/arith.h"
#include "base/array.h"
#include "ctl/output/order.h"
#include "ctl/output/units.h"
#include "ctl/report/chart.h"
#include "ctl/report/html.h"
#include "ctl/report/sections.h"

#define DELAY "delay_caused_ns"

enum {
    RANKS_LISTED = 32,
    BARS_MAX = 128,
    TICKS_MAX = 16,
    CHART_HEIGHT = 100,
};

/* The reader may never have seen `stragglers`, so the headings are spelled out. */
static const struct column columns[] = {
    {"rank", "Rank", UNIT_ID, 0},
    {"straggler", "Straggler", UNIT_TEXT, 0},
    {DELAY, "Delay caused", UNIT_DURATION, 0},
    {"waited_ns", "Waited", UNIT_DURATION, 1},
    {"late_share", "Came last", UNIT_FRACTION, 1},
    {"kernel_slowdown", "Kernels slower by", UNIT_FRACTION, 1},
    {"extra_compute_ns", "Extra compute", UNIT_DURATION, 1},
    {"extra_idle_ns", "Extra idle", UNIT_DURATION, 1},
    {"cause", "Cause", UNIT_TEXT, 1},
    {"unmatched", "Not matched", UNIT_TEXT, 1},
    {"node", "Node", UNIT_TEXT, 1},
    {"host", "Host", UNIT_TEXT, 1},
};

static double delay_of(const json_t *row)
{
    return (double)row_number(row, DELAY);
}

/* One bar for the rows from `first` on: that of the worst, so that no straggler is lost in it. */
static void put_bar(struct chart *chart, const json_t *rows, size_t first, size_t count)
{
    const json_t *worst = json_array_get(rows, first);
    for (size_t i = first + 1; i < first + count; i++)
        if (delay_of(json_array_get(rows, i)) > delay_of(worst))
            worst = json_array_get(rows, i);

    bool unknown = delay_of(worst) < 0;
    struct buf words = {0};
    buf_puts(&words, "Rank ");
    units_put_value(&words, json_object_get(worst, "rank"), UNIT_ID);
    buf_puts(&words, unknown ? ": not known" : ": ");
    units_put_value(&words, json_object_get(worst, DELAY), UNIT_DURATION);

    double all = (double)json_array_size(rows);
    const char *style = row_flag(worst, "straggler") ? "marked" : "bar";
    chart_put_bar(chart, ((double)first + 0.1 * (double)count) / all,
                  ((double)first + 0.9 * (double)count) / all,
                  unknown ? chart->top : delay_of(worst), unknown ? "unknown" : style, &words);
}

static void put_chart(struct buf *out, const json_t *worst_first)
{
    static const char *const keys[] = {"rank", NULL};
    json_t *rows = order_rows(worst_first, keys);
    size_t count = json_array_size(rows);
    size_t group = (count + BARS_MAX - 1) / BARS_MAX;
    out->failed |= !rows;

    struct chart chart = chart_open(
        out, group > 1 ? "Delay caused, by rank (the worst of each few)" : "Delay caused, by rank",
        CHART_HEIGHT, chart_largest(rows, DELAY), UNIT_DURATION);
    for (size_t first = 0; first < count; first += group)
        put_bar(&chart, rows, first, min_size(group, count - first));
    size_t step = (size_t)chart_round_step((double)count / TICKS_MAX);
    for (size_t i = 0; i < count; i += step) {
        struct buf words = {0};
        units_put_value(&words, json_object_get(json_array_get(rows, i), "rank"), UNIT_ID);
        chart_put_tick(&chart, ((double)i + 0.5) / (double)count, &words);
    }
    chart_close(&chart);
    json_decref(rows);
}

void section_put_ranks(struct buf *out, const struct report *report)
{
    const struct stragglers *ranks = &report->ranks;
    size_t count = json_array_size(ranks->rows);
    size_t shown = min_size(count, section_limit(report, RANKS_LISTED));
    html_put_paragraphs(out, ranks->verdict);
    if (count < 2)
        return;

    if (chart_largest(ranks->rows, DELAY) > 0)
        put_chart(out, ranks->rows);
    html_put_table(out, columns, ARRAY_LEN(columns), ranks->rows, shown, "straggler");

    struct buf words = {0};
    if (shown < count) {
        buf_printf(&words, "The worst %zu of ", shown);
        units_put_counted(&words, (int64_t)count, "rank", "ranks");
        buf_puts(&words, " (--limit shows more). ");
    }
    if (ranks->matched)
        buf_puts(&words, "A rank that is early waits inside its collective's kernel, so it looks "
                         "busy, and the late one looks idle.");
    html_put_note(out, &words);
}
