#include "ctl/sql/columns.h"

#include "base/arith.h"
#include "base/text.h"
#include "ctl/output/terminal.h"
#include "ctl/output/units.h"
#include "proto/query.h"

enum {
    HEADING_WIDTH_MAX = 32,
    TEXT_WIDTH_WANTED = 16,
    GAP = 2,
};

void sql_columns_free(struct sql_columns *columns)
{
    json_decref(columns->names);
    dict_free(&columns->keys);
    dict_free(&columns->headings);
}

/* A copy of the text, with a number after it if the dictionary has it. NULL when out of memory. */
static const char *keep_unique(struct dict *texts, struct buf *text)
{
    size_t len = text->len;
    for (int number = 2; dict_find(texts, buf_text(text), text->len) && !text->failed; number++) {
        text->len = len;
        buf_printf(text, ":%d", number);
    }
    return text->failed ? NULL : dict_intern(texts, text->data, text->len);
}

static int add_column(struct sql_columns *columns, const char *name, bool full)
{
    struct column *column = &columns->columns[columns->layout.column_count++];
    struct buf text = {0};
    struct buf heading = {0};

    buf_puts(&text, name);
    column->key = keep_unique(&columns->keys, &text);
    buf_clear(&text);
    text_put_printable(&text, name, strlen(name));
    terminal_put_start(&heading, buf_text(&text), full ? WIDTH_UNLIMITED : HEADING_WIDTH_MAX);
    column->heading = text.failed ? NULL : keep_unique(&columns->headings, &heading);

    /* In JSON and CSV, any other unit would make a number of a text of digits. */
    column->unit = columns->for_people ? UNIT_ID : UNIT_TEXT;
    buf_free(&text);
    buf_free(&heading);
    return column->key && column->heading ? 0 : -ENOMEM;
}

int sql_columns_adopt(struct sql_columns *columns, json_t *names, const struct table_style *style)
{
    if (json_array_size(names) == 0 || json_array_size(names) > SQL_COLUMNS_MAX)
        return -EBADMSG;

    *columns = (struct sql_columns){
        .layout = {.columns = columns->columns, .noun = "rows", .empty = "No rows."},
        .names = json_incref(names),
        .keys = DICT_OF(char),
        .headings = DICT_OF(char),
        .for_people = style->format == FORMAT_TABLE,
        .with_node = style->many_nodes,
    };
    int rc = columns->with_node ? add_column(columns, "node", style->full) : 0;
    for (size_t i = 0; rc == 0 && i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        rc = name ? add_column(columns, name, style->full) : -EBADMSG;
    }
    return rc;
}

static void note_value(struct sql_columns *columns, size_t index, const json_t *value)
{
    struct column *column = &columns->columns[index];
    if (json_is_string(value)) {
        bool is_kernel =
            strcmp(column->key, "kernel_name") == 0 || strcmp(column->key, "name") == 0;
        column->unit = is_kernel ? UNIT_KERNEL : UNIT_TEXT;
    }

    struct buf text = {0};
    units_put_value(&text, value, column->unit);
    size_t width = column->unit == UNIT_ID ? text.len : min_size(text.len, TEXT_WIDTH_WANTED);
    columns->widths[index] = max_size(columns->widths[index], width);
    buf_free(&text);
}

int sql_columns_make_row(struct sql_columns *columns, const json_t *values, const char *node,
                         json_t **row)
{
    if (json_array_size(values) + columns->with_node != columns->layout.column_count)
        return -EBADMSG;
    *row = json_object();
    for (size_t i = 0; i < columns->layout.column_count; i++) {
        json_t *value = i < columns->with_node
                            ? query_string(node)
                            : json_incref(json_array_get(values, i - columns->with_node));
        if (columns->for_people)
            note_value(columns, i, value);
        row_set(row, columns->columns[i].key, value);
    }
    return 0;
}

void sql_columns_fit(struct sql_columns *columns, const struct table_style *style)
{
    size_t total = 0;
    for (size_t i = 0; i < columns->layout.column_count; i++)
        total += max_size(columns->widths[i], strlen(columns->columns[i].heading)) + (i ? GAP : 0);
    columns->layout.vertical = !style->full && total > terminal_of(style->stream).width;
}
