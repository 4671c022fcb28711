/* The "json" format, and "rows": the same objects without the array around them. */
#include "daemon/export/format.h"

static void put_key(struct buf *out, const struct column *column)
{
    buf_puts(out, column == columns ? "{\"" : ",\"");
    buf_puts(out, column->key);
    buf_puts(out, "\":");
}

static void put_json_cell(struct buf *out, const struct column *column, const struct row *row)
{
    put_key(out, column);
    value_put_json(out, column->get(row));
}

static int json_open(struct export *export, const struct export_options *options)
{
    (void)options;
    layout_add_columns(&export->layout, export->columns, put_json_cell);
    buf_putc(&export->header, '[');
    return 0;
}

static int json_put(struct export *export, const struct launch_view *view, struct buf *out)
{
    buf_putc(out, '\n');
    layout_put(&export->layout, view, out);
    buf_putc(out, '}');
    return 0;
}

const struct export_format export_json = {
    .name = "json",
    .separator = ",",
    .footer = "\n]\n",
    .open = json_open,
    .put = json_put,
};

static void put_rows_cell(struct buf *out, const struct column *column, const struct row *row)
{
    put_key(out, column);
    value_put_json_int64(out, column->get(row));
}

static int rows_open(struct export *export, const struct export_options *options)
{
    (void)options;
    layout_add_columns(&export->layout, export->columns, put_rows_cell);
    return 0;
}

static int rows_put(struct export *export, const struct launch_view *view, struct buf *out)
{
    layout_put(&export->layout, view, out);
    buf_puts(out, "}\n");
    return 0;
}

const struct export_format export_rows = {
    .name = "rows",
    .separator = "",
    .footer = "",
    .open = rows_open,
    .put = rows_put,
};
