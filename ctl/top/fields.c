#include "ctl/top/fields.h"

#include "base/array.h"

static const struct field gpu_fields[] = {
    {{"node", "NODE", UNIT_TEXT, 0}, LOOK_NODE, 16, "node"},
    {{"index", "GPU", UNIT_ID, 0}, LOOK_VALUE, 3, "index"},
    {{"name", "NAME", UNIT_TEXT, 2}, LOOK_VALUE, 22, "name"},
    {{"processes", "PROCS", UNIT_COUNT, 5}, LOOK_VALUE, 5, "-processes"},
    {{"launches_per_second", "LAUNCH/S", UNIT_COUNT, 3}, LOOK_VALUE, 8, "-launches_per_second"},
    {{"theoretical_occupancy", "OCC", UNIT_FRACTION, 6}, LOOK_VALUE, 5, "theoretical_occupancy"},
    {{"busy_share", "BUSY%", UNIT_FRACTION, 0}, LOOK_VALUE, 6, "-busy_share"},
    {{"busy_share", "", UNIT_FRACTION, 4}, LOOK_BAR, 10, NULL},
    {{"busy_share_now", "NOW", UNIT_FRACTION, 1}, LOOK_VALUE, 5, "-busy_share_now"},
    {{"sparkline", "OVER TIME", UNIT_TEXT, 0}, LOOK_SPARKLINE, 0, NULL},
};

static const struct field process_fields[] = {
    {{"node", "NODE", UNIT_TEXT, 0}, LOOK_NODE, 16, "node"},
    {{"pid", "PID", UNIT_ID, 0}, LOOK_VALUE, 7, "pid"},
    {{"user", "USER", UNIT_TEXT, 6}, LOOK_VALUE, 10, "user"},
    {{"job", "JOB", UNIT_TEXT, 0}, LOOK_VALUE, 20, "job"},
    {{"rank", "RANK", UNIT_ID, 1}, LOOK_VALUE, 4, "rank"},
    {{"gpu_indexes", "GPU", UNIT_TEXT, 4}, LOOK_VALUE, 9, "gpu_indexes"},
    {{"launches", "LAUNCHES", UNIT_COUNT, 3}, LOOK_VALUE, 9, "-launches"},
    {{"dropped", "DROPPED", UNIT_COUNT, 5}, LOOK_VALUE, 7, "-dropped"},
    {{"total_ns", "TOTAL", UNIT_DURATION, 8}, LOOK_VALUE, 8, "-total_ns"},
    {{"busy_share", "BUSY%", UNIT_FRACTION, 0}, LOOK_VALUE, 6, "-busy_share"},
    {{"doing", "STATE", UNIT_TEXT, 2}, LOOK_VALUE, 10, "ended"},
    {{"command", "COMMAND", UNIT_TEXT, 7}, LOOK_VALUE, 24, "command"},
};

static const struct field kernel_fields[] = {
    {{"share", "SHARE", UNIT_FRACTION, 1}, LOOK_VALUE, 6, NULL},
    {{"share", "", UNIT_FRACTION, 7}, LOOK_BAR, 10, NULL},
    {{"total_ns", "TOTAL", UNIT_DURATION, 2}, LOOK_VALUE, 7, "-total_ns"},
    {{"launches", "LAUNCHES", UNIT_COUNT, 3}, LOOK_VALUE, 9, "-launches"},
    {{"mean_ns", "MEAN", UNIT_DURATION, 4}, LOOK_VALUE, 7, "-mean_ns"},
    {{"min_ns", "MIN", UNIT_DURATION, 12}, LOOK_VALUE, 7, "-min_ns"},
    {{"p50_ns", "P50", UNIT_DURATION, 10}, LOOK_VALUE, 7, "-p50_ns"},
    {{"p95_ns", "P95", UNIT_DURATION, 11}, LOOK_VALUE, 7, "-p95_ns"},
    {{"p99_ns", "P99", UNIT_DURATION, 6}, LOOK_VALUE, 7, "-p99_ns"},
    {{"max_ns", "MAX", UNIT_DURATION, 9}, LOOK_VALUE, 7, "-max_ns"},
    {{"theoretical_occupancy", "OCC", UNIT_FRACTION, 5}, LOOK_VALUE, 5, "theoretical_occupancy"},
    {{"achieved_occupancy", "ACHIEVED", UNIT_FRACTION, 8}, LOOK_VALUE, 5, "achieved_occupancy"},
    {{"name", "KERNEL", UNIT_KERNEL, 0}, LOOK_VALUE, 0, "name"},
    {{"raw_name", NULL, UNIT_TEXT, 0}, LOOK_VALUE, 0, NULL},
};

static const struct field shape_fields[] = {
    {{"share", "SHARE", UNIT_FRACTION, 3}, LOOK_VALUE, 6, "-total_ns"},
    {{"launches", "LAUNCHES", UNIT_COUNT, 4}, LOOK_VALUE, 8, "-launches"},
    {{"mean_ns", "MEAN", UNIT_DURATION, 5}, LOOK_VALUE, 7, "-mean_ns"},
    {{"p99_ns", "P99", UNIT_DURATION, 8}, LOOK_VALUE, 7, "-p99_ns"},
    {{"grid_dim", "GRID", UNIT_DIMS, 0}, LOOK_VALUE, 4, "-grid_dim"},
    {{"block_dim", "BLOCK", UNIT_DIMS, 0}, LOOK_VALUE, 5, "-block_dim"},
    {{"cluster_dim", "CLUSTER", UNIT_DIMS, 10}, LOOK_VALUE, 7, "-cluster_dim"},
    {{"register_count", "REGS", UNIT_ID, 6}, LOOK_VALUE, 4, "-register_count"},
    {{"shared_memory_bytes", "SMEM", UNIT_BYTES, 7}, LOOK_VALUE, 4, "-shared_memory_bytes"},
    {{"local_memory_bytes", "LOCAL", UNIT_BYTES, 11}, LOOK_VALUE, 5, "-local_memory_bytes"},
    {{"gpu_arch", "ARCH", UNIT_TEXT, 12}, LOOK_VALUE, 8, "gpu_arch"},
    {{"theoretical_occupancy", "OCC", UNIT_FRACTION, 1}, LOOK_VALUE, 5, "theoretical_occupancy"},
    {{"achieved_occupancy", "ACHIEVED", UNIT_FRACTION, 9}, LOOK_VALUE, 5, "achieved_occupancy"},
    {{"occupancy_limiters", "LIMITED BY", UNIT_TEXT, 2}, LOOK_VALUE, 24, "occupancy_limiters"},
};

const struct pane_layout pane_layouts[PANE_KINDS] = {
    [PANE_GPUS] = {"GPUs", "GPUs", gpu_fields, ARRAY_LEN(gpu_fields), "index",
                   .identity = {"node", "uuid"}, .ties = {"node", "index", "uuid"}},
    [PANE_PROCESSES] = {"Processes", "processes", process_fields, ARRAY_LEN(process_fields),
                        "ended", .identity = {"node", "uid", "process"},
                        .ties = {"job", "rank", "node", "pid", "process"}},
    [PANE_KERNELS] = {"Kernels", "kernels", kernel_fields, ARRAY_LEN(kernel_fields), "-total_ns",
                      .identity = {"raw_name"}, .ties = {"-total_ns", "-launches", "raw_name"}},
    [PANE_SHAPES] = {"Shapes", "shapes", shape_fields, ARRAY_LEN(shape_fields), "-total_ns",
                     .identity = {"shape"}, .ties = {"-total_ns", "-launches", "shape"}},
};

bool field_applies(const struct field *field, const struct sample *sample)
{
    return field->column.heading && (field->look != LOOK_NODE || sample_nodes_asked(sample) > 1);
}
