#include "ctl/import/nsys_target.h"

#include <stdio.h>
#include <strings.h>

#include "base/arith.h"
#include "base/array.h"

enum {
    PID_SHIFT = 24,
    PID_MASK = 0xffffff,
    ENTRIES_MAX = 1 << 20, /* of one table; the rest stay unknown */
};

struct device_key {
    int64_t pid;
    int64_t device;
};

struct device {
    int64_t gpu;
    struct gpu_id id; /* these two differ from the GPU's for a MIG instance */
    int32_t sm_count;
};

typedef int row_fn(struct nsys_target *target, const struct cursor *row, struct error *error);

static int32_t positive(int64_t value)
{
    return value > 0 && value <= INT32_MAX ? (int32_t)value : UNKNOWN;
}

static int32_t limit_at(const struct cursor *row, int column)
{
    return positive(cursor_integer(row, column, UNKNOWN));
}

static struct gpu_id id_at(const struct cursor *row, int column)
{
    struct gpu_id id;
    size_t len;
    return gpu_id_parse(cursor_text(row, column, &len), &id) == 0 ? id : (struct gpu_id){0};
}

static int label_at(struct nsys_target *target, const struct cursor *row, int column,
                    const char **label, struct error *error)
{
    size_t len;
    const char *text = cursor_text(row, column, &len);
    return recording_label(target->recording, text, len, label, error);
}

static int keep(struct dict *dict, const void *key, size_t key_len, const void *value,
                struct error *error)
{
    void *kept = dict_add(dict, key, key_len, NULL);
    if (!kept)
        return error_set(error, -ENOMEM, "out of memory");
    memcpy(kept, value, dict->value_size);
    return 0;
}

static const char *const start_columns[] = {"utcEpochNs"};

static int read_start(struct nsys_target *target, const struct cursor *row, struct error *error)
{
    (void)error;
    if (row->row == 1)
        target->start_ns = max_i64(cursor_integer(row, 0, UNKNOWN), UNKNOWN);
    return 0;
}

static const char *const system_columns[] = {"name", "value"};

static int read_system(struct nsys_target *target, const struct cursor *row, struct error *error)
{
    size_t len;
    if (target->host || strcasecmp(cursor_text(row, 0, &len), "Hostname") != 0)
        return 0;
    return label_at(target, row, 1, &target->host, error);
}

static const char *const process_columns[] = {"globalPid", "name"};

static int read_process(struct nsys_target *target, const struct cursor *row, struct error *error)
{
    int64_t global_pid = cursor_integer(row, 0, UNKNOWN);
    const char *command;
    int rc = label_at(target, row, 1, &command, error);
    if (rc < 0 || global_pid == UNKNOWN)
        return rc;
    return keep(&target->commands, &global_pid, sizeof(global_pid), &command, error);
}

static const char *const rank_columns[] = {"globalTid", "rank"};

/* A thread's id is that of its process, with the thread's own number below the pid. */
static int read_rank(struct nsys_target *target, const struct cursor *row, struct error *error)
{
    int64_t thread = cursor_integer(row, 0, UNKNOWN);
    int64_t rank = cursor_integer(row, 1, UNKNOWN);
    int64_t global_pid = (int64_t)((uint64_t)thread >> PID_SHIFT << PID_SHIFT);
    if (thread == UNKNOWN || rank < 0 || rank > INT32_MAX)
        return 0;
    return keep(&target->ranks, &global_pid, sizeof(global_pid), &(int32_t){(int32_t)rank}, error);
}

enum gpu_column {
    GPU_ID,
    GPU_DEVICE,
    GPU_NAME,
    GPU_UUID,
    GPU_MAJOR,
    GPU_MINOR,
    GPU_SMS,
    GPU_WARP_SIZE,
    GPU_WARPS,
    GPU_BLOCKS,
    GPU_SM_REGISTERS,
    GPU_BLOCK_REGISTERS,
    GPU_SM_SHARED,
    GPU_BLOCK_SHARED,
};

static const char *const gpu_columns[] = {
    [GPU_ID] = "id",
    [GPU_DEVICE] = "cuDevice",
    [GPU_NAME] = "name",
    [GPU_UUID] = "uuid",
    [GPU_MAJOR] = "computeMajor", /* smMajor and smMinor are 8.2 for an A100 */
    [GPU_MINOR] = "computeMinor",
    [GPU_SMS] = "smCount",
    [GPU_WARP_SIZE] = "threadsPerWarp",
    [GPU_WARPS] = "maxWarpsPerSm",
    [GPU_BLOCKS] = "maxBlocksPerSm",
    [GPU_SM_REGISTERS] = "maxRegistersPerSm",
    [GPU_BLOCK_REGISTERS] = "maxRegistersPerBlock",
    [GPU_SM_SHARED] = "maxShmemPerSm",
    [GPU_BLOCK_SHARED] = "maxShmemPerBlockOptin",
};

static struct gpu_limits limits_of(const struct cursor *row)
{
    int64_t warp_size = limit_at(row, GPU_WARP_SIZE);
    return (struct gpu_limits){
        .sm_count = limit_at(row, GPU_SMS),
        .warp_size = (int32_t)warp_size,
        .threads_per_sm = positive(max_i64(warp_size, 0) * limit_at(row, GPU_WARPS)),
        .blocks_per_sm = limit_at(row, GPU_BLOCKS),
        .registers_per_sm = limit_at(row, GPU_SM_REGISTERS),
        .registers_per_block = limit_at(row, GPU_BLOCK_REGISTERS),
        .shared_bytes_per_sm = limit_at(row, GPU_SM_SHARED),
        .shared_bytes_per_block = limit_at(row, GPU_BLOCK_SHARED),
    };
}

static int read_gpu(struct nsys_target *target, const struct cursor *row, struct error *error)
{
    struct recorded_gpu gpu = {.id = id_at(row, GPU_UUID), .limits = limits_of(row)};
    struct device device = {.gpu = cursor_integer(row, GPU_ID, -row->row), .sm_count = UNKNOWN};
    struct device_key key = {UNKNOWN, cursor_integer(row, GPU_DEVICE, UNKNOWN)};
    int32_t major = limit_at(row, GPU_MAJOR);
    int64_t minor = cursor_integer(row, GPU_MINOR, UNKNOWN);
    char arch[32] = "";

    if (major != UNKNOWN && minor >= 0 && minor <= 9)
        (void)snprintf(arch, sizeof(arch), "sm_%d%d", major, (int)minor);
    if (label_at(target, row, GPU_NAME, &gpu.name, error) < 0 ||
        recording_label(target->recording, arch, strlen(arch), &gpu.arch, error) < 0 ||
        keep(&target->gpus, &device.gpu, sizeof(device.gpu), &gpu, error) < 0)
        return -ENOMEM;
    return key.device < 0 ? 0 : keep(&target->devices, &key, sizeof(key), &device, error);
}

static const char *const device_columns[] = {"pid", "cudaId", "gpuId", "uuid",
                                             "numMultiprocessors"};

/* CUDA_VISIBLE_DEVICES gives each process its own numbers, which newer exports list. */
static int read_device(struct nsys_target *target, const struct cursor *row, struct error *error)
{
    struct device_key key = {cursor_integer(row, 0, UNKNOWN), cursor_integer(row, 1, UNKNOWN)};
    struct device device = {cursor_integer(row, 2, INT64_MIN), id_at(row, 3), limit_at(row, 4)};
    return keep(&target->devices, &key, sizeof(key), &device, error);
}

static const struct {
    struct selection selection;
    row_fn *read;
} tables[] = {
    {{"TARGET_INFO_SESSION_START_TIME", start_columns, ARRAY_LEN(start_columns), NULL}, read_start},
    {{"TARGET_INFO_SYSTEM_ENV", system_columns, ARRAY_LEN(system_columns), NULL}, read_system},
    {{"PROCESSES", process_columns, ARRAY_LEN(process_columns), NULL}, read_process},
    {{"MPI_RANKS", rank_columns, ARRAY_LEN(rank_columns), NULL}, read_rank},
    {{"TARGET_INFO_GPU", gpu_columns, ARRAY_LEN(gpu_columns), NULL}, read_gpu},
    {{"TARGET_INFO_CUDA_DEVICE", device_columns, ARRAY_LEN(device_columns), NULL}, read_device},
};

int nsys_target_read(struct nsys_target *target, struct database *database,
                     struct recording *recording)
{
    *target = (struct nsys_target){
        .recording = recording,
        .start_ns = UNKNOWN,
        .commands = DICT_OF(const char *),
        .ranks = DICT_OF(int32_t),
        .gpus = DICT_OF(struct recorded_gpu),
        .devices = DICT_OF(struct device),
        .tracks = DICT_OF(struct recorded_track),
    };
    for (size_t i = 0; i < ARRAY_LEN(tables); i++) {
        struct cursor cursor;
        int rc = database_select(database, &tables[i].selection, &cursor);
        while (rc == 0 && cursor.row < ENTRIES_MAX && (rc = database_next(database, &cursor)) > 0)
            rc = tables[i].read(target, &cursor, database->error);
        cursor_close(&cursor);
        if (rc < 0 && rc != -ENODATA) /* the kernels may lie before the cut */
            return rc;
    }
    return 0;
}

void nsys_target_free(struct nsys_target *target)
{
    dict_free(&target->commands);
    dict_free(&target->ranks);
    dict_free(&target->gpus);
    dict_free(&target->devices);
    dict_free(&target->tracks);
}

static struct recorded_gpu describe_gpu(const struct nsys_target *target, struct device_key key)
{
    static const struct gpu_id none;
    struct recorded_gpu gpu = {.limits = recording_unknown_limits};

    const struct device *device = dict_find(&target->devices, &key, sizeof(key));
    key.pid = UNKNOWN;
    if (!device)
        device = dict_find(&target->devices, &key, sizeof(key));
    if (device) {
        const struct recorded_gpu *known =
            dict_find(&target->gpus, &device->gpu, sizeof(device->gpu));
        if (known)
            gpu = *known;
        if (memcmp(device->id.uuid, none.uuid, UUID_SIZE) != 0)
            gpu.id = device->id;
        if (device->sm_count != UNKNOWN)
            gpu.limits.sm_count = device->sm_count;
    }
    gpu.index = (int32_t)key.device;
    return gpu;
}

int nsys_target_track(struct nsys_target *target, int64_t global_pid, int64_t device,
                      struct recorded_track *track, struct error *error)
{
    struct device_key key = {global_pid, device};
    const struct recorded_track *known = dict_find(&target->tracks, &key, sizeof(key));

    *track = known ? *known : (struct recorded_track){0};
    if (known)
        return 0;
    int rc = recording_process(target->recording, &global_pid, sizeof(global_pid), &track->process,
                               error);
    if (rc < 0)
        return rc;

    struct recorded_process *process = track->process;
    const char *const *command = dict_find(&target->commands, &global_pid, sizeof(global_pid));
    const int32_t *rank = dict_find(&target->ranks, &global_pid, sizeof(global_pid));
    process->command = command ? *command : NULL;
    process->rank = rank ? *rank : UNKNOWN;
    process->host = target->host;
    if (global_pid != UNKNOWN)
        process->pid = (int32_t)((uint64_t)global_pid >> PID_SHIFT & PID_MASK);

    if (device != UNKNOWN) {
        struct recorded_gpu gpu = describe_gpu(target, (struct device_key){process->pid, device});
        rc = recording_gpu(target->recording, &gpu.id, gpu.index, track, error);
        if (rc < 0)
            return rc;
        process->gpus[track->gpu - 1] = gpu;
    }
    return keep(&target->tracks, &key, sizeof(key), track, error);
}
