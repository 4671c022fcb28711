#include "ctl/import/recording.h"

#include <stdlib.h>

#include "base/arith.h"
#include "base/array.h"
#include "base/hash.h"

const struct gpu_limits recording_unknown_limits = {UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN,
                                                    UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN};

static int out_of_memory(struct error *error)
{
    return error_set(error, -ENOMEM, "out of memory");
}

int recording_open(struct recording *recording, struct error *error)
{
    *recording = (struct recording){
        .processes = DICT_OF(struct recorded_process),
    };
    return spool_open(&recording->spool, error);
}

void recording_close(struct recording *recording)
{
    for (size_t i = 0; i < recording->processes.count; i++) {
        struct recorded_process *process = dict_value(&recording->processes, i);
        free(process->gpus);
    }
    dict_free(&recording->processes);
    dict_free(&recording->labels);
    spool_close(recording->spool);
    recording->spool = NULL;
}

int recording_label(struct recording *recording, const char *text, size_t len, const char **label,
                    struct error *error)
{
    *label = NULL;
    len = len ? strnlen(text, min_size(len, LABEL_MAX + 1)) : 0;
    if (len == 0)
        return 0;

    *label = dict_intern(&recording->labels, text, len);
    return *label ? 0 : out_of_memory(error);
}

int recording_process(struct recording *recording, const void *key, size_t key_len,
                      struct recorded_process **process, struct error *error)
{
    XXH128_hash_t hash = XXH3_128bits(key, key_len);
    size_t count = recording->processes.count;

    *process = dict_find(&recording->processes, &hash, sizeof(hash));
    if (*process)
        return 0;
    if (count == RECORDING_PROCESSES_MAX)
        return error_set(error, -E2BIG, "more than %zu processes: export shorter windows", count);
    *process = dict_add(&recording->processes, &hash, sizeof(hash), NULL);
    if (!*process)
        return out_of_memory(error);
    **process =
        (struct recorded_process){.number = (uint32_t)count, .pid = UNKNOWN, .rank = UNKNOWN};
    return 0;
}

int recording_gpu(struct recording *recording, const struct gpu_id *id, int32_t index,
                  struct recorded_track *track, struct error *error)
{
    struct recorded_process *process = track->process;
    size_t count = process->gpu_count;

    for (size_t i = 0; i < count; i++) {
        const struct recorded_gpu *gpu = &process->gpus[i];
        if (gpu->index == index && memcmp(gpu->id.uuid, id->uuid, UUID_SIZE) == 0) {
            track->gpu = (uint16_t)(i + 1);
            return 0;
        }
    }
    if (count == GPU_HANDLE_MAX || recording->gpu_count == RECORDING_GPUS_MAX)
        return error_set(error, -E2BIG, "more than %d GPUs in a process, or %d in all",
                         GPU_HANDLE_MAX, RECORDING_GPUS_MAX);
    if (array_reserve(&process->gpus, &process->gpu_capacity, count + 1, sizeof(*process->gpus)) <
        0)
        return out_of_memory(error);

    process->gpus[count] =
        (struct recorded_gpu){.id = *id, .index = index, .limits = recording_unknown_limits};
    track->gpu = (uint16_t)++process->gpu_count;
    recording->gpu_count++;
    return 0;
}

int recording_add(struct recording *recording, struct recorded_track track,
                  const struct launch *launch, const struct shape *shape, const struct buf *name,
                  struct error *error)
{
    struct launch placed = *launch;
    placed.gpu = track.gpu;
    track.process->launches++;
    recording->launches++;
    return spool_add(recording->spool, track.process->number, &placed, shape, name, error);
}
