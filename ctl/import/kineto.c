#include "ctl/import/kineto.h"

#include <stdio.h>

#include "base/arith.h"
#include "base/array.h"
#include "ctl/import/decimal.h"

enum {
    NVIDIA_WARP_SIZE = 32
};

struct device {
    int32_t id;
    int32_t major;
    int32_t minor;
    struct gpu_limits limits;
    char name[KINETO_LABEL_SIZE];
};

static const struct {
    const char *key;
    size_t offset;
    int32_t least;
} device_numbers[] = {
    {"id", offsetof(struct device, id), 0},
    {"computeMajor", offsetof(struct device, major), 1},
    {"computeMinor", offsetof(struct device, minor), 0},
    {"numSms", offsetof(struct device, limits.sm_count), 1},
    {"warpSize", offsetof(struct device, limits.warp_size), 1},
    {"maxThreadsPerMultiprocessor", offsetof(struct device, limits.threads_per_sm), 1},
    {"regsPerMultiprocessor", offsetof(struct device, limits.registers_per_sm), 1},
    {"regsPerBlock", offsetof(struct device, limits.registers_per_block), 1},
    {"sharedMemPerMultiprocessor", offsetof(struct device, limits.shared_bytes_per_sm), 1},
    {"maxSharedMemoryPerMultiProcessor", offsetof(struct device, limits.shared_bytes_per_sm), 1},
    {"sharedMemPerBlockOptin", offsetof(struct device, limits.shared_bytes_per_block), 1},
};

struct kineto kineto_start(void)
{
    return (struct kineto){
        .rank = UNKNOWN, .pid = UNKNOWN, .command_pid = UNKNOWN, .devices = DICT_OF(struct device)};
}

void kineto_free(struct kineto *kineto)
{
    dict_free(&kineto->devices);
}

int32_t kineto_read_number(struct tokenizer *tokenizer, int32_t least)
{
    enum token token = tokenizer_next(tokenizer);
    int64_t value = UNKNOWN;
    if (token == TOKEN_NUMBER || token == TOKEN_STRING)
        decimal_parse_i64(tokenizer->text, tokenizer->len, 0, &value);
    tokenizer_skip(tokenizer, token);
    return value >= least && value <= INT32_MAX ? (int32_t)value : UNKNOWN;
}

void kineto_read_label(struct tokenizer *tokenizer, char label[KINETO_LABEL_SIZE])
{
    enum token token = tokenizer_next(tokenizer);
    size_t len = token == TOKEN_STRING ? min_size(tokenizer->len, KINETO_LABEL_SIZE - 1) : 0;
    memcpy(label, tokenizer->text, len);
    label[len] = '\0';
    tokenizer_skip(tokenizer, token);
}

static void read_device_member(struct device *device, struct tokenizer *tokenizer)
{
    for (size_t i = 0; i < ARRAY_LEN(device_numbers); i++) {
        if (tokenizer_text_is(tokenizer, device_numbers[i].key)) {
            int32_t value = kineto_read_number(tokenizer, device_numbers[i].least);
            memcpy((char *)device + device_numbers[i].offset, &value, sizeof(value));
            return;
        }
    }
    if (tokenizer_text_is(tokenizer, "name"))
        kineto_read_label(tokenizer, device->name);
    else
        tokenizer_skip(tokenizer, tokenizer_next(tokenizer));
}

static void read_device(struct kineto *kineto, struct tokenizer *tokenizer)
{
    struct device device = {
        .id = UNKNOWN, .major = UNKNOWN, .minor = UNKNOWN, .limits = recording_unknown_limits};

    while (tokenizer_next(tokenizer) == TOKEN_KEY)
        read_device_member(&device, tokenizer);
    if (device.id == UNKNOWN || kineto->devices.count == GPU_HANDLE_MAX)
        return;
    struct device *kept = dict_add(&kineto->devices, &device.id, sizeof(device.id), NULL);
    if (kept)
        *kept = device;
    kineto->failed |= !kept;
}

static void read_devices(struct kineto *kineto, struct tokenizer *tokenizer)
{
    if (!tokenizer_enter(tokenizer, TOKEN_ARRAY))
        return;
    for (enum token token; token_is_value(token = tokenizer_next(tokenizer));) {
        if (token == TOKEN_OBJECT)
            read_device(kineto, tokenizer);
        else
            tokenizer_skip(tokenizer, token);
    }
}

static void read_distributed_info(struct kineto *kineto, struct tokenizer *tokenizer)
{
    if (!tokenizer_enter(tokenizer, TOKEN_OBJECT))
        return;
    while (tokenizer_next(tokenizer) == TOKEN_KEY) {
        if (tokenizer_text_is(tokenizer, "rank"))
            kineto->rank = kineto_read_number(tokenizer, 0);
        else
            tokenizer_skip(tokenizer, tokenizer_next(tokenizer));
    }
}

bool kineto_read_member(struct kineto *kineto, struct tokenizer *tokenizer)
{
    if (tokenizer_text_is(tokenizer, "deviceProperties"))
        read_devices(kineto, tokenizer);
    else if (tokenizer_text_is(tokenizer, "distributedInfo"))
        read_distributed_info(kineto, tokenizer);
    else if (tokenizer_text_is(tokenizer, "host_name"))
        kineto_read_label(tokenizer, kineto->host);
    else
        return false;
    return true;
}

/* Kineto also writes a process for each GPU, whose pid is the GPU's index. The real one has the
 * label "CPU", right beside its name. */
void kineto_name_process(struct kineto *kineto, int32_t pid, const char *name)
{
    if (kineto->pid != UNKNOWN && kineto->pid != pid)
        return;
    snprintf(kineto->command, sizeof(kineto->command), "%s", name);
    kineto->command_pid = pid;
}

void kineto_label_process(struct kineto *kineto, int32_t pid, const char *labels)
{
    if (kineto->pid == UNKNOWN && strcmp(labels, "CPU") == 0)
        kineto->pid = pid;
}

static int describe_gpu(const struct device *device, struct recording *recording,
                        struct recorded_gpu *gpu, struct error *error)
{
    char arch[32] = "";

    /* AMD's GPUs claim a compute capability too. Most have warps of 64; the name tells the rest. */
    bool is_amd = strstr(device->name, "AMD") || strstr(device->name, "Radeon");
    if (device->limits.warp_size == NVIDIA_WARP_SIZE && !is_amd && device->major != UNKNOWN &&
        device->minor != UNKNOWN)
        snprintf(arch, sizeof(arch), "sm_%d%d", device->major, device->minor);

    gpu->limits = device->limits;
    int rc = recording_label(recording, device->name, strlen(device->name), &gpu->name, error);
    return rc < 0 ? rc : recording_label(recording, arch, strlen(arch), &gpu->arch, error);
}

int kineto_describe(const struct kineto *kineto, struct recording *recording,
                    struct recorded_process *process, struct error *error)
{
    bool is_named = kineto->pid != UNKNOWN && kineto->pid == kineto->command_pid;
    const char *command = is_named ? kineto->command : "";

    process->pid = kineto->pid;
    process->rank = kineto->rank;
    if (kineto->failed ||
        recording_label(recording, command, strlen(command), &process->command, error) < 0 ||
        recording_label(recording, kineto->host, strlen(kineto->host), &process->host, error) < 0)
        return error_set(error, -ENOMEM, "out of memory");

    for (size_t i = 0; i < process->gpu_count; i++) {
        struct recorded_gpu *gpu = &process->gpus[i];
        const struct device *device = dict_find(&kineto->devices, &gpu->index, sizeof(gpu->index));
        if (device && describe_gpu(device, recording, gpu, error) < 0)
            return -ENOMEM;
    }
    return 0;
}
