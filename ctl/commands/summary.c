#include "base/array.h"
#include "ctl/kernel_totals.h"

static const struct column columns[] = {
    {"launches", "Launches", UNIT_COUNT, 0},
    {"kernels", "Kernels", UNIT_COUNT, 0},
    {"total_ns", "Total time", UNIT_DURATION, 0},
    {"busy_ns", "Busy time", UNIT_DURATION, 0},
    {"mean_ns", "Mean", UNIT_DURATION, 0},
    {"min_ns", "Shortest", UNIT_DURATION, 0},
    {"max_ns", "Longest", UNIT_DURATION, 0},
    {"p50_ns", NULL, UNIT_DURATION, 0},
    {"p95_ns", NULL, UNIT_DURATION, 0},
    {"p99_ns", NULL, UNIT_DURATION, 0},
    {"first_ns", "First start", UNIT_INSTANT, 0},
    {"end_ns", "Last end", UNIT_INSTANT, 0},
    {"theoretical_occupancy", "Theoretical occupancy", UNIT_FRACTION, 0},
    {"achieved_occupancy", "Achieved occupancy", UNIT_FRACTION, 0},
    {"hottest_kernel", "Hottest kernel", UNIT_KERNEL, 0},
};

static const struct table_layout layout = {columns, ARRAY_LEN(columns), "rows", NO_LAUNCHES, true};

static json_t *summary_row(const struct kernel_totals *totals)
{
    json_t *kernels = kernel_totals_rows(totals, "-total_ns");
    json_t *row = kernels ? json_object() : NULL;
    row_set_stats(&row, &totals->all);
    row_set_number(&row, "kernels", (int64_t)totals->kernels.count);
    row_set_number(&row, "busy_ns", totals->busy_ns);

    /* Where nothing was timed, no kernel is known to be the hottest. */
    if (totals->all.timed > 0)
        row_set_text(&row, "hottest_kernel", row_text(json_array_get(kernels, 0), "name"));
    json_decref(kernels);
    return row;
}

int command_summary(struct invocation *invocation)
{
    const struct table_style *style = &invocation->options.output;
    struct kernel_totals totals;
    int rc = kernel_totals_ask(&totals, invocation, TOTALS_WITH_BUSY);
    if (rc == 0) {
        /* Programs always get their row. People get a sentence in place of a page of blanks. */
        bool blank = totals.all.launches == 0 && style->format == FORMAT_TABLE;
        json_t *rows = blank ? json_array() : json_pack("[o]", summary_row(&totals));
        rc = table_print(style, &layout, rows, &totals.coverage, &invocation->error);
        json_decref(rows);
    }
    kernel_totals_free(&totals);
    return rc;
}
