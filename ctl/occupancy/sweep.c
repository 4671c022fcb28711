#include "ctl/occupancy/sweep.h"

#include <errno.h>

#include "base/arith.h"
#include "base/array.h"
#include "ctl/occupancy/report.h"
#include "ctl/occupancy/rows.h"
#include "ctl/output/curve.h"
#include "ctl/output/stream.h"
#include "ctl/output/terminal.h"

enum {
    SHARED_POINTS_MAX = 4096
};

enum input {
    INPUT_BLOCK,
    INPUT_REGISTERS,
    INPUT_SHARED,
};

static const struct {
    const char *word;
    const char *heading;
    const char *unit;
} inputs[] = {
    [INPUT_BLOCK] = {"block", "THREADS", "threads in a block"},
    [INPUT_REGISTERS] = {"regs", "REGISTERS", "registers of a thread"},
    [INPUT_SHARED] = {"smem", "SHARED BYTES", "shared bytes of a block"},
};

struct sweep {
    const struct plan *plan;
    enum input input;
    int64_t first;
    int64_t step;
    int64_t last;
    int64_t present; /* the plan's own value, or UNKNOWN */
};

static struct sweep sweep_of(const char *word, const struct plan *plan)
{
    const struct gpu_arch *arch = plan->model.arch;
    if (strcmp(word, inputs[INPUT_BLOCK].word) == 0)
        return (struct sweep){plan,
                              INPUT_BLOCK,
                              min_i64(arch->warp_size, arch->threads_per_block),
                              arch->warp_size,
                              arch->threads_per_block,
                              plan_volume(plan->block)};
    if (strcmp(word, inputs[INPUT_REGISTERS].word) == 0)
        return (struct sweep){plan,
                              INPUT_REGISTERS,
                              1,
                              1,
                              gpu_arch_compiled_registers(arch),
                              plan->registers ? plan->registers : UNKNOWN};
    int64_t step =
        round_up_i64((arch->shared_bytes_per_block - 1) / SHARED_POINTS_MAX + 1, arch->shared_unit);
    return (struct sweep){
        plan, INPUT_SHARED, 0, step, arch->shared_bytes_per_block, plan->shared_bytes};
}

static size_t point_count(const struct sweep *sweep)
{
    return (size_t)(round_up_i64(sweep->last - sweep->first, sweep->step) / sweep->step) + 1;
}

static int64_t value_at(const struct sweep *sweep, size_t point)
{
    return min_i64(sweep->first + (int64_t)point * sweep->step, sweep->last);
}

/* The first point at or above the plan's value, since hardware rounds up; SIZE_MAX if none. */
static size_t present_point(const struct sweep *sweep)
{
    if (sweep->present == UNKNOWN || sweep->present > sweep->last)
        return SIZE_MAX;
    int64_t offset = max_i64(sweep->present - sweep->first, 0);
    return (size_t)(round_up_i64(offset, sweep->step) / sweep->step);
}

static struct plan plan_at(const struct sweep *sweep, size_t point)
{
    struct plan plan = *sweep->plan;
    int64_t value = value_at(sweep, point);
    if (sweep->input == INPUT_BLOCK)
        memcpy(plan.block, (int64_t[3]){value, 1, 1}, sizeof(plan.block));
    else if (sweep->input == INPUT_REGISTERS)
        plan.registers = value;
    else
        plan.shared_bytes = value;
    return plan;
}

static struct occupancy occupancy_at(const struct sweep *sweep, size_t point)
{
    struct plan plan = plan_at(sweep, point);
    return plan_occupancy(&plan);
}

static int print_points(const struct table_style *style, const struct sweep *sweep,
                        const struct coverage *coverage, struct error *error)
{
    static const struct column columns[] = {
        {"block_threads", NULL, UNIT_ID, 0},
        {"register_count", NULL, UNIT_ID, 0},
        {"shared_memory_bytes", NULL, UNIT_BYTES, 0},
        {"blocks_per_sm", NULL, UNIT_COUNT, 0},
        {"warps_per_sm", NULL, UNIT_COUNT, 0},
        {"occupancy", NULL, UNIT_FRACTION, 0},
        {"limiters", NULL, UNIT_TEXT, 0},
    };
    static const struct table_layout layout = {columns, ARRAY_LEN(columns), "values", NULL, false};

    struct table *table = NULL;
    int rc = table_open(style, &layout, &table, error);
    for (size_t point = 0; rc == 0 && point < point_count(sweep); point++) {
        struct plan plan = plan_at(sweep, point);
        struct occupancy occupancy = plan_occupancy(&plan);
        json_t *row = json_object();
        row_set_number(&row, "block_threads", plan_volume(plan.block));
        plan_set_launch(&row, &plan);
        row_set_occupancy(&row, &occupancy);
        rc = table_add(table, row, error);
    }
    if (rc == 0)
        rc = table_finish(table, coverage, error);
    table_free(table);
    return rc;
}

/* The last point from `point` on that has as many blocks and warps. */
static size_t end_of_step(const struct sweep *sweep, size_t point)
{
    struct occupancy level = occupancy_at(sweep, point);
    for (; point + 1 < point_count(sweep); point++) {
        struct occupancy next = occupancy_at(sweep, point + 1);
        if (next.blocks != level.blocks || next.warps != level.warps)
            break;
    }
    return point;
}

static json_t *step_to_row(const struct sweep *sweep, size_t first, size_t last)
{
    struct occupancy occupancy = occupancy_at(sweep, last);
    size_t present = present_point(sweep);
    json_t *row = json_object();
    row_set_text(&row, "here", present >= first && present <= last ? ">" : " ");
    row_set_number(&row, "up_to", value_at(sweep, last));
    row_set_occupancy(&row, &occupancy);
    return row;
}

static int print_steps(const struct table_style *style, const struct sweep *sweep,
                       const struct coverage *coverage, struct error *error)
{
    char heading[32];
    (void)snprintf(heading, sizeof(heading), "%s UP TO", inputs[sweep->input].heading);
    const struct column columns[] = {
        {"here", " ", UNIT_TEXT, 0},
        {"up_to", heading, UNIT_ID, 0},
        {"blocks_per_sm", "BLOCKS/SM", UNIT_COUNT, 2},
        {"warps_per_sm", "WARPS/SM", UNIT_COUNT, 3},
        {"occupancy", "OCC", UNIT_FRACTION, 0},
        {"limiters", "LIMITED BY", UNIT_TEXT, 1},
    };
    struct table_layout layout = {columns, ARRAY_LEN(columns), "steps", NULL, false};
    struct table_style whole = *style;
    if (whole.limit == LIMIT_DEFAULT)
        whole.limit = LIMIT_NONE;

    struct table *table = NULL;
    int rc = table_open(&whole, &layout, &table, error);
    for (size_t first = 0, last; rc == 0 && first < point_count(sweep); first = last + 1) {
        last = end_of_step(sweep, first);
        rc = table_add(table, step_to_row(sweep, first, last), error);
    }
    if (rc == 0)
        rc = table_finish(table, coverage, error);
    table_free(table);
    return rc;
}

static double height_at(const void *sweep, size_t point)
{
    return occupancy_at(sweep, point).fraction;
}

static int print_curve(const struct table_style *style, const struct sweep *sweep,
                       const char *kernel, struct error *error)
{
    struct curve curve = {
        .height_at = height_at,
        .context = sweep,
        .point_count = point_count(sweep),
        .marked = present_point(sweep),
        .first = sweep->first,
        .last = sweep->last,
        .unit = inputs[sweep->input].unit,
    };
    struct plan subject = *sweep->plan;
    if (sweep->input == INPUT_REGISTERS)
        subject.registers = sweep->present;

    struct buf out = {0};
    plan_put_subject(&out, style, &subject, kernel);
    buf_putc(&out, '\n');
    curve_put(&out, &curve, terminal_of(style->stream).width);
    buf_putc(&out, '\n');
    int rc = stream_write(style->stream, &out, error);
    buf_free(&out);
    return rc;
}

static int check_that_some_run(const struct sweep *sweep, struct error *error)
{
    for (size_t point = 0; point < point_count(sweep); point++)
        if (occupancy_at(sweep, point).blocks > 0)
            return 0;

    struct plan least = plan_at(sweep, 0);
    struct buf reason = {0};
    plan_put_refusal(&reason, &least);
    error_format(error, "the launch cannot run with any number of %s: %s",
                 inputs[sweep->input].unit, buf_text(&reason));
    buf_free(&reason);
    return -ERANGE;
}

int sweep_print(const struct table_style *style, const char *input, const struct plan *plan,
                const char *kernel, const struct coverage *coverage, struct error *error)
{
    struct sweep sweep = sweep_of(input, plan);
    int rc = style->format == FORMAT_TABLE ? print_curve(style, &sweep, kernel, error)
                                           : print_points(style, &sweep, coverage, error);
    if (rc == 0 && style->format == FORMAT_TABLE)
        rc = print_steps(style, &sweep, coverage, error);
    return rc < 0 ? rc : check_that_some_run(&sweep, error);
}
