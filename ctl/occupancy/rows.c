#include "ctl/occupancy/rows.h"

#include "base/array.h"
#include "ctl/question.h"
#include "gpu/occupancy_step.h"

enum {
    RECORDED_ONLY = 4
};

static const struct column columns[] = {
    {"name", "KERNEL", UNIT_KERNEL, 0},
    {"raw_name", NULL, UNIT_TEXT, 0},
    {"launches", "LAUNCHES", UNIT_COUNT, 9},
    {"total_ns", "TOTAL", UNIT_DURATION, 3},

    {"gpu_name", NULL, UNIT_TEXT, 0},
    {"arch", "ARCH", UNIT_TEXT, 11},
    {"sm_count", NULL, UNIT_COUNT, 0},
    {"grid_dim", "GRID", UNIT_DIMS, 6},
    {"block_dim", "BLOCK", UNIT_DIMS, 0},
    {"register_count", "REGS", UNIT_ID, 1},
    {"scalar_register_count", NULL, UNIT_ID, 0},
    {"shared_memory_bytes", "SMEM", UNIT_BYTES, 1},
    {"barriers", NULL, UNIT_ID, 0},

    {"blocks_per_sm", "BLOCKS/SM", UNIT_COUNT, 7},
    {"warps_per_sm", NULL, UNIT_COUNT, 0},
    {"occupancy", "OCC", UNIT_FRACTION, 0},
    {"limiters", "LIMITED BY", UNIT_TEXT, 0},
    {"limit_warps", NULL, UNIT_COUNT, 0},
    {"limit_registers", NULL, UNIT_COUNT, 0},
    {"limit_shared_memory", NULL, UNIT_COUNT, 0},
    {"limit_blocks", NULL, UNIT_COUNT, 0},
    {"limit_barriers", NULL, UNIT_COUNT, 0},

    {"waves", "WAVES", UNIT_COUNT, 4},
    {"wave_blocks", NULL, UNIT_COUNT, 0},
    {"tail_blocks", NULL, UNIT_COUNT, 0},
    {"wave_efficiency", NULL, UNIT_FRACTION, 0},

    {"best_block", "BEST BLOCK", UNIT_ID, 10},
    {"best_occupancy", NULL, UNIT_FRACTION, 0},
    {"best_min_grid", NULL, UNIT_COUNT, 0},
    {"next_step", NULL, UNIT_TEXT, 0},
    {"next_occupancy", NULL, UNIT_FRACTION, 0},
    {"next_block", NULL, UNIT_ID, 0},
    {"next_register_count", NULL, UNIT_ID, 0},
    {"next_shared_memory_bytes", NULL, UNIT_BYTES, 0},
    {"reason", NULL, UNIT_TEXT, 0},
};

struct table_layout plan_rows_layout(bool recorded)
{
    size_t skipped = recorded ? 0 : RECORDED_ONLY;
    return (struct table_layout){columns + skipped, ARRAY_LEN(columns) - skipped, "shapes",
                                 NO_LAUNCHES, false};
}

static void set_dimensions(json_t **row, const char *key, const int64_t sizes[3])
{
    if (sizes[0])
        row_set(row, key,
                json_pack("[I, I, I]", (json_int_t)sizes[0], (json_int_t)sizes[1],
                          (json_int_t)sizes[2]));
}

void plan_set_launch(json_t **row, const struct plan *plan)
{
    row_set_text(row, "gpu_name", plan->model.name);
    if (plan->model.arch)
        row_set_text(row, "arch", plan->model.arch->name);
    row_set_number(row, "sm_count", plan->model.sm_count ? plan->model.sm_count : UNKNOWN);
    set_dimensions(row, "grid_dim", plan->grid);
    set_dimensions(row, "block_dim", plan->block);
    row_set_number(row, "register_count", plan->registers);
    row_set_number(row, "scalar_register_count", plan->scalar_registers);
    row_set_number(row, "shared_memory_bytes", plan->shared_bytes);
    row_set_number(row, "barriers", plan->barriers);
}

void row_set_occupancy(json_t **row, const struct occupancy *occupancy)
{
    json_t *limiters = json_array();
    for (enum occupancy_resource resource = 0; resource < OCCUPANCY_RESOURCES; resource++)
        if (occupancy->blocks_by[resource] == occupancy->blocks)
            row_append(&limiters, json_string(occupancy_resource_name(resource)));
    row_set(row, "limiters", limiters);
    row_set_number(row, "blocks_per_sm", occupancy->blocks);
    row_set_number(row, "warps_per_sm", occupancy->warps);
    row_set_real(row, "occupancy", occupancy->fraction);
}

static void set_limits(json_t **row, const struct occupancy *occupancy)
{
    for (enum occupancy_resource resource = 0; resource < OCCUPANCY_RESOURCES; resource++) {
        char key[32];
        int32_t blocks = occupancy->blocks_by[resource];
        (void)snprintf(key, sizeof(key), "limit_%s", occupancy_resource_name(resource));
        row_set_number(row, key, blocks == OCCUPANCY_UNLIMITED ? UNKNOWN : blocks);
    }
}

static void set_waves(json_t **row, const struct plan *plan)
{
    struct occupancy_waves waves;
    if (!plan_waves(plan, &waves))
        return;
    row_set_real(row, "waves", waves.waves);
    row_set_number(row, "wave_blocks", waves.wave_blocks);
    row_set_number(row, "tail_blocks", waves.tail_blocks);
    row_set_real(row, "wave_efficiency", waves.efficiency);
}

static void set_best_block(json_t **row, const struct plan *plan)
{
    struct occupancy occupancy;
    int32_t threads = plan_best_block(plan, &occupancy);
    if (!threads)
        return;
    row_set_number(row, "best_block", threads);
    row_set_real(row, "best_occupancy", occupancy.fraction);
    if (plan->model.sm_count)
        row_set_number(row, "best_min_grid", (int64_t)occupancy.blocks * plan->model.sm_count);
}

static void set_next_step(json_t **row, const struct plan *plan)
{
    const struct gpu_arch *arch = plan->model.arch;
    struct occupancy_demand demand = plan_demand(plan);
    struct occupancy_step step;
    if (!occupancy_next_step(arch, &demand, &step) && !occupancy_next_block(arch, &demand, &step))
        return;

    char text[OCCUPANCY_STEP_TEXT_SIZE];
    occupancy_format_step(arch, &demand, &step, text);
    row_set_text(row, "next_step", text);
    row_set_real(row, "next_occupancy", step.occupancy.fraction);
    row_set_number(row, "next_block", step.demand.threads);
    row_set_number(row, "next_register_count", step.demand.registers);
    row_set_number(row, "next_shared_memory_bytes", step.demand.shared_bytes);
}

void plan_set_results(json_t **row, const struct plan *plan)
{
    struct occupancy occupancy = plan_occupancy(plan);
    row_set_occupancy(row, &occupancy);
    set_limits(row, &occupancy);
    set_waves(row, plan);
    set_best_block(row, plan);
    if (!plan_has_excess_dimension(plan))
        set_next_step(row, plan);
    if (occupancy.blocks > 0)
        return;

    struct buf reason = {0};
    plan_put_refusal(&reason, plan);
    const char *text = buf_text(&reason);
    row_set(row, "reason", reason.failed ? NULL : json_string(text));
    buf_free(&reason);
}
