/* The page's charts over time, and its table of GPUs. */
#include "base/arith.h"
#include "base/array.h"
#include "ctl/output/order.h"
#include "ctl/output/units.h"
#include "ctl/report/chart.h"
#include "ctl/report/html.h"
#include "ctl/report/sections.h"

enum {
    GPUS_LISTED = 16,
};

struct plot {
    const char *key;
    const char *caption;
    enum unit unit;
    int height;
};

static const struct plot busy_plot = {"busy_share", "Time with a kernel running", UNIT_FRACTION,
                                      120};
static const struct plot rate_plot = {"launches_per_second", "Launches a second", UNIT_COUNT, 64};

/* What the charts need explained. */
struct legend {
    bool by_clock;
    bool holes;
    bool unknown;
};

static void put_bucket_words(struct buf *words, const json_t *bucket, const struct plot *plot)
{
    const json_t *value = json_object_get(bucket, plot->key);
    units_put_time(words, row_number(bucket, "start_ns"),
                   row_number(bucket, "span_ns") < NS_PER_SECOND);
    buf_puts(words, json_is_null(value) ? ": not known" : ": ");
    if (json_is_number(value) && json_is_false(json_object_get(bucket, "complete")))
        buf_puts(words, "at least ");
    units_put_value(words, value, plot->unit);
}

static void put_bucket(struct chart *chart, const json_t *timeline, const json_t *bucket,
                       const struct plot *plot, struct legend *legend)
{
    int64_t since_ns = row_number(timeline, "since_ns");
    double width_ns = (double)(row_number(timeline, "until_ns") - since_ns);
    double from = (double)(row_number(bucket, "start_ns") - since_ns) / width_ns;
    double to = from + (double)row_number(bucket, "span_ns") / width_ns;
    const json_t *value = json_object_get(bucket, plot->key);
    struct buf words = {0};

    if (json_is_false(json_object_get(bucket, "complete"))) {
        put_bucket_words(&words, bucket, plot);
        chart_put_bar(chart, from, to, chart->top, "hole", &words);
        legend->holes = true;
    }
    bool unknown = json_is_null(value);
    legend->unknown |= unknown;
    put_bucket_words(&words, bucket, plot);
    chart_put_bar(chart, from, to, unknown ? chart->top : json_number_value(value),
                  unknown ? "unknown" : "bar", &words);
}

static void put_plot(struct buf *out, const json_t *timeline, const json_t *buckets,
                     const struct plot *plot, struct legend *legend)
{
    double largest = plot->unit == UNIT_FRACTION ? 1 : chart_largest(buckets, plot->key);
    struct chart chart = chart_open(out, plot->caption, plot->height, largest, plot->unit);
    for (size_t i = 0; i < json_array_size(buckets); i++)
        put_bucket(&chart, timeline, json_array_get(buckets, i), plot, legend);
    legend->by_clock = chart_put_time_ticks(&chart, row_number(timeline, "since_ns"),
                                            row_number(timeline, "until_ns"));
    chart_close(&chart);
}

static void put_legend(struct buf *out, const struct report *report, const struct legend *legend)
{
    const json_t *timeline = report->timeline;
    const struct absences *absences = report->coverage.absences;
    struct buf words = {0};
    buf_puts(&words, "A bar is ");
    units_put_duration(&words, row_number(timeline, "step_ns"));
    if (row_number(timeline, "gpus_used") > 1) {
        buf_puts(&words, ", and its share is the mean of ");
        units_put_counted(&words, row_number(timeline, "gpus_used"), "GPU", "GPUs");
    }
    buf_puts(&words, ". ");
    if (!legend->by_clock) {
        buf_puts(&words, "Time counts from ");
        units_put_time(&words, row_number(timeline, "since_ns"), true);
        buf_puts(&words, ". ");
    }
    if (absences && absences->count)
        buf_puts(&words, "The missing nodes have no part in the charts. ");
    if (legend->holes)
        buf_puts(&words, "Amber: launches may be missing, so the figure is a lower bound. ");
    if (legend->unknown)
        buf_puts(&words, "Grey: not known.");
    html_put_note(out, &words);
}

static const char *why_no_share(const struct report *report)
{
    if (report->kernels.totals.all.timed == 0)
        return "No launch has a duration, so the busy share is not known.";
    if (row_flag(report->timeline, "busy_skipped"))
        return "There are too many launches to measure the busy share of only some kernels. Narrow "
               "the window, or leave out --kernel.";
    if (report->pinned.kernel && report->coverage.resolution != RESOLUTION_LAUNCH)
        return "The busy share of only some kernels is not known where just totals are left.";
    return "The busy share is not known: the launches do not say which GPU they ran on, or only "
           "coarser totals are left.";
}

static void put_gpu_rows(struct buf *out, const json_t *gpus, size_t count)
{
    static const struct column columns[] = {
        {"node", "Node", UNIT_TEXT, 1},           {"index", "GPU", UNIT_ID, 0},
        {"name", "Name", UNIT_TEXT, 1},           {"uuid", "UUID", UNIT_TEXT, 1},
        {"busy_share", "Busy", UNIT_FRACTION, 0},
    };
    buf_puts(out, "<div class=\"wide\"><table id=\"gpus\">\n<thead><tr>");
    for (size_t i = 0; i < ARRAY_LEN(columns); i++)
        html_put_heading(out, &columns[i]);
    buf_puts(out, "<th scope=\"col\" class=\"strip\">Over time</th></tr></thead>\n<tbody>\n");
    for (size_t row = 0; row < count; row++) {
        const json_t *gpu = json_array_get(gpus, row);
        const json_t *shares = json_object_get(gpu, "busy_shares");
        buf_puts(out, "<tr>");
        for (size_t i = 0; i < ARRAY_LEN(columns); i++)
            html_put_cell(out, &columns[i], gpu);
        buf_puts(out, "<td class=\"strip\">");
        chart_put_small(out, shares, json_array_size(shares), 1);
        buf_puts(out, "</td></tr>\n");
    }
    buf_puts(out, "</tbody></table></div>\n");
}

static void put_gpus(struct buf *out, const struct report *report)
{
    static const char *const keys[] = {"busy_share", "node", "index", NULL};
    json_t *gpus = order_rows(json_object_get(report->timeline, "gpus"), keys);
    size_t count = json_array_size(gpus);
    size_t shown = min_size(count, section_limit(report, GPUS_LISTED));
    out->failed |= !gpus;
    if (count > 1) {
        buf_printf(out, "<details%s><summary>", report->options->output.full ? " open" : "");
        if (shown < count)
            buf_printf(out, "The %zu least busy of ", shown);
        else
            buf_puts(out, "Each of the ");
        units_put_count(out, (int64_t)count);
        buf_printf(out, " GPUs%s</summary>\n", shown < count ? "" : ", the least busy first");
        put_gpu_rows(out, gpus, shown);
        buf_puts(out, "</details>\n");
    }
    json_decref(gpus);
}

/* A sliver at an end of the window holds too few launches for its figures to mean much. */
static json_t *buckets_to_draw(const json_t *timeline)
{
    const json_t *buckets = json_object_get(timeline, "buckets");
    json_t *drawn = json_array();
    for (size_t i = 0; i < json_array_size(buckets); i++) {
        json_t *bucket = json_array_get(buckets, i);
        if (json_is_false(json_object_get(bucket, "sliver")) && row_number(bucket, "span_ns") > 0)
            row_append(&drawn, json_incref(bucket));
    }
    return drawn;
}

void section_put_busy(struct buf *out, const struct report *report)
{
    json_t *buckets = buckets_to_draw(report->timeline);
    struct legend legend = {0};
    out->failed |= !buckets;
    if (json_array_size(buckets) == 0) {
        html_put_paragraphs(out,
                            "The launches span no time that has passed, so there is no chart.");
        json_decref(buckets);
        return;
    }

    if (report->from_epoch)
        html_put_paragraphs(out, FROM_THE_EPOCH);
    bool shares = html_has_values(buckets, busy_plot.key);
    if (shares)
        put_plot(out, report->timeline, buckets, &busy_plot, &legend);
    else
        html_put_paragraphs(out, why_no_share(report));
    put_plot(out, report->timeline, buckets, &rate_plot, &legend);
    put_legend(out, report, &legend);
    if (shares)
        put_gpus(out, report);
    json_decref(buckets);
}
