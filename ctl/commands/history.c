/* `history`: launch rate, busy share and a kernel's durations over time. */
#include "base/arith.h"
#include "base/array.h"
#include "ctl/history/chart.h"
#include "ctl/history/text.h"
#include "ctl/nearby.h"
#include "ctl/output/sentences.h"
#include "ctl/output/stream.h"

enum {
    WIDTH_MIN = 30,
    WIDTH_DEFAULT = 80, /* where there is no terminal, and for the step of JSON and CSV */
    WIDTH_MAX = 200,
};

static const struct column columns[] = {
    {"start_ns", NULL, UNIT_INSTANT, 0},
    {"span_ns", NULL, UNIT_DURATION, 0},
    {"launches", NULL, UNIT_COUNT, 0},
    {"launches_per_second", NULL, UNIT_COUNT, 0},
    {"busy_ns", NULL, UNIT_DURATION, 0},
    {"busy_share", NULL, UNIT_FRACTION, 0},
    {"holes", NULL, UNIT_TEXT, 0},

    /* From here on only with --kernel. */
    {"total_ns", NULL, UNIT_DURATION, 0},
    {"mean_ns", NULL, UNIT_DURATION, 0},
    {"min_ns", NULL, UNIT_DURATION, 0},
    {"max_ns", NULL, UNIT_DURATION, 0},
    {"p50_ns", NULL, UNIT_DURATION, 0},
    {"p95_ns", NULL, UNIT_DURATION, 0},
    {"p99_ns", NULL, UNIT_DURATION, 0},
};

#define PLAIN_COLUMNS 7

static json_t *holes_to_json(uint32_t holes)
{
    json_t *causes = json_array();
    for (uint32_t cause = 0; cause < HOLE_CAUSES; cause++)
        if (holes >> cause & 1)
            row_append(&causes, json_string(hole_cause_name(cause)));
    return causes;
}

static json_t *bucket_row(const struct series *series, size_t bucket)
{
    const struct series_point *point = &series->points[bucket];
    json_t *row = json_object();
    if (!point->stats_unknown)
        row_set_stats(&row, &point->stats);
    row_set_number(&row, "start_ns", series_start_ns(series, bucket));
    row_set_number(&row, "span_ns", series_span_ns(series, bucket));
    row_set_number(&row, "launches", point->launches);
    row_set_real(&row, "launches_per_second", point->rate);
    row_set_number(&row, "busy_ns", point->busy_ns);
    row_set_real(&row, "busy_share", point->busy_share);
    row_set(&row, "holes", holes_to_json(point->holes));
    return row;
}

static json_t *annex_of(const struct history *history)
{
    const struct series *series = &history->series;
    json_t *shifts = json_object();
    for (size_t i = 0; i < history->courses.count; i++) {
        const struct course *course = &history->courses.items[i];
        if (course->shifted)
            row_set(&shifts, course->figure->key,
                    json_pack("{s:I, s:f, s:f}", "start_ns",
                              (json_int_t)series_start_ns(series, course->shift.at), "before",
                              course->shift.before, "after", course->shift.after));
    }

    json_t *about = json_object();
    row_set_number(&about, "step_ns", series->count ? series->step_ns : UNKNOWN);
    row_set_number(&about, "gpus", (int64_t)series->gpus_used);
    row_set_number(&about, "kernels",
                   history->kernel_text ? (int64_t)history->kernels.kernels.count : UNKNOWN);
    return json_pack("{s:o, s:o}", "series", about, "shifts", shifts);
}

static int print_rows(const struct table_style *style, const struct history *history,
                      struct error *error)
{
    struct table_layout layout = {
        .columns = columns,
        .column_count = history->kernel_text ? ARRAY_LEN(columns) : PLAIN_COLUMNS,
        .noun = "buckets",
        .empty = NO_LAUNCHES,
    };
    struct table *table = NULL;
    size_t count = style->format == FORMAT_TABLE ? 0 : history->series.count;
    int rc = table_open(style, &layout, &table, error);
    for (size_t i = 0; rc == 0 && i < count; i++)
        rc = table_add(table, bucket_row(&history->series, i), error);
    if (rc == 0) {
        table_annex(table, annex_of(history));
        rc = table_finish(table, &history->coverage, error);
    }
    table_free(table);
    return rc;
}

static void say_notes(FILE *stream, const struct history *history)
{
    struct buf notes = {0};
    history_put_notes(&notes, history);
    sentences_say_lines(stream, buf_text(&notes));
    buf_free(&notes);
}

static int print(struct invocation *invocation, const struct history *history)
{
    const struct table_style *style = &invocation->options.output;
    bool empty = history->series.gpus_used == 0 ||
                 (history->kernel_text && history->kernels.kernels.count == 0);
    if (style->format == FORMAT_TABLE && !empty) {
        struct buf out = {0};
        history_put(&out, history);
        int rc = stream_write(style->stream, &out, &invocation->error);
        buf_free(&out);
        return rc;
    }

    int rc = print_rows(style, history, &invocation->error);
    if (rc == 0 && empty)
        nearby_say(invocation, &invocation->options.filter);
    else if (rc == 0)
        say_notes(style->notes, history);
    return rc;
}

static struct terminal terminal_for(const struct table_style *style)
{
    struct terminal terminal = terminal_of(style->stream);
    if (terminal.width == WIDTH_UNLIMITED || style->format != FORMAT_TABLE)
        terminal.width = WIDTH_DEFAULT;
    terminal.width = min_size(max_size(terminal.width, WIDTH_MIN), WIDTH_MAX);
    return terminal;
}

int command_history(struct invocation *invocation)
{
    const struct options *options = &invocation->options;
    struct history history = {
        .kernels = KERNEL_TOTALS_EMPTY,
        .kernel_text = options->filter.kernel,
        .asked_step_ns = options->step_ns,
        .terminal = terminal_for(&options->output),
    };
    struct series_request request = {
        .step_ns = options->step_ns,
        .buckets = history.terminal.width - CHART_MARGIN,
        .coarsen = options->output.format == FORMAT_TABLE && !options->output.full,
        .stats = history.kernel_text != NULL,
    };

    int rc = series_ask(invocation, &options->filter, &request, &history.series, &history.coverage);
    if (rc == 0 && history.kernel_text)
        rc = kernel_totals_add(&history.kernels, invocation);
    if (rc == 0)
        rc = question_explain(courses_follow(&history.courses, &history.series, request.stats),
                              &invocation->error);
    if (rc == 0)
        rc = print(invocation, &history);
    courses_free(&history.courses);
    kernel_totals_free(&history.kernels);
    series_free(&history.series);
    return rc;
}
