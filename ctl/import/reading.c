#include "ctl/import/reading.h"

#include <inttypes.h>

#include "base/array.h"
#include "ctl/import/foreign.h"

/* The first that recognizes a file reads it. */
static const struct format *const formats[] = {&format_nsys,    &format_json, &format_csv,
                                               &format_rocprof, &format_ncu,  &format_chrome};

static bool has_text(const char *head, size_t len, const char *text)
{
    return memmem(head, len, text, strlen(text)) != NULL;
}

enum json_head reading_json_kind(const char *head, size_t len)
{
    size_t first = 0;
    while (first < len && head[first] && strchr(" \t\r\n", head[first]))
        first++;
    if (first == len || (head[first] != '{' && head[first] != '['))
        return JSON_HEAD_NONE;
    if (has_text(head, len, "\"traceEvents\":") || has_text(head, len, "\"ph\":"))
        return JSON_HEAD_TRACE;
    return JSON_HEAD_OTHER;
}

int reading_refuse(struct reading *reading)
{
    if (!reading->salvage)
        return -EINVAL;
    if (reading->refused++ == 0)
        reading->first_refusal = *reading->error;
    return 0;
}

static void drop_model(struct reading *reading, const char *why)
{
    buf_printf(&reading->notes, "--arch %s is not used: %s\n", reading->model.name, why);
    reading->model.arch = NULL;
}

static int read_format(struct reading *reading, const struct format *format)
{
    const struct gpu_arch *arch = reading->model.arch;

    if (arch && format->vendor != GPU_VENDOR_NONE && format->vendor != arch->vendor)
        drop_model(reading, "this profiler records the GPUs of another maker");
    reading->recording->format = format->name;
    return format->read(reading);
}

static int read_content(struct reading *reading)
{
    const char *head = reading->input.at;
    size_t len = (size_t)(reading->input.end - head);
    const struct format *format = NULL;

    if (len == 0)
        return error_set(reading->error, -ENOMSG, "the file is empty");
    for (size_t i = 0; !format && i < ARRAY_LEN(formats); i++)
        if (formats[i]->recognizes(head, len))
            format = formats[i];

    /* These two take a file on little evidence, and the head is gone once they have read it. */
    bool in_doubt = !format || format == &format_ncu || format == &format_chrome;
    const struct foreign *foreign = in_doubt ? foreign_find(head, len, reading->path) : NULL;
    int rc = format ? read_format(reading, format)
                    : error_set(reading->error, -ENOMSG,
                                "not a Kineto trace, nor a file of Nsight Systems, Nsight Compute "
                                "or rocprofv3, nor kstat's JSON, nor a CSV file whose header has "
                                "kernel_name and one of grid_x, elapsed_ms, start_ns and "
                                "duration_ns");
    return foreign && rc == -ENOMSG ? foreign_refuse(reading, foreign) : rc;
}

/* Returns false if the file says that the GPU is another. */
static bool apply_model(const struct gpu_model *model, struct recorded_gpu *gpu)
{
    if (gpu->arch)
        return gpu_arch_find(gpu->arch) == model->arch;
    if (gpu->limits.warp_size != UNKNOWN && gpu->limits.warp_size != model->arch->warp_size)
        return false;
    gpu->arch = model->arch->name;
    if (gpu->limits.sm_count == UNKNOWN && model->sm_count)
        gpu->limits.sm_count = model->sm_count;
    return true;
}

static void name_gpus(struct reading *reading)
{
    const struct recording *recording = reading->recording;
    size_t fitting = 0;

    for (size_t i = 0; i < recording->processes.count; i++) {
        struct recorded_process *process = dict_value(&recording->processes, i);
        for (size_t j = 0; j < process->gpu_count; j++)
            fitting += apply_model(&reading->model, &process->gpus[j]);
    }
    if (fitting == 0 && recording->launches)
        drop_model(reading, recording->gpu_count ? "the file says that its GPUs are others"
                                                 : "the file gives no launch a GPU");
}

/* What the reader met may only be the result of a fault below it, so that one is reported first. */
static int finish_input(struct reading *reading, int rc)
{
    bool salvageable = rc == -ENODATA || rc == -EBADMSG || rc == -EINVAL;
    if (rc < 0 && !salvageable && !(rc == -ENOMSG && input_failed(&reading->input)))
        return rc;

    struct error error;
    int status = input_finish(&reading->input, reading->recording->digest, &error);
    if (status == 0 || (status == -ENODATA && salvageable))
        return rc;
    *reading->error = error;
    return status;
}

static int salvage(struct reading *reading, int rc)
{
    struct error *error = reading->error;
    uint64_t count = reading->recording->launches;
    const char *noun = count == 1 ? "whole launch" : "whole launches";

    if (rc == -EINVAL)
        return error_set(error, rc, "%s; --salvage leaves out such launches", error->text);
    if ((rc != -ENODATA && rc != -EBADMSG) || count == 0)
        return rc;
    if (!reading->salvage)
        return error_set(error, rc, "%s; --salvage keeps the %" PRIu64 " %s before that",
                         error->text, count, noun);
    buf_printf(&reading->notes, "%s; kept the %" PRIu64 " %s before that\n", error->text, count,
               noun);
    return 0;
}

int reading_run(struct reading *reading, int fd, struct progress *progress)
{
    int rc = input_open(&reading->input, fd, progress, reading->error);
    if (rc < 0)
        return rc;
    rc = salvage(reading, finish_input(reading, read_content(reading)));
    input_close(&reading->input);
    if (rc < 0)
        return rc;

    if (reading->model.arch)
        name_gpus(reading);
    if (reading->refused)
        buf_printf(&reading->notes, "left out %" PRIu64 " impossible %s %s\n", reading->refused,
                   reading->refused == 1 ? "launch, at" : "launches, the first at",
                   reading->first_refusal.text);
    return spool_seal(reading->recording->spool, reading->error);
}

void reading_free(struct reading *reading)
{
    buf_free(&reading->notes);
    buf_free(&reading->twin);
}
