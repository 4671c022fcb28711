#include "ctl/top/derived.h"

#include <errno.h>
#include <string.h>

#include "base/arith.h"
#include "base/clock.h"
#include "ctl/output/row.h"

typedef void derive_fn(json_t **row, const void *context);

static int add_to_each(json_t *rows, derive_fn *derive, const void *context)
{
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = json_incref(json_array_get(rows, i));
        derive(&row, context);
        if (!row)
            return -ENOMEM;
        json_decref(row);
    }
    return 0;
}

static void derive_gpu(json_t **row, const void *context)
{
    (void)context;
    int64_t span_ns = row_number(*row, "span_ns");
    double launches = (double)row_number(*row, "launches");
    row_set_share(row, "busy_share", row_number(*row, "busy_ns"), span_ns);
    row_set_real(row, "launches_per_second",
                 span_ns > 0 ? launches * NS_PER_SECOND / (double)span_ns : UNKNOWN);
}

int derived_add_to_gpus(json_t *gpus)
{
    return add_to_each(gpus, derive_gpu, NULL);
}

/* A process that named no GPU goes with the row that has no UUID. */
static bool ran_on(const json_t *process, const json_t *gpu)
{
    const json_t *uuids = json_object_get(process, "gpu_uuids");
    const json_t *uuid = json_object_get(gpu, "uuid");
    bool listed = json_array_size(uuids) == 0 && !json_is_string(uuid);
    for (size_t i = 0; !listed && i < json_array_size(uuids); i++)
        listed = json_equal(json_array_get(uuids, i), uuid);
    return listed && strcmp(row_text(process, "node"), row_text(gpu, "node")) == 0;
}

static void set_state(json_t **row)
{
    bool running = strcmp(row_text(*row, "state"), "running") == 0;
    const char *doing = row_text(*row, "state");
    if (running && row_flag(*row, "paused"))
        doing = "paused";
    else if (!running && row_flag(*row, "imported"))
        doing = "imported";
    row_set_text(row, "doing", doing);
    row_set_number(row, "ended", !running);
}

static void derive_process(json_t **row, const void *gpus)
{
    json_t *indexes = json_array();
    int64_t span_ns = 0;
    for (size_t i = 0; i < json_array_size(gpus); i++) {
        const json_t *gpu = json_array_get(gpus, i);
        if (!ran_on(*row, gpu))
            continue;
        span_ns = add_known(span_ns, row_number(gpu, "span_ns"));
        if (row_number(gpu, "index") != UNKNOWN)
            row_append(&indexes, json_incref(json_object_get(gpu, "index")));
    }
    row_set(row, "gpu_indexes", indexes);

    /* One that is idle has no GPU in the window. One that has sat out a pause may not be idle. */
    int64_t busy_ns = row_number(*row, "busy_ns");
    if (busy_ns == 0)
        span_ns = json_array_size(json_object_get(*row, "holes")) ? UNKNOWN : 1;
    row_set_share(row, "busy_share", min_i64(busy_ns, span_ns), span_ns);
    set_state(row);
}

int derived_add_to_processes(json_t *processes, const json_t *gpus)
{
    return add_to_each(processes, derive_process, gpus);
}

static void derive_shape(json_t **row, const void *total_ns)
{
    row_set_share(row, "share", row_number(*row, "total_ns"), *(const int64_t *)total_ns);
}

int derived_add_to_shapes(json_t *shapes, int64_t total_ns)
{
    return add_to_each(shapes, derive_shape, &total_ns);
}
