/* The "chrome" format.
 *
 * Holistic Trace Analysis takes the first "rank": with white space after it for the file's rank.
 * So all but that one place is written without white space. */
#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>

#include "base/arith.h"
#include "base/array.h"
#include "base/text.h"
#include "daemon/export/chrome_tracks.h"
#include "daemon/export/format.h"
#include "proto/query.h"

struct chrome {
    int64_t base_ns;
    struct timeline timeline;
};

/* Every argument has a comma after it, and chrome_put() takes the last one back. */
static void put_argument(struct buf *out, const char *key, struct value value)
{
    buf_putc(out, '"');
    buf_puts(out, key);
    buf_puts(out, "\":");
    value_put_json(out, value);
    buf_putc(out, ',');
}

static void put_column(struct buf *out, const struct column *column, const struct row *row)
{
    struct value value = column->get(row);
    if (value.type != VALUE_UNKNOWN && (value.type != VALUE_BOOL || value.flag))
        put_argument(out, column->chrome_key, value);
}

/* Also opens the arguments. */
static void put_names(struct buf *out, const struct column *column, const struct row *row)
{
    const struct kernel *kernel = row->kernel;
    (void)column;
    buf_puts(out, ",\"name\":");
    text_put_json(out, kernel->name, strlen(kernel->name));
    buf_puts(out, ",\"args\":{");
    if (strcmp(kernel->name, kernel->raw_name) != 0)
        put_argument(out, "raw name", (struct value){.type = VALUE_TEXT, .text = kernel->raw_name});
}

static void put_untimed(struct buf *out, const struct column *column, const struct row *row)
{
    (void)column;
    if (row->launch->duration_ns == UNKNOWN)
        buf_puts(out, "\"untimed\":true,");
}

static void put_stream(struct buf *out, const struct column *column, const struct row *row)
{
    (void)column;
    if (!(row->launch->flags & LAUNCH_STREAM_UNKNOWN))
        put_argument(out, "stream",
                     (struct value){.type = VALUE_INTEGER, .integer = row->launch->stream});
}

/* Holistic Trace Analysis takes an event with no stream above 0 for the host's. */
static void put_positive_stream(struct buf *out, const struct column *column, const struct row *row)
{
    if (row->launch->flags & LAUNCH_STREAM_UNKNOWN)
        buf_puts(out, "\"stream\":2147483646,\"recorded stream\":null,");
    else if (row->launch->stream == 0)
        buf_puts(out, "\"stream\":2147483647,\"recorded stream\":0,");
    else
        put_stream(out, column, row);
}

/* Arguments are grouped by scope, which makes the fewest runs. */
static void fill_layout(struct layout *layout, bool has_rank)
{
    static const enum scope scopes[] = {SCOPE_TRACK, SCOPE_SHAPE, SCOPE_SHAPE_ON_TRACK,
                                        SCOPE_LAUNCH};

    layout_add(layout, SCOPE_KERNEL, put_names, NULL);
    for (size_t scope = 0; scope < ARRAY_LEN(scopes); scope++)
        for (size_t i = 0; i < column_count; i++)
            if (columns[i].chrome_key && columns[i].scope == scopes[scope])
                layout_add(layout, scopes[scope], put_column, &columns[i]);
    layout_add(layout, SCOPE_LAUNCH, has_rank ? put_positive_stream : put_stream, NULL);
    layout_add(layout, SCOPE_LAUNCH, put_untimed, NULL);
}

static int put_compact(struct buf *out, const char *text)
{
    json_error_t error;
    json_t *object = json_loads(text, 0, &error);
    if (!object)
        return json_error_code(&error) == json_error_out_of_memory ? -ENOMEM : -EINVAL;
    int status = query_put_json(out, object);
    json_decref(object);
    return status;
}

static int chrome_open(struct export *export, const struct export_options *options)
{
    struct chrome *chrome = calloc(1, sizeof(*chrome));
    if (!chrome)
        return -ENOMEM;
    export->state = chrome;
    chrome->base_ns = max_i64(options->base_ns, 0);
    chrome->timeline.part = options->part;
    chrome->timeline.parts = options->parts;
    fill_layout(&export->layout, options->rank != UNKNOWN);

    struct buf *header = &export->header;
    buf_putc(header, '{');
    if (options->rank != UNKNOWN)
        buf_printf(header, "\"distributedInfo\": {\"rank\": %" PRId64 "},\n", options->rank);
    buf_printf(header, "\"schemaVersion\":1,\n\"baseTimeNanoseconds\":%" PRId64 ",\n",
               chrome->base_ns);
    buf_puts(header, "\"kstat\":{\"version\":1,\"coverage\":");
    int status = 0;
    if (export->is_part)
        export->coverage_at = header->len;
    else
        status = put_compact(header, options->coverage ? options->coverage : "{}");
    buf_puts(header, "},\n\"traceEvents\":[");
    return status;
}

static void chrome_close(void *state)
{
    struct chrome *chrome = state;
    timeline_free(&chrome->timeline);
    free(chrome);
}

static int chrome_put(struct export *export, const struct launch_view *view, struct buf *out)
{
    struct chrome *chrome = export->state;
    int64_t offset_ns = view->launch->start_ns - chrome->base_ns;
    struct placement placement;

    buf_putc(out, '\n');
    if (timeline_place(&chrome->timeline, view, offset_ns, &placement) < 0 ||
        chrome_tracks_put(out, view, &placement) < 0)
        return -ENOMEM;

    buf_puts(out, "{\"ph\":\"X\",\"cat\":\"kernel\",\"pid\":");
    buf_put_u64(out, placement.pid);
    buf_puts(out, ",\"tid\":");
    buf_put_u64(out, placement.tid);
    buf_puts(out, ",\"ts\":");
    if (placement.nudged)
        buf_printf(out, "%.17g", placement.nudged_us);
    else
        buf_put_fixed(out, offset_ns, 3);
    buf_puts(out, ",\"dur\":");
    buf_put_fixed(out, max_i64(view->launch->duration_ns, 0), 3);

    layout_put(&export->layout, view, out);
    if (buf_status(out) == 0 && out->data[out->len - 1] == ',')
        out->len--;
    buf_puts(out, "}}");
    return 0;
}

const struct export_format export_chrome = {
    .name = "chrome",
    .separator = ",",
    .footer = "\n]}\n",
    .open = chrome_open,
    .put = chrome_put,
    .close = chrome_close,
};
