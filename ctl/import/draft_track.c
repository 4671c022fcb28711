/* From a draft to the process and the GPU that it describes. */
#include "base/array.h"
#include "ctl/import/draft.h"

#define GPU_FIELDS ((UINT64_C(1) << FIELD_PROCESS) - (UINT64_C(1) << FIELD_GPU_INDEX))

static int convert_label(const struct draft *draft, enum field field, struct recording *recording,
                         const char **label, struct error *error)
{
    const struct buf *text = &draft->text[field];
    return recording_label(recording, text->data, draft_has(draft, field) ? text->len : 0, label,
                           error);
}

/* Rows are of one process if they agree in all that they say about it. */
static int find_process(struct draft *draft, struct recording *recording,
                        struct recorded_process **found, struct error *error)
{
    int64_t pid;
    int64_t rank;
    if (draft_integer(draft, FIELD_PID, INT32_MAX, &pid, error) < 0 ||
        draft_integer(draft, FIELD_RANK, INT32_MAX, &rank, error) < 0)
        return -EINVAL;

    buf_clear(&draft->key);
    for (enum field field = FIELD_PROCESS; field < FIELDS; field++) {
        if (draft_has(draft, field))
            buf_put(&draft->key, draft->text[field].data, draft->text[field].len);
        buf_putc(&draft->key, '\0');
    }
    if (draft->failed || draft->key.failed)
        return error_set(error, -ENOMEM, "out of memory");

    size_t count = recording->processes.count;
    int rc = recording_process(recording, draft->key.data, draft->key.len, found, error);
    if (rc < 0 || recording->processes.count == count)
        return rc;

    struct recorded_process *process = *found;
    process->pid = (int32_t)pid;
    process->rank = (int32_t)rank;
    if (convert_label(draft, FIELD_JOB, recording, &process->job, error) < 0 ||
        convert_label(draft, FIELD_HOST, recording, &process->host, error) < 0 ||
        convert_label(draft, FIELD_COMMAND, recording, &process->command, error) < 0 ||
        convert_label(draft, FIELD_SOURCE, recording, &process->source, error) < 0)
        return -ENOMEM;
    return 0;
}

static int convert_limits(const struct draft *draft, struct gpu_limits *limits, struct error *error)
{
    int32_t values[FIELD_PROCESS - FIELD_GPU_LIMITS];
    _Static_assert(sizeof(values) == sizeof(*limits), "each limit is a field");

    for (unsigned i = 0; i < ARRAY_LEN(values); i++) {
        int64_t value;
        if (draft_integer(draft, FIELD_GPU_LIMITS + i, INT32_MAX, &value, error) < 0)
            return -EINVAL;
        values[i] = value > 0 ? (int32_t)value : UNKNOWN;
    }
    memcpy(limits, values, sizeof(values));
    return 0;
}

static int find_gpu(const struct draft *draft, struct recording *recording,
                    struct recorded_track *track, struct error *error)
{
    struct gpu_id id = {0};
    struct gpu_limits limits;
    int64_t index;

    if (draft_has(draft, FIELD_GPU_UUID) && gpu_id_parse(draft->text[FIELD_GPU_UUID].data, &id) < 0)
        return draft_refuse(draft, FIELD_GPU_UUID, "it must be a UUID as nvidia-smi prints it",
                            error);
    if (draft_integer(draft, FIELD_GPU_INDEX, INT32_MAX, &index, error) < 0 ||
        convert_limits(draft, &limits, error) < 0)
        return -EINVAL;

    size_t count = recording->gpu_count;
    int rc = recording_gpu(recording, &id, (int32_t)index, track, error);
    if (rc < 0 || recording->gpu_count == count)
        return rc;

    struct recorded_gpu *gpu = &track->process->gpus[track->gpu - 1];
    gpu->limits = limits;
    rc = convert_label(draft, FIELD_GPU_NAME, recording, &gpu->name, error);
    return rc < 0 ? rc : convert_label(draft, FIELD_GPU_ARCH, recording, &gpu->arch, error);
}

int draft_track(struct draft *draft, struct recording *recording, struct recorded_track *track,
                struct error *error)
{
    *track = (struct recorded_track){0};
    int rc = find_process(draft, recording, &track->process, error);
    if (rc < 0 || !(draft->known & GPU_FIELDS))
        return rc;
    return find_gpu(draft, recording, track, error);
}
