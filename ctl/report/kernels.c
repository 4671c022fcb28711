/* The page's table of kernels. A row opens to show whole names, its histogram and its shapes. */
#include "base/arith.h"
#include "base/array.h"
#include "base/text.h"
#include "ctl/output/kernel_name.h"
#include "ctl/output/units.h"
#include "ctl/report/chart.h"
#include "ctl/report/html.h"
#include "ctl/report/sections.h"

enum {
    KERNELS_LISTED = 200,
    TABLE_BYTES = 2 * 1024 * 1024, /* names reach 64 KiB, so a count alone is no bound */
    NAME_WIDTH = 52,
    HISTOGRAM_HEIGHT = 80,
    HISTOGRAM_TICKS = 6,
};

static const struct column name_column = {"name", "Kernel", UNIT_KERNEL, 0};

/* The small histogram stands after this one, between the two ends of its axis. */
#define BEFORE_HISTOGRAM "min_ns"

static const struct column columns[] = {
    {"launches", "Launches", UNIT_COUNT, 1},
    {"total_ns", "Total", UNIT_DURATION, 0},
    {"share", "Share", UNIT_FRACTION, 0},
    {"mean_ns", "Mean", UNIT_DURATION, 1},
    {"p99_ns", "p99", UNIT_DURATION, 1},
    {BEFORE_HISTOGRAM, "Min", UNIT_DURATION, 1},
    {"max_ns", "Max", UNIT_DURATION, 1},
    {"theoretical_occupancy", "Occupancy", UNIT_FRACTION, 1},
    {"achieved_occupancy", "Achieved", UNIT_FRACTION, 1}, /* last: it is there only if measured */
};

static const struct column figures[] = {
    {"launches", "Launches", UNIT_COUNT, 0},
    {"mean_ns", "Mean", UNIT_DURATION, 0},
    {"min_ns", "Min", UNIT_DURATION, 0},
    {"p50_ns", "p50", UNIT_DURATION, 0},
    {"p95_ns", "p95", UNIT_DURATION, 0},
    {"p99_ns", "p99", UNIT_DURATION, 0},
    {"max_ns", "Max", UNIT_DURATION, 0},
    {"theoretical_occupancy", "Theoretical occupancy", UNIT_FRACTION, 0},
    {"achieved_occupancy", "Achieved occupancy", UNIT_FRACTION, 0},
};

static const struct column shape_columns[] = {
    {"grid_dim", "Grid", UNIT_DIMS, 0},
    {"block_dim", "Block", UNIT_DIMS, 0},
    {"cluster_dim", "Cluster", UNIT_DIMS, 1},
    {"register_count", "Registers", UNIT_ID, 0},
    {"shared_memory_bytes", "Shared", UNIT_BYTES, 0},
    {"local_memory_bytes", "Local", UNIT_BYTES, 1},
    {"launches", "Launches", UNIT_COUNT, 0},
    {"total_ns", "Total", UNIT_DURATION, 0},
    {"mean_ns", "Mean", UNIT_DURATION, 0},
    {"theoretical_occupancy", "Occupancy", UNIT_FRACTION, 0},
    {"achieved_occupancy", "Achieved", UNIT_FRACTION, 1},
    {"occupancy_limiters", "Limited by", UNIT_TEXT, 1},
    {"gpu_arch", "Arch", UNIT_TEXT, 1},
};

static void put_edge(struct buf *words, const json_t *histogram, size_t index)
{
    units_put_value(words, json_array_get(json_object_get(histogram, "edges_ns"), index),
                    UNIT_DURATION);
}

static void put_histogram(struct buf *out, const json_t *histogram)
{
    const json_t *counts = json_object_get(histogram, "launches");
    size_t bars = json_array_size(counts);
    if (bars < 2)
        return;
    struct chart chart = chart_open(out, "Launches by duration, on a logarithmic scale",
                                    HISTOGRAM_HEIGHT, chart_largest(counts, NULL), UNIT_COUNT);
    struct buf words = {0};
    for (size_t i = 0; i < bars; i++) {
        int64_t launches = json_integer_value(json_array_get(counts, i));
        if (launches == 0)
            continue;
        put_edge(&words, histogram, i);
        buf_puts(&words, " to ");
        put_edge(&words, histogram, i + 1);
        buf_puts(&words, ": ");
        units_put_count(&words, launches);
        chart_put_bar(&chart, (double)i / (double)bars, (double)(i + 1) / (double)bars,
                      (double)launches, "bar", &words);
    }
    size_t ticks = min_size(bars, HISTOGRAM_TICKS);
    for (size_t tick = 0; tick <= ticks; tick++) {
        size_t edge = tick * bars / ticks;
        put_edge(&words, histogram, edge);
        chart_put_tick(&chart, (double)edge / (double)bars, &words);
    }
    chart_close(&chart);
}

static void put_shapes(struct buf *out, const json_t *row)
{
    const json_t *shapes = json_object_get(row, "shapes");
    size_t shown = json_array_size(shapes);
    html_put_table(out, shape_columns, ARRAY_LEN(shape_columns), shapes, shown, NULL);

    struct buf words = {0};
    if (row_number(row, "shape_count") > (int64_t)shown) {
        buf_printf(&words, "The %zu with the most time, of ", shown);
        units_put_count(&words, row_number(row, "shape_count"));
        buf_puts(&words, " shapes. 'kstatctl kernels --by shape' lists all. ");
    }
    bool folded = false;
    for (size_t i = 0; i < shown; i++)
        folded |= json_is_true(json_object_get(json_array_get(shapes, i), "folded"));
    if (folded)
        buf_puts(&words, "There were too many shapes to keep apart, so a row stands for several.");
    html_put_note(out, &words);
}

static void put_whole_name(struct buf *out, const char *name)
{
    buf_puts(out, "<p class=\"whole\"><code>");
    html_put_text(out, name);
    buf_puts(out, "</code></p>\n");
}

static void put_particulars(struct buf *out, const json_t *row)
{
    buf_puts(out, "<div class=\"particulars\">");
    put_whole_name(out, row_text(row, "name"));
    if (strcmp(row_text(row, "name"), row_text(row, "raw_name")) != 0)
        put_whole_name(out, row_text(row, "raw_name"));
    buf_puts(out, "<dl>");
    for (size_t i = 0; i < ARRAY_LEN(figures); i++) {
        buf_printf(out, "<div><dt>%s</dt><dd>", figures[i].heading);
        html_put_value(out, json_object_get(row, figures[i].key), figures[i].unit);
        buf_puts(out, "</dd></div>");
    }
    buf_puts(out, "</dl>\n");
    put_histogram(out, json_object_get(row, "histogram"));
    put_shapes(out, row);
    buf_puts(out, "</div>");
}

static void put_name_cell(struct buf *out, const json_t *row, struct kernel_labels *labels,
                          bool open)
{
    struct buf printable = {0};
    struct buf label = {0};
    text_put_printable(&printable, row_text(row, "name"), strlen(row_text(row, "name")));
    kernel_labels_put(labels, &label, row_text(row, "raw_name"), buf_text(&printable), NAME_WIDTH);
    out->failed |= printable.failed;
    buf_free(&printable);

    buf_printf(out, "<td class=\"text\"><details%s><summary><code>", open ? " open" : "");
    html_put_words(out, &label);
    buf_puts(out, "</code></summary>\n");
    put_particulars(out, row);
    buf_puts(out, "</details></td>\n");
}

static void put_cells(struct buf *out, const json_t *row, size_t column_count)
{
    for (size_t i = 0; i < column_count; i++) {
        html_open_cell(out, &columns[i], row);
        if (columns[i].unit == UNIT_FRACTION)
            chart_put_meter(out, json_object_get(row, columns[i].key));
        buf_puts(out, "</td>");
        if (strcmp(columns[i].key, BEFORE_HISTOGRAM) != 0)
            continue;

        const json_t *counts = json_object_get(json_object_get(row, "histogram"), "launches");
        buf_puts(out, "<td class=\"minor spread\">");
        if (counts)
            chart_put_small(out, counts, KERNEL_ROW_BARS, chart_largest(counts, NULL));
        buf_puts(out, "</td>");
    }
}

static void put_head(struct buf *out, size_t column_count)
{
    buf_puts(out, "<thead><tr>");
    html_put_heading(out, &name_column);
    for (size_t i = 0; i < column_count; i++) {
        html_put_heading(out, &columns[i]);
        if (strcmp(columns[i].key, BEFORE_HISTOGRAM) == 0)
            buf_puts(out, "<th scope=\"col\" class=\"minor spread\">Durations</th>");
    }
    buf_puts(out, "</tr></thead>\n");
}

static void put_left_out(struct buf *out, const struct kernel_rows *kernels, size_t shown)
{
    struct buf words = {0};
    int64_t all_ns = stats_total_ns(&kernels->totals.all);
    int64_t left_ns = 0;
    for (size_t i = shown; i < kernels->count; i++)
        left_ns = add_saturated(left_ns, kernels->ranked[i].total->stats.total_ns);

    buf_puts(&words, "Left out: the last ");
    units_put_count(&words, (int64_t)(kernels->count - shown));
    buf_puts(&words, " of ");
    units_put_counted(&words, (int64_t)kernels->count, "kernel", "kernels");
    if (all_ns > 0) {
        buf_puts(&words, ", with ");
        units_put_fraction(&words, (double)left_ns / (double)all_ns);
        buf_puts(&words, " of kernel time");
    }
    buf_puts(&words, " (--limit shows more).");
    html_put_note(out, &words);
}

static void put_notes(struct buf *out, bool numbered, bool achieved)
{
    struct buf words = {0};
    buf_puts(&words, "Open a kernel for its whole name, its histogram and its shapes. Percentiles "
                     "are within 1%. Occupancy is theoretical; ");
    buf_puts(&words, achieved ? "achieved occupancy is what a producer measured."
                              : "no producer measured what was achieved.");
    if (numbered)
        buf_puts(&words, " #N marks different kernels that look alike.");
    html_put_note(out, &words);
}

void section_put_kernels(struct buf *out, const struct report *report)
{
    const struct kernel_rows *kernels = &report->kernels;
    const struct table_style *style = &report->options->output;
    bool achieved = kernels->totals.all.achieved_launches > 0;
    size_t column_count = ARRAY_LEN(columns) - !achieved;
    size_t most = min_size(kernels->count, section_limit(report, KERNELS_LISTED));
    size_t end = style->limit == LIMIT_DEFAULT ? out->len + TABLE_BYTES : SIZE_MAX;
    struct kernel_labels labels = {0};

    buf_puts(out, "<div class=\"wide\"><table id=\"kernel-table\">\n");
    put_head(out, column_count);
    buf_puts(out, "<tbody>\n");
    size_t shown = 0;
    for (; shown < most && out->len < end && !out->failed; shown++) {
        json_t *row = kernel_rows_at(kernels, shown);
        out->failed |= !row;
        buf_printf(out, "<tr id=\"kernel-%zu\">", shown + 1);
        put_name_cell(out, row, &labels, style->full);
        put_cells(out, row, column_count);
        buf_puts(out, "</tr>\n");
        json_decref(row);
    }
    buf_puts(out, "</tbody></table></div>\n");
    if (shown < kernels->count)
        put_left_out(out, kernels, shown);
    put_notes(out, labels.numbered, achieved);
    kernel_labels_free(&labels);
}
