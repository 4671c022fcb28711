#include "ctl/top/words.h"

#include "base/text.h"
#include "ctl/filter_words.h"
#include "ctl/output/units.h"
#include "ctl/question.h"

static void put_printable(struct buf *out, const char *text)
{
    text_put_printable(out, text, strlen(text));
}

void words_put_source(struct buf *out, const struct options *options, const struct sample *sample)
{
    size_t nodes = sample ? json_object_size(sample->nodes) : 0;
    if (options->service.db)
        put_printable(out, basename(options->service.db));
    else if (sample && nodes < sample_nodes_asked(sample))
        buf_printf(out, "%zu of %zu nodes", nodes, sample_nodes_asked(sample));
    else if (nodes == 1)
        put_printable(out, json_object_iter_key(json_object_iter(sample->nodes)));
    else if (nodes > 1)
        buf_printf(out, "%zu nodes", nodes);

    struct filter filter = options->filter;
    filter.since_ns = filter.until_ns = filter.window_ns = FILTER_ANY;
    if (filter_is_all(&filter))
        return;
    struct buf words = {0};
    filter_put_words(&words, &filter);
    buf_puts(out, ": ");
    put_printable(out, buf_text(&words));
    buf_free(&words);
}

static void put_named(struct buf *out, const char *label, const json_t *row, const char *key)
{
    if (row_number(row, key) != UNKNOWN)
        buf_printf(out, " %s %lld", label, (long long)row_number(row, key));
}

static void put_choice(struct buf *out, const struct subject *subject, enum pane_kind pane)
{
    const json_t *process = pane > PANE_PROCESSES ? subject->chosen[PANE_PROCESSES] : NULL;
    const json_t *gpu = pane > PANE_GPUS ? subject->chosen[PANE_GPUS] : NULL;
    if (process) {
        buf_puts(out, " of");
        put_named(out, "pid", process, "pid");
        put_named(out, "rank", process, "rank");
        if (row_number(process, "pid") == UNKNOWN) {
            buf_puts(out, " job ");
            put_printable(out, *row_text(process, "job") ? row_text(process, "job") : "-");
        }
    }
    if (gpu && row_number(gpu, "index") != UNKNOWN) {
        put_named(out, "on GPU", gpu, "index");
    } else if (gpu) {
        buf_puts(out, " on ");
        put_printable(out, row_text(gpu, "uuid"));
    }
}

static void put_time(struct buf *out, const char *before, int64_t time_ns)
{
    if (time_ns <= 0)
        return;
    buf_puts(out, before);
    units_put_time(out, time_ns, false);
}

void words_put_scope(struct buf *out, const struct sample *sample, enum pane_kind pane)
{
    enum top_window window = sample->subject.window;
    const char *node = subject_node(&sample->subject, pane);
    put_choice(out, &sample->subject, pane);
    if (node && sample_nodes_asked(sample) > 1) {
        buf_puts(out, " at ");
        put_printable(out, node);
    }
    if (window < WINDOW_ALL) {
        buf_printf(out, ", last %s", window_label(window));
    } else if (window == WINDOW_GIVEN) {
        buf_putc(out, ',');
        put_time(out, " from ", sample->coverage.since_ns);
        put_time(out, " until ", sample->coverage.until_ns);
    } else {
        buf_puts(out, ", all that is kept");
        int64_t first_ns = INT64_MAX;
        for (size_t i = 0; pane == PANE_GPUS && i < json_array_size(sample->rows[pane]); i++) {
            int64_t start_ns = row_number(json_array_get(sample->rows[pane], i), "first_ns");
            first_ns = start_ns != UNKNOWN && start_ns < first_ns ? start_ns : first_ns;
        }
        put_time(out, ", from ", first_ns == INT64_MAX ? 0 : first_ns);
    }
}

bool words_put_missing_choice(struct buf *out, const struct sample *sample, enum pane_kind pane)
{
    const char *node = subject_node(&sample->subject, pane);
    if (!node || json_object_get(sample->nodes, node))
        return false;
    buf_puts(out, "Not known: node ");
    put_printable(out, node);
    buf_puts(out, " is missing. Esc goes back.");
    return true;
}

static void put_causes(struct buf *out, const struct coverage *coverage)
{
    if (coverage_lacks_nodes(coverage))
        buf_printf(out, ", %zu of %zu nodes missing", coverage->absences->count,
                   coverage->absences->asked);
    if (coverage->dropped) {
        buf_puts(out, ", ");
        units_put_count(out, coverage->dropped);
        buf_puts(out, " dropped");
    }
    for (uint32_t cause = 0; cause < HOLE_CAUSES; cause++)
        if (coverage->holes[cause].processes)
            buf_printf(out, ", %s", hole_cause_name(cause));
    if (coverage->damaged_chunks || coverage->lost_until_ns)
        buf_puts(out, ", damage");
}

bool words_put_coverage(struct buf *out, const struct sample *sample)
{
    const struct coverage *coverage = &sample->coverage;
    buf_puts(out, coverage->incomplete ? "INCOMPLETE" : "Complete");
    put_causes(out, coverage);
    if (!coverage->incomplete)
        buf_puts(out, ", no launches dropped");
    if (coverage->widened)
        buf_printf(out, "; window widened to the %s", resolution_name(coverage->resolution));
    if (sample->untimed) {
        buf_puts(out, "; ");
        units_put_count(out, sample->untimed);
        buf_puts(out, " not timed");
    }
    if (sample->from_epoch)
        buf_puts(out, "; busy shares mean nothing");
    return !coverage->incomplete && !coverage->widened && !sample->untimed && !sample->from_epoch;
}

void words_put_caveats(struct buf *out, const struct sample *sample)
{
    if (sample->from_epoch)
        buf_puts(out, sample->untimed ? FROM_THE_EPOCH " " : FROM_THE_EPOCH);
    if (!sample->untimed)
        return;
    units_put_counted(out, sample->untimed, "launch has", "launches have");
    buf_puts(out, " no duration: times and busy shares are of the others.");
}

void words_put_coverage_in_full(struct buf *out, const struct sample *sample)
{
    const struct coverage *coverage = &sample->coverage;
    if (!coverage->incomplete)
        buf_puts(out, "Every launch that kstatd has heard of in this window is counted. ");
    coverage_put_words(out, coverage);
    if (coverage->resolution != RESOLUTION_LAUNCH)
        buf_printf(out, "\n\nOf some launches only totals by the %s are left.",
                   resolution_name(coverage->resolution));
    buf_puts(out, "\n\n");
    words_put_caveats(out, sample);
}
