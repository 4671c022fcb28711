/* Making records of what the driver's stand-in runs, and stepping through them. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/standin/cupti/state.h"

/* What the client should not read is never 0. */
static struct entry *new_entry(uint32_t kind, size_t size, int64_t complete_ns, const char *name)
{
    struct entry *entry = malloc(sizeof(*entry));
    if (!entry)
        abort();
    memset(entry, 0xa5, sizeof(*entry));
    entry->kind = kind;
    entry->size = size;
    entry->complete_ns = complete_ns;
    snprintf(entry->name, sizeof(entry->name), "%s", name);
    return entry;
}

static void meet_fate(struct cupti_kernel *record, const char *name)
{
    if (strcmp(name, "untimed") == 0) {
        record->start_ns = record->end_ns = 0;
    } else if (strcmp(name, "backwards") == 0) {
        record->end_ns = record->start_ns - 1;
    } else if (strcmp(name, "astray") == 0) {
        record->start_ns /= 1000;
        record->end_ns /= 1000;
    } else if (strcmp(name, "nameless") == 0) {
        record->name = NULL;
    } else if (strcmp(name, "unreadable") == 0) {
        record->kind = 0;
    }
}

static void on_kernel(const struct standin_kernel *kernel)
{
    const struct standin_run *run = &kernel->run;
    if (!is_enabled(CUPTI_KIND_CONCURRENT_KERNEL) ||
        (run->graph_id && is_enabled(CUPTI_KIND_GRAPH_TRACE)))
        return;
    if (strcmp(kernel->name, "dropped") == 0) {
        dropped++;
        return;
    }
    struct entry *entry =
        new_entry(CUPTI_KIND_CONCURRENT_KERNEL, release()->kernel_bytes, run->end_ns, kernel->name);
    struct cupti_kernel *record = &entry->kernel;
    record->name = entry->name;
    record->start_ns = (uint64_t)run->start_ns;
    record->end_ns = (uint64_t)run->end_ns;
    record->device = run->device;
    record->context = run->context_id;
    record->stream = run->stream_id;
    record->correlation_id = run->correlation_id;
    record->graph_id = run->graph_id;
    memcpy(record->grid, kernel->grid, sizeof(record->grid));
    memcpy(record->block, kernel->block, sizeof(record->block));
    memcpy(record->cluster, kernel->cluster, sizeof(record->cluster));
    record->registers = (uint16_t)kernel->registers;
    record->static_shared_bytes = kernel->static_shared_bytes;
    record->dynamic_shared_bytes = kernel->dynamic_shared_bytes;
    record->local_bytes = (uint32_t)kernel->local_bytes;
    meet_fate(record, kernel->name);
    queue_add(entry);
}

static void on_graph(const struct standin_run *run)
{
    if (!is_enabled(CUPTI_KIND_GRAPH_TRACE))
        return;
    struct entry *entry =
        new_entry(CUPTI_KIND_GRAPH_TRACE, release()->graph_bytes, run->end_ns, "");
    entry->graph = (struct cupti_graph){
        .kind = CUPTI_KIND_GRAPH_TRACE,
        .correlation_id = run->correlation_id,
        .start_ns = (uint64_t)run->start_ns,
        .end_ns = (uint64_t)run->end_ns,
        .device = run->device,
        .graph_id = run->graph_id,
        .context = run->context_id,
        .stream = run->stream_id,
    };
    queue_add(entry);
}

const struct standin_observer observer = {on_kernel, on_graph};

static struct entry *describe_device(int ordinal)
{
    struct device device = standin_device(ordinal);
    struct entry *entry = new_entry(CUPTI_KIND_DEVICE, release()->device_bytes, 0, device.name);
    struct cupti_device *record = &entry->device;
    uint32_t sm = (uint32_t)strtoul(device.arch + strlen("sm_"), NULL, 10);
    record->id = (uint32_t)ordinal;
    record->name = entry->name;
    record->major = sm / 10;
    record->minor = sm % 10;
    record->is_visible = true;
    record->is_mig = getenv("STANDIN_MIG") != NULL;
    memcpy(record->is_mig ? record->mig_uuid : record->uuid, device.uuid, sizeof(device.uuid));
    record->sm_count = (uint32_t)device.limits.sm_count;
    record->warp_size = (uint32_t)device.limits.warp_size;
    record->warps_per_sm = (uint32_t)(device.limits.threads_per_sm / device.limits.warp_size);
    record->blocks_per_sm = (uint32_t)device.limits.blocks_per_sm;
    record->registers_per_sm = (uint32_t)device.limits.registers_per_sm;
    record->registers_per_block = (uint32_t)device.limits.registers_per_block;
    record->shared_bytes_per_sm = (uint32_t)device.limits.shared_bytes_per_sm;
    return entry;
}

/* Last comes one that CUDA_VISIBLE_DEVICES hides, whose number means nothing. */
void describe_devices(void)
{
    for (int ordinal = 0; ordinal < standin_device_count(); ordinal++)
        queue_add(describe_device(ordinal));
    struct entry *hidden = describe_device(0);
    hidden->device.is_visible = false;
    hidden->device.uuid[0] = hidden->device.mig_uuid[0] = 0xff;
    queue_add(hidden);
}

void entry_write(struct entry *entry, uint8_t *to, int64_t now_ns)
{
    if (entry->complete_ns > now_ns && entry->kind == CUPTI_KIND_GRAPH_TRACE)
        entry->graph.start_ns = entry->graph.end_ns = 0;
    else if (entry->complete_ns > now_ns)
        entry->kernel.start_ns = entry->kernel.end_ns = 0;
    memcpy(to, entry->bytes, entry->size);
}

static size_t size_of(const struct cupti_record *record)
{
    switch (record->kind) {
    case CUPTI_KIND_CONCURRENT_KERNEL:
        return release()->kernel_bytes;
    case CUPTI_KIND_DEVICE:
        return release()->device_bytes;
    case CUPTI_KIND_GRAPH_TRACE:
        return release()->graph_bytes;
    default:
        return 0;
    }
}

uint32_t cuptiActivityGetNextRecord(uint8_t *buffer, size_t size, struct cupti_record **record)
{
    uint8_t *next = *record ? (uint8_t *)*record + size_of(*record) : buffer;
    if (next >= buffer + size)
        return CUPTI_NO_MORE_RECORDS;
    if (!size_of((struct cupti_record *)next))
        return CUPTI_INVALID_KIND;
    *record = (struct cupti_record *)next;
    return CUPTI_OK;
}
