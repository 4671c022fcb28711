#include "ctl/report/data.h"

#include "base/array.h"
#include "ctl/extent.h"

enum {
    NESTED_COLUMNS = 2,
};

static const struct column columns[] = {
    {"name", NULL, UNIT_KERNEL, 0},
    {"raw_name", NULL, UNIT_TEXT, 0},
    {"launches", NULL, UNIT_COUNT, 0},
    {"total_ns", NULL, UNIT_DURATION, 0},
    {"share", NULL, UNIT_FRACTION, 0},
    {"mean_ns", NULL, UNIT_DURATION, 0},
    {"min_ns", NULL, UNIT_DURATION, 0},
    {"max_ns", NULL, UNIT_DURATION, 0},
    {"p50_ns", NULL, UNIT_DURATION, 0},
    {"p95_ns", NULL, UNIT_DURATION, 0},
    {"p99_ns", NULL, UNIT_DURATION, 0},
    {"theoretical_occupancy", NULL, UNIT_FRACTION, 0},
    {"achieved_occupancy", NULL, UNIT_FRACTION, 0},
    {"shape_count", NULL, UNIT_COUNT, 0},

    /* The nested ones, which CSV has no place for. */
    {"histogram", NULL, UNIT_TEXT, 0},
    {"shapes", NULL, UNIT_TEXT, 0},
};

static json_t *ranks_of(const struct stragglers *ranks)
{
    json_t *object = json_object();
    row_set_text(&object, "verdict", ranks->verdict);
    row_set(&object, "matched", json_boolean(ranks->matched));
    row_set(&object, "rows", json_incref(ranks->rows));
    return object;
}

static json_t *advice_of(const struct report *report)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < report->advice.count; i++)
        row_append(&rows, findings_row(&report->advice.items[i], &report->workload.workload));
    return rows;
}

static json_t *about_of(const struct report *report)
{
    json_t *object = json_object();
    row_set_number(&object, "made_ns", report->options->now_ns);
    row_set(&object, "filter", filter_to_json(&report->pinned));
    row_set(&object, "launches_changed", json_integer(report->launches_changed));
    return object;
}

static json_t *sections_of(const struct report *report)
{
    json_t *object = json_object();
    row_set(&object, "about", about_of(report));
    row_set(&object, "summary", json_incref(report->summary));
    row_set(&object, "timeline", json_incref(report->timeline));
    row_set(&object, "ranks", ranks_of(&report->ranks));
    row_set(&object, "advice", advice_of(report));
    row_set(&object, "notes", extent_notes(report->from_epoch));
    return object;
}

int data_print(const struct report *report, struct error *error)
{
    const struct table_style *style = &report->options->output;
    bool nested = style->format == FORMAT_JSON;
    struct table_layout layout = {
        .columns = columns,
        .column_count = ARRAY_LEN(columns) - (nested ? 0 : NESTED_COLUMNS),
        .noun = "kernels",
    };

    struct table *table = NULL;
    int rc = table_open(style, &layout, &table, error);
    if (rc == 0 && nested)
        table_annex(table, sections_of(report));
    for (size_t i = 0; rc == 0 && i < report->kernels.count && (int64_t)i < table_row_limit(style);
         i++)
        rc = table_add(table, kernel_rows_at(&report->kernels, i), error);
    if (rc == 0)
        rc = table_finish(table, &report->coverage, error);
    table_free(table);
    return rc;
}
