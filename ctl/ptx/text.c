#include "ctl/ptx/text.h"

#include "base/arith.h"
#include "base/array.h"
#include "base/units.h"
#include "ctl/output/grid.h"
#include "ctl/output/kernel_name.h"
#include "ctl/output/stream.h"
#include "ctl/ptx/card.h"
#include "ctl/ptx/rows.h"

enum {
    WHOLE_CARDS = 5,
};

static const struct column columns[] = {
    {"critical", "CRIT", UNIT_COUNT, 0},
    {"warning", "WARN", UNIT_COUNT, 0},
    {"info", "INFO", UNIT_COUNT, 0},
    {"instructions", "INSTR", UNIT_COUNT, 1},
    {"live_registers_estimate", "~LIVE", UNIT_COUNT, 4},
    {"physical_registers", "REGS", UNIT_COUNT, 1},
    {"spill_store_bytes", "SPILLED", UNIT_BYTES, 3},
    {"shared_bytes", "SMEM", UNIT_BYTES, 2},
    {"occupancy", "OCC", UNIT_FRACTION, 1},
    {"target", "TARGET", UNIT_TEXT, 2},
    {"file", "FILE", UNIT_TEXT, 5},
    {"demangled_name", "FUNCTION", UNIT_KERNEL, 0},
};

static const struct table_layout layout = {columns, ARRAY_LEN(columns), "functions", NULL, false};

/* A column that would say the same in every row, or nothing but zeros, is left without values. */
static json_t *overview_rows(const struct ptx_results *results, size_t shown)
{
    bool one_file = true;
    bool one_target = true;
    bool spills = false;
    for (size_t i = 0; i < results->count; i++) {
        one_file &= results->items[i].file == results->items[0].file;
        one_target &= results->items[i].target == results->items[0].target;
        spills |= i < shown && results->items[i].assembly.spill_store_bytes > 0;
    }

    json_t *rows = json_array();
    for (size_t i = 0; i < shown; i++) {
        json_t *row = ptx_row(&results->items[i], FORMAT_CSV);
        row_set_text(&row, "raw_name", results->items[i].name);
        if (one_file)
            json_object_del(row, "file");
        if (one_target)
            json_object_del(row, "target");
        if (!spills)
            json_object_del(row, "spill_store_bytes");
        row_append(&rows, row);
    }
    return rows;
}

static void put_overview(struct buf *out, const struct table_style *style,
                         const struct ptx_results *results, size_t shown)
{
    struct terminal terminal = terminal_of(style->stream);
    json_t *rows = overview_rows(results, shown);
    out->failed |= !rows;
    if (grid_put(out, &layout, rows, &terminal, style->full))
        terminal_put_paragraph(out, &terminal, "", KERNEL_LABELS_NOTE, COLOUR_DIM);
    json_decref(rows);

    if (shown < results->count) {
        terminal_put_colour(out, &terminal, COLOUR_DIM);
        table_put_left_out(out, (int64_t)(results->count - shown), false, layout.noun);
        buf_putc(out, '\n');
        terminal_put_colour(out, &terminal, "");
    }
    buf_putc(out, '\n');
}

static bool lacks_ptxas(const struct ptx_results *results)
{
    bool has_kernels = false;
    for (size_t i = 0; i < results->count; i++) {
        if (results->items[i].assembly.registers != PTX_NONE)
            return false;
        has_kernels |= results->items[i].entry;
    }
    return has_kernels && !results->request->no_ptxas;
}

static void put_totals(struct buf *out, const struct terminal *terminal,
                       const struct ptx_results *results, int64_t failures)
{
    int64_t unchecked = 0;
    for (size_t i = 0; i < results->count; i++)
        unchecked += memchr(results->items[i].report.gave_up, true, PTX_CATEGORIES) != NULL;

    struct buf line = {0};
    units_put_counted(&line, (int64_t)results->count, "function", "functions");
    buf_puts(&line, ": ");
    units_put_count(&line, results->severities[PTX_CRITICAL]);
    buf_puts(&line, " critical, ");
    units_put_counted(&line, results->severities[PTX_WARNING], "warning", "warnings");
    buf_puts(&line, ", ");
    units_put_count(&line, results->severities[PTX_INFO]);
    buf_puts(&line, " info");
    if (unchecked) {
        buf_puts(&line, "; ");
        units_put_count(&line, unchecked);
        buf_puts(&line, " too intricate for some check");
    }
    if (failures) {
        buf_puts(&line, "; ");
        units_put_counted(&line, failures, "input", "inputs");
        buf_puts(&line, " could not be read");
    }
    terminal_put_paragraph(out, terminal, "", buf_text(&line), COLOUR_BOLD);
    out->failed |= line.failed;
    buf_free(&line);
}

int ptx_text_print(const struct table_style *style, const struct ptx_results *results,
                   int64_t failures, struct error *error)
{
    struct terminal terminal = terminal_for_prose(style->stream);
    size_t shown = (size_t)min_i64((int64_t)results->count, table_row_limit(style));
    struct buf out = {0};
    int rc = 0;

    if (results->count == 0 && failures)
        return 0;
    if (results->count > 1)
        put_overview(&out, style, results, shown);
    for (size_t i = 0; rc == 0 && i < shown; i++) {
        const struct ptx_result *result = &results->items[i];
        struct card_style card = {
            .terminal = terminal,
            .measures = style->full || i < WHOLE_CARDS,
            .full = style->full,
            .dynamic_shared_bytes = results->request->analysis.dynamic_shared_bytes,
        };
        if (card.measures || result->remark_count)
            card_put(&out, result, &card);
        rc = stream_write(style->stream, &out, error);
    }
    if (!style->full && shown > WHOLE_CARDS)
        terminal_put_paragraph(&out, &terminal, "",
                               "--kernel TEXT or --full shows the measures of the others.",
                               COLOUR_DIM);
    if (lacks_ptxas(results))
        terminal_put_paragraph(
            &out, &terminal, "",
            "Physical registers, spills and occupancy need a ptxas on the PATH that takes "
            "this PTX.",
            COLOUR_DIM);
    put_totals(&out, &terminal, results, failures);
    if (rc == 0)
        rc = stream_write(style->stream, &out, error);
    buf_free(&out);
    return rc;
}
