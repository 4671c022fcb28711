#include "ctl/output/exact.h"

#include "base/text.h"
#include "proto/query.h"

#define CSV_LINE_END "\r\n"

const char *exact_wide_integer(const json_t *value, enum unit unit)
{
    const char *text = unit == UNIT_ID || unit == UNIT_COUNT ? json_string_value(value) : NULL;
    return text && text[0] > '0' && text[strspn(text, "0123456789")] == '\0' ? text : NULL;
}

/* Numbers and booleans are spelled alike in both formats. Returns false for anything else. */
static bool put_bare(struct buf *out, const json_t *value, enum unit unit)
{
    const char *digits = exact_wide_integer(value, unit);
    if (digits)
        buf_puts(out, digits);
    else if (json_is_integer(value))
        buf_put_i64(out, json_integer_value(value));
    else if (json_is_real(value))
        buf_put_double(out, json_real_value(value));
    else if (json_is_boolean(value))
        buf_puts(out, json_is_true(value) ? "true" : "false");
    else
        return false;
    return true;
}

static void put_json_scalar(struct buf *out, const json_t *value, enum unit unit)
{
    if (put_bare(out, value, unit))
        return;
    if (json_is_string(value))
        text_put_json(out, json_string_value(value), json_string_length(value));
    else if (json_is_object(value))
        out->failed |= query_put_json(out, value) < 0;
    else
        buf_puts(out, "null");
}

static void put_json_value(struct buf *out, const json_t *value, enum unit unit)
{
    if (!json_is_array(value)) {
        put_json_scalar(out, value, unit);
        return;
    }
    buf_putc(out, '[');
    for (size_t i = 0; i < json_array_size(value); i++) {
        buf_puts(out, i ? ", " : "");
        put_json_scalar(out, json_array_get(value, i), unit);
    }
    buf_putc(out, ']');
}

void exact_put_json_row(struct buf *out, const struct table_layout *layout, const json_t *row)
{
    buf_putc(out, '{');
    for (size_t i = 0; i < layout->column_count; i++) {
        const struct column *column = &layout->columns[i];
        buf_puts(out, i ? ", " : "");
        text_put_json(out, column->key, strlen(column->key));
        buf_puts(out, ": ");
        put_json_value(out, json_object_get(row, column->key), column->unit);
    }
    buf_putc(out, '}');
}

void exact_put_csv_header(struct buf *out, const struct table_layout *layout)
{
    for (size_t i = 0; i < layout->column_count; i++) {
        const char *key = layout->columns[i].key;
        buf_puts(out, i ? "," : "");
        if (layout->columns[i].unit == UNIT_DIMS) {
            int stem = (int)(strlen(key) - strlen("dim"));
            buf_printf(out, "%.*sx,%.*sy,%.*sz", stem, key, stem, key, stem, key);
        } else {
            text_put_csv(out, key, strlen(key));
        }
    }
    buf_puts(out, CSV_LINE_END);
}

/* An object in a list stands there by its name. */
static void put_csv_list(struct buf *out, const json_t *list)
{
    struct buf joined = {0};
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        if (json_is_object(item))
            item = json_object_get(item, "name");
        buf_puts(&joined, i ? " " : "");
        if (!put_bare(&joined, item, UNIT_TEXT) && json_is_string(item))
            buf_puts(&joined, json_string_value(item));
    }
    text_put_csv(out, joined.data, joined.len);
    out->failed |= joined.failed;
    buf_free(&joined);
}

static void put_csv_value(struct buf *out, const json_t *value, enum unit unit)
{
    if (unit == UNIT_DIMS) {
        for (size_t i = 0; i < 3; i++) {
            buf_puts(out, i ? "," : "");
            put_bare(out, json_array_get(value, i), unit);
        }
    } else if (json_is_array(value)) {
        put_csv_list(out, value);
    } else if (!put_bare(out, value, unit) && json_is_string(value)) {
        text_put_csv(out, json_string_value(value), json_string_length(value));
    }
}

void exact_put_csv_row(struct buf *out, const struct table_layout *layout, const json_t *row)
{
    for (size_t i = 0; i < layout->column_count; i++) {
        const struct column *column = &layout->columns[i];
        buf_puts(out, i ? "," : "");
        put_csv_value(out, json_object_get(row, column->key), column->unit);
    }
    buf_puts(out, CSV_LINE_END);
}
