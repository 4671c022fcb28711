#include "client/inject/records.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/arith.h"
#include "client/source.h"
#include "driver/cupti_records.h"

/* A time further off than this is on another clock, not on one that was set. */
#define CLOCK_SLACK_NS NS_PER_DAY

struct walk {
    struct records *records;
    uint64_t earliest_ns;
    uint64_t latest_ns;
    int64_t launches;
    int64_t total_ns;
    int64_t dropped;
};

static int32_t positive(uint64_t value)
{
    return value > 0 && value <= INT32_MAX ? (int32_t)value : UNKNOWN;
}

static int32_t not_negative(int64_t value)
{
    return value >= 0 && value <= INT32_MAX ? (int32_t)value : UNKNOWN;
}

static void copy_dimensions(uint32_t to[3], const int32_t from[3])
{
    bool known = from[0] > 0 && from[1] > 0 && from[2] > 0;
    for (size_t i = 0; i < 3; i++)
        to[i] = known ? (uint32_t)from[i] : 0;
}

/* CUPTI also describes the GPUs that CUDA_VISIBLE_DEVICES hides. From CUPTI 13 on the name is
 * documented as ours to free, and before as shared: it is left, which cannot crash. */
static void read_device(struct records *records, const struct cupti_device *device)
{
    records->device_records++;
    if (!device->is_visible || device->id >= DEVICES_MAX)
        return;

    char arch[32];
    snprintf(arch, sizeof(arch), "sm_%u%u", device->major, device->minor);
    struct kstat_gpu gpu = KSTAT_GPU_INIT;
    memcpy(gpu.uuid, device->is_mig ? device->mig_uuid : device->uuid, sizeof(gpu.uuid));
    gpu.name = device->name;
    gpu.arch = device->major ? arch : NULL;
    gpu.index = (int32_t)device->id;
    gpu.sm_count = positive(device->sm_count);
    gpu.warp_size = positive(device->warp_size);
    gpu.threads_per_sm = positive((uint64_t)device->warps_per_sm * device->warp_size);
    gpu.blocks_per_sm = positive(device->blocks_per_sm);
    gpu.registers_per_sm = positive(device->registers_per_sm);
    gpu.registers_per_block = positive(device->registers_per_block);
    gpu.shared_bytes_per_sm = positive(device->shared_bytes_per_sm);

    uint32_t handle;
    if (kstat_register_gpu(records->client, &gpu, &handle) == 0)
        records->gpus[device->id] = handle;
}

static void keep(struct walk *walk, struct kstat_launch *launch, uint32_t device, uint64_t start_ns,
                 uint64_t end_ns)
{
    if (start_ns < walk->earliest_ns || end_ns < start_ns || end_ns > walk->latest_ns) {
        walk->dropped++;
        return;
    }
    launch->start_ns = (int64_t)start_ns;
    launch->duration_ns = (int64_t)(end_ns - start_ns);
    launch->gpu = device < DEVICES_MAX ? walk->records->gpus[device] : 0;
    walk->launches++;
    walk->total_ns = add_saturated(walk->total_ns, launch->duration_ns);

    /* libkstat counts what it has no room for, but what it refuses would be in no hole. */
    if (source_record(walk->records->client, launch) == -EINVAL)
        walk->dropped++;
}

static void read_kernel(struct walk *walk, const struct cupti_kernel *kernel)
{
    struct kstat_launch launch = KSTAT_LAUNCH_INIT;
    launch.name = kernel->name && *kernel->name ? kernel->name : UNNAMED_KERNEL;
    copy_dimensions(launch.grid, kernel->grid);
    copy_dimensions(launch.block, kernel->block);
    copy_dimensions(launch.cluster, kernel->cluster);
    launch.static_shared_bytes = not_negative(kernel->static_shared_bytes);
    launch.dynamic_shared_bytes = not_negative(kernel->dynamic_shared_bytes);
    launch.registers = kernel->registers;
    launch.local_bytes = not_negative(kernel->local_bytes);
    launch.stream = kernel->stream;
    launch.correlation_id = kernel->correlation_id;
    launch.graph_id = kernel->graph_id;
    keep(walk, &launch, kernel->device, kernel->start_ns, kernel->end_ns);
}

static void read_graph(struct walk *walk, const struct cupti_graph *graph)
{
    struct kstat_launch launch = KSTAT_LAUNCH_INIT;
    launch.name = GRAPH_LAUNCH_NAME;
    memset(launch.grid, 0, sizeof(launch.grid));
    memset(launch.block, 0, sizeof(launch.block));
    launch.stream = graph->stream;
    launch.correlation_id = graph->correlation_id;
    launch.graph_id = graph->graph_id;
    keep(walk, &launch, graph->device, graph->start_ns, graph->end_ns);
}

int64_t records_read(struct records *records, uint8_t *buffer, size_t size, int64_t since_ns,
                     int64_t now_ns)
{
    if (!size)
        return 0;
    const struct cupti *cupti = records->cupti;
    since_ns = min_i64(since_ns, now_ns);
    struct walk walk = {
        .records = records,
        .earliest_ns = (uint64_t)max_i64(since_ns - CLOCK_SLACK_NS, 1),
        .latest_ns = (uint64_t)(now_ns + CLOCK_SLACK_NS),
    };

    /* Records come in any order, and a launch needs its GPU. */
    struct cupti_record *record = NULL;
    while (cupti->get_next_record(buffer, size, &record) == CUPTI_OK)
        if (record->kind == CUPTI_KIND_DEVICE)
            read_device(records, (const struct cupti_device *)record);

    uint32_t result;
    for (record = NULL; (result = cupti->get_next_record(buffer, size, &record)) == CUPTI_OK;) {
        if (record->kind == CUPTI_KIND_CONCURRENT_KERNEL)
            read_kernel(&walk, (const struct cupti_kernel *)record);
        else if (record->kind == CUPTI_KIND_GRAPH_TRACE)
            read_graph(&walk, (const struct cupti_graph *)record);
    }

    /* There is no way past a record that CUPTI cannot read, and only that one is known to exist. */
    walk.dropped += result != CUPTI_NO_MORE_RECORDS;
    if (walk.dropped)
        source_drop(records->client, walk.dropped, since_ns, now_ns);
    return walk.launches ? walk.total_ns / walk.launches : 0;
}
