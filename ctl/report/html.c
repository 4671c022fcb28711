#include "ctl/report/html.h"

#include "base/arith.h"
#include "base/text.h"
#include "ctl/output/kernel_name.h"
#include "ctl/output/row.h"
#include "ctl/output/units.h"

enum {
    CELL_KERNEL_WIDTH = 48,
};

static void put_escaped(struct buf *out, const char *text, size_t len)
{
    static const char special[] = "&<>\"'";
    static const char *const spellings[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"};
    struct buf printable = {0};
    text_put_printable(&printable, text, len);
    for (size_t i = 0; i < printable.len; i++) {
        const char *found = strchr(special, printable.data[i]);
        if (found)
            buf_puts(out, spellings[found - special]);
        else
            buf_putc(out, printable.data[i]);
    }
    out->failed |= printable.failed;
    buf_free(&printable);
}

void html_put_text(struct buf *out, const char *text)
{
    put_escaped(out, text, strlen(text));
}

void html_put_words(struct buf *out, struct buf *words)
{
    put_escaped(out, words->data, words->len);
    out->failed |= words->failed;
    buf_free(words);
}

void html_put_paragraphs(struct buf *out, const char *lines)
{
    while (*lines) {
        size_t len = strcspn(lines, "\n");
        buf_puts(out, "<p>");
        put_escaped(out, lines, len);
        buf_puts(out, "</p>\n");
        lines += len + strspn(lines + len, "\n");
    }
}

void html_put_note(struct buf *out, struct buf *words)
{
    bool any = words->len > 0;
    buf_puts(out, any ? "<p class=\"note\">" : "");
    html_put_words(out, words);
    buf_puts(out, any ? "</p>\n" : "");
}

void html_put_kernel(struct buf *out, const char *name, size_t width)
{
    struct buf words = {0};
    kernel_name_put_short(&words, name, width);
    buf_puts(out, "<code>");
    html_put_words(out, &words);
    buf_puts(out, "</code>");
}

static bool is_known(const json_t *value)
{
    return value && !json_is_null(value);
}

void html_put_value(struct buf *out, const json_t *value, enum unit unit)
{
    struct buf words = {0};
    if (!is_known(value)) {
        buf_puts(out, "<span class=\"unknown\" title=\"not known\">&ndash;</span>");
    } else if (unit == UNIT_KERNEL && json_is_string(value)) {
        html_put_kernel(out, json_string_value(value), CELL_KERNEL_WIDTH);
    } else {
        units_put_value(&words, value, unit);
        html_put_words(out, &words);
    }
}

bool html_has_values(const json_t *rows, const char *key)
{
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (is_known(json_object_get(json_array_get(rows, i), key)))
            return true;
    return false;
}

static void put_class(struct buf *out, const struct column *column)
{
    bool text = column->unit == UNIT_TEXT || column->unit == UNIT_KERNEL;
    if (text || column->expendable)
        buf_printf(out, " class=\"%s\"",
                   !column->expendable ? "text"
                   : text              ? "text minor"
                                       : "minor");
}

void html_put_heading(struct buf *out, const struct column *column)
{
    buf_printf(out, "<th scope=\"col\" data-key=\"%s\"", column->key);
    put_class(out, column);
    buf_printf(out, ">%s</th>", column->heading);
}

static double product_of(const json_t *sizes)
{
    double product = 1;
    for (size_t i = 0; i < json_array_size(sizes); i++)
        product *= json_number_value(json_array_get(sizes, i));
    return product;
}

/* The script sorts by `data-value`, since the text of a number is rounded and has a unit. */
void html_open_cell(struct buf *out, const struct column *column, const json_t *row)
{
    const json_t *value = json_object_get(row, column->key);
    buf_puts(out, "<td");
    put_class(out, column);
    if (json_is_number(value))
        buf_printf(out, " data-value=\"%.16g\"", json_number_value(value));
    else if (column->unit == UNIT_DIMS && is_known(value))
        buf_printf(out, " data-value=\"%.16g\"", product_of(value));
    buf_putc(out, '>');
    html_put_value(out, value, column->unit);
}

void html_put_cell(struct buf *out, const struct column *column, const json_t *row)
{
    html_open_cell(out, column, row);
    buf_puts(out, "</td>");
}

static bool is_shown(const struct column *column, const json_t *rows)
{
    return column->heading && (!column->expendable || html_has_values(rows, column->key));
}

void html_put_table(struct buf *out, const struct column *columns, size_t column_count,
                    const json_t *rows, size_t limit, const char *mark)
{
    buf_puts(out, "<div class=\"wide\"><table>\n<thead><tr>");
    for (size_t i = 0; i < column_count; i++)
        if (is_shown(&columns[i], rows))
            html_put_heading(out, &columns[i]);
    buf_puts(out, "</tr></thead>\n<tbody>\n");
    for (size_t row = 0; row < min_size(json_array_size(rows), limit); row++) {
        const json_t *values = json_array_get(rows, row);
        bool marked = mark && row_flag(values, mark);
        buf_puts(out, marked ? "<tr class=\"marked\">" : "<tr>");
        for (size_t i = 0; i < column_count; i++)
            if (is_shown(&columns[i], rows))
                html_put_cell(out, &columns[i], values);
        buf_puts(out, "</tr>\n");
    }
    buf_puts(out, "</tbody></table></div>\n");
}
