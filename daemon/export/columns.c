#include "daemon/export/columns.h"

#include "base/array.h"

static const struct value unknown = {.type = VALUE_UNKNOWN};

static struct value flag(bool on)
{
    return (struct value){.type = VALUE_BOOL, .flag = on};
}

static struct value integer_if(bool known, uint64_t number)
{
    return known ? (struct value){.type = VALUE_INTEGER, .integer = number} : unknown;
}

static struct value integer(int64_t number)
{
    return integer_if(number >= 0, (uint64_t)number);
}

static struct value millionths(int64_t count)
{
    return count >= 0 ? (struct value){.type = VALUE_MILLIONTHS, .integer = (uint64_t)count}
                      : unknown;
}

static struct value fraction(double number)
{
    return number >= 0 ? (struct value){.type = VALUE_FRACTION, .fraction = number} : unknown;
}

static struct value text(const char *chars)
{
    return chars && *chars ? (struct value){.type = VALUE_TEXT, .text = chars} : unknown;
}

static struct value dimensions(const uint32_t size[3])
{
    return size[0] ? (struct value){.type = VALUE_DIMENSIONS, .dimensions = size} : unknown;
}

static struct value threads(const struct shape *shape)
{
    return shape->grid[0] && shape->block[0] ? (struct value){.type = VALUE_THREADS, .shape = shape}
                                             : unknown;
}

#define GETTER(name, expression)                                                                   \
    static struct value get_##name(const struct row *row)                                          \
    {                                                                                              \
        return (expression);                                                                       \
    }

GETTER(start, integer(row->launch->start_ns))
GETTER(duration, integer(row->launch->duration_ns))
GETTER(elapsed, millionths(row->launch->duration_ns))
GETTER(achieved, millionths(row->launch->achieved))
GETTER(stream, integer_if(!(row->launch->flags & LAUNCH_STREAM_UNKNOWN), row->launch->stream))
GETTER(correlation, integer(row->launch->correlation_id))
GETTER(graph, integer_if(row->launch->graph_id != 0, row->launch->graph_id))

GETTER(name, text(row->kernel->name))
GETTER(raw_name, text(row->kernel->raw_name))

GETTER(grid, dimensions(row->shape->grid))
GETTER(block, dimensions(row->shape->block))
GETTER(cluster, dimensions(row->shape->cluster))
GETTER(threads, threads(row->shape))
GETTER(shared, integer(row->shape->shared_bytes))
GETTER(static_shared, integer(row->shape->static_shared_bytes))
GETTER(dynamic_shared, integer(row->shape->dynamic_shared_bytes))
GETTER(registers, integer(row->shape->registers))
GETTER(local, integer(row->shape->local_bytes))
GETTER(folded, flag((row->shape->flags & SHAPE_FOLDED) != 0))

GETTER(theoretical, fraction(row->theoretical->occupancy))
GETTER(limiters, text(row->theoretical->limiters))

GETTER(gpu_index, integer(row->track->gpu_index))
GETTER(gpu_uuid, text(row->track->gpu_uuid))
GETTER(gpu_name, text(row->track->gpu_name))
GETTER(gpu_arch, text(row->track->gpu_arch))
GETTER(sm_count, integer(row->track->limits.sm_count))
GETTER(process, integer(row->process->number))
GETTER(pid, integer(row->process->pid))
GETTER(uid, integer(row->process->uid))
GETTER(job, text(row->process->job))
GETTER(rank, integer(row->process->rank))
GETTER(host, text(row->process->host))
GETTER(command, text(row->process->command))
GETTER(source, text(row->process->source))
GETTER(node, text(row->process->node))

const struct column columns[] = {
    {"kernel_name", SCOPE_KERNEL, get_name, NULL, NULL},
    {"grid_dim", SCOPE_SHAPE, get_grid, "grid", "grid"},
    {"block_dim", SCOPE_SHAPE, get_block, "block", "block"},
    {"shared_memory_bytes", SCOPE_SHAPE, get_shared, "shared memory", NULL},
    {"register_count", SCOPE_SHAPE, get_registers, "registers per thread", NULL},
    {"elapsed_ms", SCOPE_LAUNCH, get_elapsed, NULL, NULL},
    {"achieved_occupancy", SCOPE_LAUNCH, get_achieved, "achieved occupancy", NULL},
    {"theoretical_occupancy", SCOPE_SHAPE_ON_TRACK, get_theoretical, "theoretical occupancy", NULL},
    {"start_ns", SCOPE_LAUNCH, get_start, NULL, NULL},
    {"duration_ns", SCOPE_LAUNCH, get_duration, NULL, NULL},
    {"raw_name", SCOPE_KERNEL, get_raw_name, NULL, NULL},
    {"total_threads", SCOPE_SHAPE, get_threads, NULL, NULL},
    {"cluster_dim", SCOPE_SHAPE, get_cluster, "cluster", "cluster"},
    {"static_shared_bytes", SCOPE_SHAPE, get_static_shared, "static shared memory", NULL},
    {"dynamic_shared_bytes", SCOPE_SHAPE, get_dynamic_shared, "dynamic shared memory", NULL},
    {"local_memory_bytes", SCOPE_SHAPE, get_local, "local memory", NULL},
    {"occupancy_limiters", SCOPE_SHAPE_ON_TRACK, get_limiters, "occupancy limiters", NULL},
    {"stream", SCOPE_LAUNCH, get_stream, NULL, NULL},
    {"correlation_id", SCOPE_LAUNCH, get_correlation, "correlation", NULL},
    {"graph_id", SCOPE_LAUNCH, get_graph, "graph id", NULL},
    {"gpu_index", SCOPE_TRACK, get_gpu_index, "device", NULL},
    {"gpu_uuid", SCOPE_TRACK, get_gpu_uuid, NULL, NULL},
    {"gpu_name", SCOPE_TRACK, get_gpu_name, NULL, NULL},
    {"gpu_arch", SCOPE_TRACK, get_gpu_arch, NULL, NULL},
    {"gpu_sm_count", SCOPE_TRACK, get_sm_count, NULL, NULL},
    {"process", SCOPE_TRACK, get_process, NULL, NULL},
    {"pid", SCOPE_TRACK, get_pid, NULL, NULL},
    {"uid", SCOPE_TRACK, get_uid, NULL, NULL},
    {"job", SCOPE_TRACK, get_job, NULL, NULL},
    {"rank", SCOPE_TRACK, get_rank, NULL, NULL},
    {"host", SCOPE_TRACK, get_host, NULL, NULL},
    {"command", SCOPE_TRACK, get_command, NULL, NULL},
    {"source", SCOPE_TRACK, get_source, NULL, NULL},
    {"folded", SCOPE_SHAPE, get_folded, "folded", NULL},

    /* It stays the last, since only an export of several nodes has it. */
    {"node", SCOPE_TRACK, get_node, NULL, NULL},
};

const size_t column_count = ARRAY_LEN(columns);
