/* The "csv" format. */
#include "daemon/export/format.h"

static void put_cell(struct buf *out, const struct column *column, const struct row *row)
{
    if (column != columns)
        buf_putc(out, ',');
    struct value value = column->get(row);
    if (value.type == VALUE_UNKNOWN && column->csv_stem)
        buf_puts(out, ",,");
    value_put_csv(out, value);
}

static int csv_open(struct export *export, const struct export_options *options)
{
    (void)options;
    layout_add_columns(&export->layout, export->columns, put_cell);
    for (size_t i = 0; i < export->columns; i++) {
        const char *stem = columns[i].csv_stem;
        if (stem)
            buf_printf(&export->header, "%s_x,%s_y,%s_z", stem, stem, stem);
        else
            buf_puts(&export->header, columns[i].key);
        buf_puts(&export->header, i + 1 < export->columns ? "," : "\r\n");
    }
    return 0;
}

static int csv_put(struct export *export, const struct launch_view *view, struct buf *out)
{
    layout_put(&export->layout, view, out);
    buf_puts(out, "\r\n");
    return 0;
}

const struct export_format export_csv = {
    .name = "csv",
    .separator = "",
    .footer = "",
    .open = csv_open,
    .put = csv_put,
};
