#include "ctl/output/table.h"

#include <stdlib.h>
#include <unistd.h>

#include "ctl/output/coverage.h"
#include "ctl/output/exact.h"
#include "ctl/output/grid.h"
#include "ctl/output/kernel_name.h"
#include "ctl/output/stream.h"
#include "ctl/output/units.h"
#include "proto/query.h"

#define JSON_OPENING "{\"rows\": "

enum {
    DEFAULT_TEXT_ROWS = 20,
    FLUSH_BYTES = 64 * 1024,
};

struct table {
    const struct table_style *style;
    const struct table_layout *layout;
    json_t *held; /* the rows of a text table */
    json_t *annex;
    struct buf out;
    int64_t written;
    int64_t left_out;
    bool maybe_more; /* than were counted as left out */
    bool exported;
    bool flushed;
};

int64_t table_row_limit(const struct table_style *style)
{
    if (style->limit != LIMIT_DEFAULT)
        return style->limit;
    return style->format == FORMAT_TABLE ? DEFAULT_TEXT_ROWS : LIMIT_NONE;
}

int table_open(const struct table_style *style, const struct table_layout *layout,
               struct table **out, struct error *error)
{
    struct table *table = malloc(sizeof(*table));
    json_t *held = table ? json_array() : NULL;
    if (!held) {
        free(table);
        return error_set(error, -ENOMEM, "out of memory");
    }
    *table = (struct table){.style = style, .layout = layout, .held = held};
    if (style->format == FORMAT_JSON)
        buf_puts(&table->out, JSON_OPENING "[");
    else if (style->format == FORMAT_CSV)
        exact_put_csv_header(&table->out, layout);
    *out = table;
    return 0;
}

void table_free(struct table *table)
{
    if (!table)
        return;
    json_decref(table->held);
    json_decref(table->annex);
    buf_free(&table->out);
    free(table);
}

static int flush(struct table *table, struct error *error)
{
    FILE *stream = table->style->stream;
    if (table->style->format == FORMAT_CSV && table->out.len && isatty(fileno(stream))) {
        struct buf printable = {.failed = table->out.failed};
        terminal_put_lines(&printable, table->out.data, table->out.len);
        buf_free(&table->out);
        table->out = printable;
    }
    table->flushed = true;
    return stream_write(stream, &table->out, error);
}

bool table_has_written(const struct table *table)
{
    return table->flushed;
}

static void put_row(struct table *table, json_t *row)
{
    switch (table->style->format) {
    case FORMAT_TABLE:
        table->out.failed |= json_array_append(table->held, row) < 0;
        break;
    case FORMAT_JSON:
        buf_puts(&table->out, table->written ? ",\n  " : "\n  ");
        exact_put_json_row(&table->out, table->layout, row);
        break;
    case FORMAT_CSV:
        exact_put_csv_row(&table->out, table->layout, row);
        break;
    }
    table->written++;
}

int table_add(struct table *table, json_t *row, struct error *error)
{
    if (!row)
        return error_set(error, -ENOMEM, "out of memory");
    if (table->written < table_row_limit(table->style))
        put_row(table, row);
    else
        table->left_out++;
    json_decref(row);
    return table->out.len < FLUSH_BYTES && !table->out.failed ? 0 : flush(table, error);
}

int table_add_exported(struct table *table, const char *text, size_t len, struct error *error)
{
    bool is_json = table->style->format == FORMAT_JSON;
    if (!table->exported) {
        buf_clear(&table->out);
        buf_puts(&table->out, is_json ? JSON_OPENING : "");
        table->exported = true;
    }
    /* Only the last page of JSON ends its line, and the object goes on after it. */
    buf_put(&table->out, text, len - (is_json && len && text[len - 1] == '\n'));
    return flush(table, error);
}

void table_skip(struct table *table, int64_t rows)
{
    table->left_out += rows;
}

void table_skip_at_least(struct table *table, int64_t rows)
{
    table_skip(table, rows);
    table->maybe_more = true;
}

void table_annex(struct table *table, json_t *object)
{
    table->annex = object;
    table->out.failed |= !object;
}

static void put_note(struct table *table, const struct terminal *terminal, const char *colour,
                     struct buf *note)
{
    terminal_put_paragraph(&table->out, terminal, "", buf_text(note), colour);
    table->out.failed |= note->failed;
    buf_clear(note);
}

void table_put_left_out(struct buf *out, int64_t count, bool maybe_more, const char *noun)
{
    buf_puts(out, maybe_more ? "... and at least " : "... and ");
    units_put_count(out, count);
    buf_printf(out, " more (--limit all shows all %s)", noun);
}

static bool put_grid(struct table *table, const struct terminal *terminal)
{
    struct table_layout layout = *table->layout;
    struct column *columns = calloc(layout.column_count, sizeof(*columns));
    if (!columns) {
        table->out.failed = true;
        return false;
    }
    for (size_t i = 0; i < layout.column_count; i++) {
        columns[i] = layout.columns[i];
        if (!table->style->many_nodes || columns[i].heading)
            continue;
        if (strcmp(columns[i].key, "node") == 0)
            columns[i] = (struct column){"node", "NODE", UNIT_TEXT, 1};
        else if (strcmp(columns[i].key, "nodes") == 0)
            columns[i] = (struct column){"nodes", "NODES", UNIT_TEXT, 2};
    }
    layout.columns = columns;
    bool numbered = grid_put(&table->out, &layout, table->held, terminal, table->style->full);
    free(columns);
    return numbered;
}

static void finish_text(struct table *table, const struct coverage *coverage)
{
    const struct table_layout *layout = table->layout;
    struct terminal terminal = terminal_of(table->style->stream);
    struct buf note = {0};

    if (!table->written && layout->empty)
        terminal_put_wrapped(&table->out, layout->empty, 0, terminal.width);
    if (table->written && put_grid(table, &terminal)) {
        buf_puts(&note, KERNEL_LABELS_NOTE);
        put_note(table, &terminal, COLOUR_DIM, &note);
    }
    if (table->left_out > 0) {
        table_put_left_out(&note, table->left_out, table->maybe_more, layout->noun);
        put_note(table, &terminal, COLOUR_DIM, &note);
    }
    if (coverage) {
        coverage_put_words(&note, coverage);
        put_note(table, &terminal, COLOUR_YELLOW, &note);
    }
    buf_free(&note);
}

static void finish_json(struct table *table, const struct coverage *coverage)
{
    if (!table->exported)
        buf_puts(&table->out, table->written ? "\n]" : "]");
    if (coverage) {
        buf_puts(&table->out, ", \"coverage\": ");
        coverage_put_json(&table->out, coverage);
    }
    for (void *at = json_object_iter(table->annex); at;
         at = json_object_iter_next(table->annex, at)) {
        buf_printf(&table->out, ", \"%s\": ", json_object_iter_key(at));
        table->out.failed |= query_put_json(&table->out, json_object_iter_value(at)) < 0;
    }
    buf_puts(&table->out, "}\n");
}

int table_finish(struct table *table, const struct coverage *coverage, struct error *error)
{
    const struct table_style *style = table->style;
    if (style->format == FORMAT_TABLE)
        finish_text(table, coverage);
    else if (style->format == FORMAT_JSON)
        finish_json(table, coverage);

    int rc = flush(table, error);
    if (rc == 0 && style->format == FORMAT_CSV && coverage)
        coverage_warn(coverage, style->notes);
    return rc;
}

int table_print(const struct table_style *style, const struct table_layout *layout, json_t *rows,
                const struct coverage *coverage, struct error *error)
{
    return table_print_annexed(style, layout, rows, json_object(), coverage, error);
}

int table_print_annexed(const struct table_style *style, const struct table_layout *layout,
                        json_t *rows, json_t *annex, const struct coverage *coverage,
                        struct error *error)
{
    struct table *table = NULL;
    int rc = rows ? table_open(style, layout, &table, error)
                  : error_set(error, -ENOMEM, "out of memory");
    if (rc < 0) {
        json_decref(annex);
        return rc;
    }

    table_annex(table, annex);
    for (size_t i = 0; rc == 0 && i < json_array_size(rows); i++)
        rc = table_add(table, json_incref(json_array_get(rows, i)), error);
    if (rc == 0)
        rc = table_finish(table, coverage, error);
    table_free(table);
    return rc;
}
