#include "daemon/sql/column.h"

#include "base/array.h"
#include "daemon/store/theoretical.h"

static struct db_value text(const char *chars)
{
    return db_optional_text(chars, chars ? strlen(chars) : 0);
}

static struct db_value integer_if(bool known, int64_t number)
{
    return known ? db_integer(number) : db_optional(UNKNOWN);
}

static struct db_value unless_zero(int64_t number)
{
    return integer_if(number != 0, number);
}

static struct db_value stream_of(const struct launch *launch)
{
    return integer_if(!(launch->flags & LAUNCH_STREAM_UNKNOWN), (int64_t)launch->stream);
}

/* These two are of a launch, or the mean over a row's launches. */
static double achieved_of(const struct sql_row *row)
{
    return row->launch ? (double)row->launch->achieved / OCCUPANCY_ONE
                       : stats_achieved_occupancy(row->stats);
}

static double theoretical_mean(const struct sql_row *row)
{
    return row->launch ? theoretical_of(&row->shape->shape, row->track).occupancy
                       : stats_theoretical_occupancy(row->stats);
}

static struct db_value end_of(const struct sql_row *row)
{
    return row->launch ? integer_if(row->launch->duration_ns >= 0, launch_end_ns(row->launch))
                       : integer_if(row->stats->launches > 0, row->stats->end_ns);
}

/* These two are of a hole, or else of a row's launches or process. */
static struct db_value first_of(const struct sql_row *row)
{
    return row->hole ? db_integer(row->hole->first_ns)
                     : integer_if(row->stats->launches > 0, row->stats->first_ns);
}

static int64_t dropped_of(const struct sql_row *row)
{
    return row->hole ? row->hole->dropped
                     : selection_dropped((const struct selected_process *)row->process);
}

/* Name, type, scope and value. */
#define COLUMNS(X)                                                                                 \
    X(process_id, INTEGER, PROCESS, db_integer(row->process->id))                                  \
    X(process, INTEGER, PROCESS, db_integer(row->process->number))                                 \
    X(uid, INTEGER, PROCESS, db_integer(row->process->uid))                                        \
    X(pid, INTEGER, PROCESS, db_optional(row->process->pid))                                       \
    X(job, TEXT, PROCESS, text(row->process->job))                                                 \
    X(rank, INTEGER, PROCESS, db_optional(row->process->rank))                                     \
    X(command, TEXT, PROCESS, text(row->process->command))                                         \
    X(host, TEXT, PROCESS, text(row->process->host))                                               \
    X(source, TEXT, PROCESS, text(row->process->source))                                           \
    X(slurm_job, TEXT, PROCESS, text(row->process->slurm_job))                                     \
    X(pod, TEXT, PROCESS, text(row->process->pod))                                                 \
    X(container, TEXT, PROCESS, text(row->process->container))                                     \
    X(note, TEXT, PROCESS, text(row->process->note))                                               \
    X(imported, INTEGER, PROCESS, db_integer(row->process->imported))                              \
    X(state, TEXT, PROCESS, text(process_state_name(row->process->state)))                         \
    X(connected_ns, INTEGER, PROCESS, db_integer(row->process->connected_ns))                      \
    X(seen_ns, INTEGER, PROCESS, db_integer(row->process->seen_ns))                                \
                                                                                                   \
    X(gpu_id, INTEGER, TRACK, db_optional(row->track->gpu_id))                                     \
    X(gpu_index, INTEGER, TRACK, db_optional(row->track->gpu_index))                               \
    X(gpu_uuid, TEXT, TRACK, text(row->track->gpu_uuid))                                           \
    X(gpu_name, TEXT, TRACK, text(row->track->gpu_name))                                           \
    X(gpu_arch, TEXT, TRACK, text(row->track->gpu_arch))                                           \
    X(sm_count, INTEGER, TRACK, db_optional(row->track->limits.sm_count))                          \
    X(node_index, INTEGER, ROW, db_optional(survey_find(row->survey, row->track->gpu_uuid)))       \
                                                                                                   \
    X(kernel_id, INTEGER, SHAPE, db_integer(row->shape->kernel->id))                               \
    X(name, TEXT, SHAPE, text(row->shape->kernel->name))                                           \
    X(kernel_name, TEXT, SHAPE, text(row->shape->kernel->name))                                    \
    X(raw_name, TEXT, SHAPE, text(row->shape->kernel->raw_name))                                   \
    X(shape_id, INTEGER, ROW, db_integer(row->shape_id))                                           \
    X(grid_x, INTEGER, SHAPE, unless_zero(row->shape->shape.grid[0]))                              \
    X(grid_y, INTEGER, SHAPE, unless_zero(row->shape->shape.grid[1]))                              \
    X(grid_z, INTEGER, SHAPE, unless_zero(row->shape->shape.grid[2]))                              \
    X(block_x, INTEGER, SHAPE, unless_zero(row->shape->shape.block[0]))                            \
    X(block_y, INTEGER, SHAPE, unless_zero(row->shape->shape.block[1]))                            \
    X(block_z, INTEGER, SHAPE, unless_zero(row->shape->shape.block[2]))                            \
    X(cluster_x, INTEGER, SHAPE, unless_zero(row->shape->shape.cluster[0]))                        \
    X(cluster_y, INTEGER, SHAPE, unless_zero(row->shape->shape.cluster[1]))                        \
    X(cluster_z, INTEGER, SHAPE, unless_zero(row->shape->shape.cluster[2]))                        \
    X(shared_memory_bytes, INTEGER, SHAPE, db_optional(row->shape->shape.shared_bytes))            \
    X(static_shared_bytes, INTEGER, SHAPE, db_optional(row->shape->shape.static_shared_bytes))     \
    X(dynamic_shared_bytes, INTEGER, SHAPE, db_optional(row->shape->shape.dynamic_shared_bytes))   \
    X(register_count, INTEGER, SHAPE, db_optional(row->shape->shape.registers))                    \
    X(local_memory_bytes, INTEGER, SHAPE, db_optional(row->shape->shape.local_bytes))              \
    X(folded, INTEGER, SHAPE, db_integer((row->shape->shape.flags & SHAPE_FOLDED) != 0))           \
                                                                                                   \
    X(start_ns, INTEGER, ROW, db_integer(row->launch->start_ns))                                   \
    X(duration_ns, INTEGER, ROW, db_optional(row->launch->duration_ns))                            \
    X(end_ns, INTEGER, ROW, end_of(row))                                                           \
    X(stream, UNSIGNED, ROW, stream_of(row->launch))                                               \
    X(correlation_id, INTEGER, ROW, db_optional(row->launch->correlation_id))                      \
    X(graph_id, INTEGER, ROW, unless_zero(row->launch->graph_id))                                  \
    X(achieved_occupancy, REAL, ROW, db_optional_real(achieved_of(row)))                           \
    X(theoretical_occupancy, REAL, SHAPE, db_optional_real(theoretical_mean(row)))                 \
                                                                                                   \
    X(minute_ns, INTEGER, ROW, db_integer(row->bucket.since_ns))                                   \
    X(span_ns, INTEGER, ROW, db_integer(row->bucket.until_ns - row->bucket.since_ns))              \
    X(launches, INTEGER, ROW, db_integer(row->stats->launches))                                    \
    X(timed, INTEGER, ROW, db_integer(row->stats->timed))                                          \
    X(total_ns, INTEGER, ROW, db_optional(stats_total_ns(row->stats)))                             \
    X(mean_ns, INTEGER, ROW, db_optional(stats_mean_ns(row->stats)))                               \
    X(min_ns, INTEGER, ROW, db_optional(stats_min_ns(row->stats)))                                 \
    X(max_ns, INTEGER, ROW, db_optional(stats_max_ns(row->stats)))                                 \
    X(p50_ns, INTEGER, ROW, db_optional(stats_percentile_ns(row->stats, 50)))                      \
    X(p95_ns, INTEGER, ROW, db_optional(stats_percentile_ns(row->stats, 95)))                      \
    X(p99_ns, INTEGER, ROW, db_optional(stats_percentile_ns(row->stats, 99)))                      \
    X(first_ns, INTEGER, ROW, first_of(row))                                                       \
                                                                                                   \
    X(cause, TEXT, ROW, text(hole_cause_name(row->hole->cause)))                                   \
    X(last_ns, INTEGER, ROW, integer_if(row->hole->last_ns != HOLE_OPEN, row->hole->last_ns))      \
    X(dropped, INTEGER, ROW, db_integer(dropped_of(row)))

#define GETTER(name, type, scope, value)                                                           \
    static struct db_value get_##name(const struct sql_row *row)                                   \
    {                                                                                              \
        return (value);                                                                            \
    }
#define ENTRY(name, type, scope, value) {#name, SQL_##type, SQL_OF_##scope, get_##name},

COLUMNS(GETTER)

static const struct sql_column columns[] = {COLUMNS(ENTRY)};

const struct sql_column *sql_column_find(const char *name, size_t len)
{
    for (size_t i = 0; i < ARRAY_LEN(columns); i++)
        if (strlen(columns[i].name) == len && memcmp(columns[i].name, name, len) == 0)
            return &columns[i];
    return NULL;
}
