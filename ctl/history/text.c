#include "ctl/history/text.h"

#include "base/arith.h"
#include "base/text.h"
#include "ctl/history/chart.h"
#include "ctl/history/step.h"
#include "ctl/output/kernel_name.h"
#include "ctl/output/sentences.h"
#include "ctl/output/units.h"

enum {
    NAME_WIDTH = 60,
};

/* What the buckets come to. */
struct tally {
    int64_t launches;
    int64_t untimed;
    bool coarse;    /* some bucket's launches or durations are in coarser totals */
    bool shareless; /* some other bucket has no busy share */
    bool holes;
};

static struct tally tally_of(const struct history *history)
{
    const struct series *series = &history->series;
    struct tally tally = {0};
    for (const struct series_point *at = series->points; at < series->points + series->count;
         at++) {
        bool coarse = at->launches == UNKNOWN || at->stats_unknown;
        tally.launches = add_known(tally.launches, at->launches);
        tally.untimed = add_saturated(tally.untimed, at->stats.launches - at->stats.timed);
        tally.coarse |= coarse;
        tally.shareless |= at->occupied_ns == UNKNOWN && !coarse;
        tally.holes |= at->holes != 0;
    }
    return tally;
}

static void put_hottest(struct buf *out, const struct kernel_totals *kernels)
{
    const struct kernel_total *hottest = dict_value(&kernels->kernels, 0);
    for (size_t i = 1; i < kernels->kernels.count; i++) {
        const struct kernel_total *total = dict_value(&kernels->kernels, i);
        hottest = total->stats.total_ns > hottest->stats.total_ns ? total : hottest;
    }
    kernel_name_put_short(out, hottest->name, NAME_WIDTH);
}

static void put_several(struct buf *out, const struct history *history)
{
    buf_putc(out, '\'');
    text_put_printable(out, history->kernel_text, strlen(history->kernel_text));
    buf_puts(out, "' matches ");
    units_put_count(out, (int64_t)history->kernels.kernels.count);
    buf_puts(out, " kernels, so a change in their mix moves the mean and p99 too. The most time is "
                  "in ");
    put_hottest(out, &history->kernels);
    buf_puts(out, "; 'kstatctl kernels' lists them.\n");
}

static void put_resolution(struct buf *out, const struct history *history,
                           const struct tally *tally)
{
    const struct coverage *coverage = &history->coverage;
    bool hourly = coverage->resolution == RESOLUTION_HOUR && history->kernel_text;
    buf_printf(out, "Of some launches only totals by the %s are left, up to ",
               hourly ? "hour" : "minute");
    units_put_time(out, coverage->exportable_from_ns, false);
    if (tally->coarse)
        buf_printf(out, ", so their buckets are not known: try --step %s", hourly ? "1h" : "1m");
    buf_puts(out, ".\n");
}

static void put_why_share_is_unknown(struct buf *out, const struct history *history)
{
    if (history->series.busy_skipped) {
        buf_puts(out, "The busy share of a kernel needs every launch decoded, and these are too "
                      "many: take a shorter window for it.\n");
        return;
    }
    buf_puts(out, "The busy share is not known where launches ");
    if (history->coverage.resolution != RESOLUTION_LAUNCH)
        buf_puts(out, "that it needs are no longer kept one by one, where they ");
    buf_puts(out, "have no duration, or where several processes named no GPU.\n");
}

void history_put_notes(struct buf *out, const struct history *history)
{
    struct tally tally = tally_of(history);
    if (history->series.count && history->series.since_ns == 0)
        buf_puts(out, FROM_THE_EPOCH "\n");
    if (history->kernels.kernels.count > 1)
        put_several(out, history);
    if (history->coverage.resolution != RESOLUTION_LAUNCH)
        put_resolution(out, history, &tally);
    if (tally.shareless)
        put_why_share_is_unknown(out, history);
    if (tally.untimed) {
        units_put_counted(out, tally.untimed, "launch has", "launches have");
        buf_puts(out, " no duration, and only the rate counts those.\n");
    }
}

static void put_heading(struct buf *words, const struct history *history, const struct tally *tally)
{
    const struct series *series = &history->series;
    if (tally->launches == UNKNOWN)
        buf_puts(words, "Launches");
    else
        units_put_counted(words, tally->launches, "launch", "launches");
    if (history->kernels.kernels.count == 1) {
        buf_puts(words, " of ");
        put_hottest(words, &history->kernels);
    } else if (history->kernels.kernels.count > 1) {
        buf_printf(words, " of %zu kernels", history->kernels.kernels.count);
    }
    if (series->gpus_used > 1)
        buf_printf(words, " on %zu GPUs", series->gpus_used);

    buf_puts(words, "\nFrom ");
    step_put_moment(words, series->since_ns, series->step_ns);
    buf_puts(words, " for ");
    units_put_duration(words, series->until_ns - series->since_ns);
    buf_puts(words, ", in steps of ");
    step_put(words, series->step_ns);
    buf_putc(words, '\n');
}

static void put_shift(struct buf *words, const struct series *series, const struct course *course)
{
    const struct shift *shift = &course->shift;
    buf_puts(words, shift->after > shift->before ? " rose from " : " fell from ");
    figure_put(words, course->figure, shift->before);
    buf_puts(words, " to ");
    figure_put(words, course->figure, shift->after);
    if (shift->before > 0 && shift->after > 0 && course->figure->unit != FIGURE_SHARE)
        buf_printf(words, " (%+.0f%%)", 100 * (shift->after / shift->before - 1));
    buf_puts(words, " around ");
    step_put_moment(words, series_start_ns(series, shift->at), series->step_ns);
}

/* Wraps each line of `words`, and empties it. */
static void put_wrapped(struct buf *out, struct buf *words, const struct history *history,
                        const char *colour)
{
    const char *lines = buf_text(words);
    out->failed |= words->failed;
    if (words->len == 0 || words->failed)
        return;
    terminal_put_colour(out, &history->terminal, colour);
    sentences_put_lines(out, &history->terminal, lines);
    terminal_put_colour(out, &history->terminal, "");
    buf_clear(words);
}

static bool has_value(const struct chart *chart, const struct course *course, bool known)
{
    for (size_t i = chart->first; i < chart->end; i++)
        if (known ? course->values[i] >= 0 : course->values[i] == UNKNOWN)
            return true;
    return false;
}

/* Returns whether a ? was drawn. */
static bool put_course(struct buf *out, const struct history *history, const struct chart *chart,
                       const struct course *course)
{
    struct buf words = {0};
    bool known = has_value(chart, course, true);
    buf_putc(out, '\n');
    buf_puts(&words, course->figure->title);
    if (course->shifted)
        put_shift(&words, &history->series, course);
    else if (!known)
        buf_puts(&words, ": not known");
    put_wrapped(out, &words, history, COLOUR_BOLD);
    buf_free(&words);
    if (known)
        chart_put(out, chart, course);
    return known && has_value(chart, course, false);
}

static void put_coarsened(struct buf *words, const struct history *history)
{
    buf_puts(words, "Steps of ");
    step_put(words, history->asked_step_ns);
    buf_puts(words, " do not fit this width. --full draws them all, and JSON and CSV hold them.\n");
}

void history_put(struct buf *out, const struct history *history)
{
    const struct series *series = &history->series;
    struct chart chart =
        chart_fit(series, history->terminal.width - CHART_MARGIN, terminal_is_utf8());
    struct tally tally = tally_of(history);
    struct buf words = {0};
    put_heading(&words, history, &tally);
    put_wrapped(out, &words, history, "");

    bool unknown = false;
    for (size_t i = 0; i < history->courses.count; i++)
        unknown |= put_course(out, history, &chart, &history->courses.items[i]);

    if (unknown)
        buf_puts(&words, "? is not known, which is not zero.\n");
    if (tally.holes)
        buf_puts(&words,
                 "! marks holes in the recording, where more may have run than is shown.\n");
    if (history->asked_step_ns && history->asked_step_ns != series->step_ns)
        put_coarsened(&words, history);
    history_put_notes(&words, history);
    struct buf missing = {0};
    coverage_put_words(&missing, &history->coverage);
    if (words.len || missing.len)
        buf_putc(out, '\n');
    put_wrapped(out, &words, history, "");
    put_wrapped(out, &missing, history, COLOUR_YELLOW);
    buf_free(&missing);
    buf_free(&words);
}
