/* The first screen of the page: what each section found, and the figures of `summary`. */
#include "base/units.h"
#include "ctl/advice/remarks.h"
#include "ctl/history/step.h"
#include "ctl/report/html.h"
#include "ctl/report/sections.h"
#include "ctl/summary.h"

enum {
    NAME_WIDTH = 60,
};

static void open_finding(struct buf *out, const char *id, const char *topic, const char *tone)
{
    buf_printf(out, "<li id=\"found-%s\" class=\"%s\"><b>%s</b> <div>", id, tone, topic);
}

static void close_finding(struct buf *out)
{
    buf_puts(out, "</div></li>\n");
}

static void put_caveats(struct buf *words, const struct report *report)
{
    const struct stats *all = &report->kernels.totals.all;
    if (report->from_epoch)
        buf_puts(words, " " FROM_THE_EPOCH);
    if (all->timed < all->launches) {
        buf_putc(words, ' ');
        units_put_counted(words, all->launches - all->timed, "launch has", "launches have");
        buf_puts(words, " no duration: times and busy shares are of the others.");
    }
    if (report->launches_changed) {
        int64_t changed = report->launches_changed;
        buf_putc(words, ' ');
        units_put_counted(words, changed > 0 ? changed : -changed, "launch", "launches");
        buf_printf(words, " %s while the report was made, so its sections may differ by that.",
                   changed > 0 ? "arrived" : "went");
    }
}

static void put_coverage(struct buf *out, const struct report *report)
{
    const struct coverage *coverage = &report->coverage;
    struct buf words = {0};
    if (!coverage->incomplete)
        buf_printf(&words, "Complete: no launch was dropped.%s", coverage->widened ? " " : "");
    coverage_put_words(&words, coverage);
    if (coverage->resolution != RESOLUTION_LAUNCH)
        buf_printf(&words, " Of some launches only totals by the %s are left.",
                   resolution_name(coverage->resolution));
    size_t plain_len = words.len;
    put_caveats(&words, report);

    open_finding(out, "coverage", "Coverage",
                 coverage->incomplete || words.len > plain_len ? "caution" : "good");
    html_put_words(out, &words);
    close_finding(out);
}

/* All is well only if every rank was judged, and none is late or slow. */
static const char *tone_of(const struct stragglers *ranks, bool nodes_missing)
{
    if (ranks->stragglers)
        return "bad";
    bool judged = ranks->matched && !ranks->why_not && !nodes_missing;
    return judged && !html_has_values(ranks->rows, "cause") ? "good" : "caution";
}

static void put_ranks(struct buf *out, const struct stragglers *ranks)
{
    bool nodes_missing = coverage_lacks_nodes(&ranks->coverage);
    if (json_array_size(ranks->rows) < 2)
        return;
    struct buf words = {0};
    buf_put(&words, ranks->verdict, strcspn(ranks->verdict, "\n"));
    if (nodes_missing)
        buf_puts(&words, " " STRAGGLERS_UNSEEN);
    open_finding(out, "ranks", "Ranks", tone_of(ranks, nodes_missing));
    html_put_words(out, &words);
    close_finding(out);
}

static void put_shift(struct buf *out, const json_t *timeline)
{
    const json_t *shift = json_object_get(timeline, "rate_shift");
    const json_t *before = json_object_get(shift, "before");
    const json_t *after = json_object_get(shift, "after");
    if (!json_is_object(shift))
        return;
    bool fell = json_number_value(after) < json_number_value(before);
    open_finding(out, "shift", "Change", fell ? "caution" : "plain");
    buf_printf(out, "The <a href=\"#busy\">launch rate</a> %s from ", fell ? "fell" : "rose");
    html_put_value(out, before, UNIT_COUNT);
    buf_puts(out, " to ");
    html_put_value(out, after, UNIT_COUNT);
    buf_puts(out, " a second, at about ");
    step_put_moment(out, row_number(shift, "at_ns"), row_number(timeline, "step_ns"));
    buf_putc(out, '.');
    close_finding(out);
}

static void put_hottest(struct buf *out, const struct kernel_rows *kernels)
{
    int64_t all_ns = stats_total_ns(&kernels->totals.all);
    if (all_ns <= 0)
        return;
    const struct kernel_total *hottest = kernels->ranked[0].total;
    struct buf words = {0};
    buf_puts(&words, " takes ");
    units_put_fraction(&words, (double)hottest->stats.total_ns / (double)all_ns);
    buf_puts(&words, " of kernel time, in ");
    units_put_counted(&words, hottest->stats.launches, "launch", "launches");
    buf_puts(&words, " with a mean of ");
    units_put_duration(&words, stats_mean_ns(&hottest->stats));
    buf_putc(&words, '.');

    open_finding(out, "kernels", "Hottest", "plain");
    buf_puts(out, "<a href=\"#kernel-1\">");
    html_put_kernel(out, hottest->name, NAME_WIDTH);
    buf_puts(out, "</a>");
    html_put_words(out, &words);
    close_finding(out);
}

static void put_advice(struct buf *out, const struct report *report)
{
    const struct workload *workload = &report->workload.workload;
    struct buf words = {0};
    open_finding(out, "advice", "Advice", "plain");
    if (report->advice.count) {
        buf_puts(out, "<a href=\"#advice\">");
        units_put_counted(out, (int64_t)report->advice.count, "finding", "findings");
        buf_puts(out, "</a>");
        buf_printf(&words, "%s %s, which touches ",
                   report->advice.count > 1 ? ". The largest is" : ":",
                   report->advice.items[0].rule);
        remarks_put_extent(&words, &report->advice.items[0], workload);
        buf_putc(&words, '.');
    } else {
        buf_puts(&words, remarks_why_nothing(workload));
    }
    html_put_words(out, &words);
    close_finding(out);
}

void section_put_findings(struct buf *out, const struct report *report)
{
    buf_puts(out, "<ul>\n");
    put_coverage(out, report);
    if (report_is_empty(report)) {
        struct buf lines = {0};
        buf_put(&lines, report->nearby.data, report->nearby.len);
        open_finding(out, "nothing", "Launches", "caution");
        html_put_paragraphs(out, NO_LAUNCHES);
        html_put_paragraphs(out, buf_text(&lines));
        close_finding(out);
        buf_free(&lines);
    } else {
        put_ranks(out, &report->ranks);
        put_shift(out, report->timeline);
        put_hottest(out, &report->kernels);
        put_advice(out, report);
    }
    buf_puts(out, "</ul>\n");
}

static void put_figure(struct buf *out, const struct column *column, const json_t *row)
{
    const json_t *value = json_object_get(row, column->key);
    buf_printf(out, "<div data-key=\"%s\"><dt>%s</dt><dd>", column->key, column->heading);
    if (json_is_null(value))
        buf_puts(out, "<span class=\"unknown\">not known</span>");
    else
        html_put_value(out, value, column->unit);
    buf_puts(out, "</dd></div>\n");
}

/* One profiled launch among millions must not pass for the occupancy of all. */
static void put_basis(struct buf *words, const char *figure, int64_t launches, int64_t all)
{
    if (launches == 0 || launches == all)
        return;
    buf_printf(words, "%s%s occupancy is known for ", words->len ? " " : "", figure);
    units_put_count(words, launches);
    buf_puts(words, " of the ");
    units_put_count(words, all);
    buf_puts(words, " launches.");
}

/* The times and the hottest kernel stand higher up on the page. */
void section_put_summary(struct buf *out, const struct report *report)
{
    static const struct column share = {"busy_share", "Busy share", UNIT_FRACTION, 0};
    buf_puts(out, "<dl>\n");
    put_figure(out, &share, report->timeline);
    for (size_t i = 0; i < summary_layout.column_count; i++) {
        const struct column *column = &summary_layout.columns[i];
        if (column->heading && column->unit != UNIT_INSTANT && column->unit != UNIT_KERNEL)
            put_figure(out, column, report->summary);
    }
    buf_puts(out, "</dl>\n");

    const struct stats *all = &report->kernels.totals.all;
    struct buf words = {0};
    put_basis(&words, "Theoretical", all->theoretical_launches, all->launches);
    put_basis(&words, "Achieved", all->achieved_launches, all->launches);
    html_put_note(out, &words);
}
