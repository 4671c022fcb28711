#include "ctl/ptx/rows.h"

#include "base/array.h"
#include "ctl/occupancy/rows.h"

/* NOLINTNEXTLINE(misc-redundant-expression): that they are the same is the point */
_Static_assert(PTX_NONE == UNKNOWN, "a figure that is not known becomes null");

enum {
    KEY_SIZE = 32,
};

static const char *const leading_keys[] = {
    "file",           "name",         "entry",        "demangled_name",
    "line",           "target",       "arch",         "critical",
    "warning",        "info",         "shared_bytes", "uses_dynamic_shared",
    "branch_density", "instructions",
};

/* The instruction classes and the kinds of register stand between the two. */
static const char *const trailing_keys[] = {
    "virtual_registers",  "live_registers_estimate",
    "physical_registers", "stack_bytes",
    "spill_store_bytes",  "spill_load_bytes",
    "occupancy",          "blocks_per_sm",
    "warps_per_sm",       "limiters",
    "block_threads",      "block_from",
    "unchecked",          "findings",
};

static const char *const block_origins[] = {
    [PTX_BLOCK_REQUIRED] = "reqntid",
    [PTX_BLOCK_GIVEN] = "option",
    [PTX_BLOCK_LARGEST] = "maxntid",
    [PTX_BLOCK_BEST] = "best",
};

static const char *register_key(enum ptx_register_kind kind, char key[KEY_SIZE])
{
    (void)snprintf(key, KEY_SIZE, "virtual_%s", ptx_register_kind_name(kind));
    return key;
}

static json_t *finding_of(const struct ptx_remark *remark, enum table_format format)
{
    const char *severity = ptx_severity_name(remark->severity);
    const char *category = ptx_category_name(remark->category);
    if (format == FORMAT_CSV)
        return json_sprintf("%s:%s:%d", severity, category, remark->line);

    json_t *finding = json_pack("{s:s, s:s, s:i}", "severity", severity, "category", category,
                                "line", remark->line);
    row_set_text(&finding, "message", remark->message);
    row_set_text(&finding, "source_file", remark->source_file);
    row_set_number(&finding, "source_line", remark->source_line ? remark->source_line : PTX_NONE);
    return finding;
}

static void set_findings(json_t **row, const struct ptx_result *result, enum table_format format)
{
    json_t *findings = json_array();
    json_t *unchecked = json_array();
    for (size_t i = 0; i < result->remark_count; i++)
        row_append(&findings, finding_of(&result->remarks[i], format));
    for (enum ptx_category category = 0; category < PTX_CATEGORIES; category++)
        if (result->report.gave_up[category])
            row_append(&unchecked, json_string(ptx_category_name(category)));
    row_set(row, "findings", findings);
    row_set(row, "unchecked", unchecked);
    for (enum ptx_severity severity = 0; severity < PTX_SEVERITIES; severity++)
        row_set_number(row, ptx_severity_name(severity), result->report.severities[severity]);
}

static void set_measures(json_t **row, const struct ptx_report *report)
{
    char key[KEY_SIZE];
    row_set_number(row, "instructions", report->mix.total);
    for (enum ptx_class kind = 0; kind < PTX_CLASSES; kind++)
        row_set_number(row, ptx_class_name(kind), report->mix.counts[kind]);
    row_set_number(row, "barriers", report->barriers);
    row_set_number(row, "branches", report->branches);
    row_set_real(row, "branch_density", report->branch_density);
    row_set_number(row, "shared_bytes", report->shared_bytes);
    row_set(row, "uses_dynamic_shared", json_boolean(report->dynamic_shared));

    for (enum ptx_register_kind kind = 0; kind < PTX_REGISTER_KINDS; kind++)
        row_set_number(row, register_key(kind, key), report->registers.counts[kind]);
    row_set_number(row, "virtual_registers", report->registers.total);
    row_set_number(row, "live_registers_estimate", report->registers.peak);
}

static void set_assembly(json_t **row, const struct ptx_result *result)
{
    row_set_number(row, "physical_registers", result->assembly.registers);
    row_set_number(row, "stack_bytes", result->assembly.stack_bytes);
    row_set_number(row, "spill_store_bytes", result->assembly.spill_store_bytes);
    row_set_number(row, "spill_load_bytes", result->assembly.spill_load_bytes);
    if (!result->demand.threads)
        return;

    row_set_occupancy(row, &result->occupancy);
    row_set_number(row, "block_threads", result->demand.threads);
    row_set_text(row, "block_from", block_origins[result->block_origin]);
}

json_t *ptx_row(const struct ptx_result *result, enum table_format format)
{
    json_t *row = json_object();
    row_set_text(&row, "file", result->file);
    row_set_text(&row, "name", result->name);
    row_set(&row, "entry", json_boolean(result->entry));
    row_set_text(&row, "demangled_name", result->demangled_name);
    row_set_number(&row, "line", result->line);
    row_set_text(&row, "target", result->target);
    row_set_text(&row, "arch", result->arch->name);
    set_measures(&row, &result->report);
    set_assembly(&row, result);
    set_findings(&row, result, format);
    return row;
}

static json_t *summary_of(const struct ptx_results *results, json_t *errors)
{
    json_t *totals = json_object();
    row_set_number(&totals, "functions", (int64_t)results->count);
    for (int severity = PTX_CRITICAL; severity >= PTX_INFO; severity--)
        row_set_number(&totals, ptx_severity_name((enum ptx_severity)severity),
                       results->severities[severity]);
    return json_pack("{s:o, s:O}", "totals", totals, "errors", errors);
}

int ptx_rows_print(const struct table_style *style, const struct ptx_results *results,
                   json_t *errors, struct error *error)
{
    char keys[PTX_REGISTER_KINDS][KEY_SIZE];
    struct column columns[ARRAY_LEN(leading_keys) + PTX_CLASSES + PTX_REGISTER_KINDS +
                          ARRAY_LEN(trailing_keys)] = {0};
    struct column *column = columns;
    for (size_t i = 0; i < ARRAY_LEN(leading_keys); i++)
        column++->key = leading_keys[i];
    for (enum ptx_class kind = 0; kind < PTX_CLASSES; kind++)
        column++->key = ptx_class_name(kind);
    for (enum ptx_register_kind kind = 0; kind < PTX_REGISTER_KINDS; kind++)
        column++->key = register_key(kind, keys[kind]);
    for (size_t i = 0; i < ARRAY_LEN(trailing_keys); i++)
        column++->key = trailing_keys[i];

    struct table_layout layout = {columns, ARRAY_LEN(columns), "functions", NULL, false};
    struct table *table = NULL;
    int rc = table_open(style, &layout, &table, error);
    for (size_t i = 0; rc == 0 && i < results->count && (int64_t)i < table_row_limit(style); i++)
        rc = table_add(table, ptx_row(&results->items[i], style->format), error);
    if (rc == 0) {
        table_annex(table, summary_of(results, errors));
        rc = table_finish(table, NULL, error);
    }
    table_free(table);
    return rc;
}
