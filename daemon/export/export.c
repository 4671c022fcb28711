#include "daemon/export/export.h"

#include <stdlib.h>

#include "base/array.h"
#include "daemon/export/format.h"
#include "proto/part.h"

static const struct export_format *const formats[] = {
    &export_chrome,
    &export_csv,
    &export_json,
    &export_rows,
};

static const struct export_format *find_format(const char *name)
{
    for (size_t i = 0; name && i < ARRAY_LEN(formats); i++)
        if (strcmp(name, formats[i]->name) == 0)
            return formats[i];
    return NULL;
}

int export_open(const struct export_options *options, struct export **out)
{
    const struct export_format *format = find_format(options->format);
    if (!format)
        return -EINVAL;
    struct export *export = calloc(1, sizeof(*export));
    if (!export)
        return -ENOMEM;

    export->format = format;
    export->is_part = options->parts > 0;
    export->columns = column_count - !export->is_part;
    int status = format->open(export, options);
    if (status == 0)
        status = buf_status(&export->header);
    if (status < 0) {
        export_close(export);
        return status;
    }
    *out = export;
    return 0;
}

void export_close(struct export *export)
{
    if (!export)
        return;
    if (export->state)
        export->format->close(export->state);
    buf_free(&export->header);
    layout_free(&export->layout);
    free(export);
}

size_t export_bytes(const struct export *export)
{
    return layout_bytes(&export->layout);
}

json_t *export_frame(const struct export *export)
{
    const char *header = export->header.len ? export->header.data : "";
    size_t cut = export->coverage_at ? export->coverage_at : export->header.len;
    return json_pack("{s:s%, s:s%, s:s, s:s}", "opening", header, cut, "after_coverage",
                     header + cut, export->header.len - cut, "separator", export->format->separator,
                     "closing", export->format->footer);
}

int export_begin(struct export *export, struct buf *out)
{
    if (!export->is_part)
        buf_put(out, export->header.data, export->header.len);
    return buf_status(out);
}

int export_put(struct export *export, const struct launch_view *view, struct buf *out)
{
    size_t place = 0;
    if (export->is_part)
        place = part_record_begin(out, view->launch->start_ns);
    else if (export->launches)
        buf_puts(out, export->format->separator);
    int status = export->format->put(export, view, out);
    if (export->is_part)
        part_record_end(out, place);
    export->launches++;
    return status < 0 ? status : buf_status(out);
}

int export_end(struct export *export, struct buf *out)
{
    if (!export->is_part)
        buf_puts(out, export->format->footer);
    return buf_status(out);
}
