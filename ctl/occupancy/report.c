#include "ctl/occupancy/report.h"

#include "base/array.h"
#include "base/text.h"
#include "base/units.h"
#include "ctl/output/stream.h"
#include "ctl/output/terminal.h"
#include "gpu/occupancy_step.h"

enum {
    LABEL_WIDTH = 12,
    KERNEL_WIDTH = 200,
    STATIC_SHARED_MAX = 48 * 1024,
};

struct report {
    struct buf *out;
    struct buf line;
    struct terminal terminal;
    const struct plan *plan;
};

/* Moves the line to the output, after its label. */
static void end_line(struct report *report, const char *label)
{
    terminal_put_colour(report->out, &report->terminal, COLOUR_BOLD);
    buf_printf(report->out, "%-*s", LABEL_WIDTH, label);
    terminal_put_colour(report->out, &report->terminal, "");
    terminal_put_wrapped(report->out, buf_text(&report->line), LABEL_WIDTH, report->terminal.width);
    report->out->failed |= report->line.failed;
    buf_clear(&report->line);
}

static void put_kernel(struct report *report, const char *kernel, bool full)
{
    struct buf name = {0};
    text_put_printable(&name, kernel, strlen(kernel));
    terminal_put_fitted(&report->line, buf_text(&name), full ? WIDTH_UNLIMITED : KERNEL_WIDTH);
    report->line.failed |= name.failed;
    buf_free(&name);
    end_line(report, "Kernel");
}

static void put_gpu(struct report *report)
{
    const struct gpu_model *model = &report->plan->model;
    text_put_printable(&report->line, model->name, strlen(model->name));
    if (strcmp(model->name, model->arch->name) != 0)
        buf_printf(&report->line, ", %s", model->arch->name);
    if (model->sm_count) {
        buf_puts(&report->line, ", ");
        units_put_counted(&report->line, model->sm_count, "SM", "SMs");
    }
    end_line(report, "GPU");
}

static void put_also(struct buf *line, int64_t count, const char *one, const char *many)
{
    if (count == UNKNOWN)
        return;
    buf_puts(line, ", ");
    units_put_counted(line, count, one, many);
}

static void put_block(struct report *report)
{
    const struct plan *plan = report->plan;
    struct buf *line = &report->line;
    units_put_counted(line, plan_volume(plan->block), "thread", "threads");
    buf_puts(line, plan->block_was_chosen ? " (no --block given)" : "");
    put_also(line, plan->registers, "register each", "registers each");
    put_also(line, plan->scalar_registers, "scalar register", "scalar registers");
    put_also(line, plan->shared_bytes, "shared byte", "shared bytes");
    put_also(line, plan->barriers, "barrier", "barriers");
    end_line(report, "Block");
}

void plan_put_subject(struct buf *out, const struct table_style *style, const struct plan *plan,
                      const char *kernel)
{
    struct report report = {.out = out, .terminal = terminal_of(style->stream), .plan = plan};
    if (kernel)
        put_kernel(&report, kernel, style->full);
    put_gpu(&report);
    put_block(&report);
    buf_free(&report.line);
}

static void put_occupancy(struct report *report, const struct occupancy *occupancy)
{
    struct buf *line = &report->line;
    units_put_fraction(line, occupancy->fraction);
    buf_puts(line, ": ");
    units_put_counted(line, occupancy->blocks, "block", "blocks");
    buf_printf(line, " and %d of %d warps on an SM", occupancy->warps,
               report->plan->model.arch->warps_per_sm);
    end_line(report, "Occupancy");
}

static void put_limits(struct report *report, const struct occupancy *occupancy)
{
    buf_printf(report->out, "\n%*s%-13s  %9s\n", LABEL_WIDTH, "", "RESOURCE", "BLOCKS/SM");
    for (enum occupancy_resource resource = 0; resource < OCCUPANCY_RESOURCES; resource++) {
        int32_t blocks = occupancy->blocks_by[resource];
        buf_printf(report->out, "%*s%-13s  ", LABEL_WIDTH, "", occupancy_resource_name(resource));
        if (blocks == OCCUPANCY_UNLIMITED)
            buf_printf(report->out, "%9s\n", "-");
        else
            buf_printf(report->out, "%9d%s\n", blocks,
                       blocks == occupancy->blocks ? "  binds" : "");
    }
    buf_putc(report->out, '\n');
}

static void put_waves(struct report *report)
{
    struct buf *line = &report->line;
    struct occupancy_waves waves;
    if (!plan_waves(report->plan, &waves)) {
        buf_puts(line, "not known without the number of SMs: give --sms, or a product as --arch");
        end_line(report, "Waves");
        return;
    }

    buf_printf(line, "%.2f: ", waves.waves);
    units_put_counted(line, plan_volume(report->plan->grid), "block", "blocks");
    buf_puts(line, " in waves of ");
    units_put_count(line, waves.wave_blocks);
    end_line(report, "Waves");

    if (waves.tail_blocks) {
        units_put_counted(line, waves.tail_blocks, "block fills ", "blocks fill ");
        units_put_fraction(line, (double)waves.tail_blocks / (double)waves.wave_blocks);
        buf_printf(line, " of the %s wave", waves.full_waves ? "last" : "only");
    } else {
        buf_puts(line, "none");
    }
    if (waves.tail_blocks && waves.full_waves) {
        buf_puts(line, "; all waves together are ");
        units_put_fraction(line, waves.efficiency);
        buf_puts(line, " full");
    }
    end_line(report, "Tail");
}

static void put_best_block(struct report *report)
{
    struct buf *line = &report->line;
    struct occupancy occupancy;
    int32_t threads = plan_best_block(report->plan, &occupancy);
    if (!threads)
        return;
    units_put_counted(line, threads, "thread: ", "threads: ");
    units_put_fraction(line, occupancy.fraction);
    if (report->plan->model.sm_count) {
        buf_puts(line, ", and a grid of ");
        units_put_count(line, (int64_t)occupancy.blocks * report->plan->model.sm_count);
        buf_puts(line, " fills the GPU");
    }
    end_line(report, "Best block");
}

static void put_steps(struct report *report)
{
    static bool (*const finders[])(const struct gpu_arch *, const struct occupancy_demand *,
                                   struct occupancy_step *) = {occupancy_next_step,
                                                               occupancy_next_block};
    const struct gpu_arch *arch = report->plan->model.arch;
    struct occupancy_demand demand = plan_demand(report->plan);
    const char *label = "Next step";

    for (size_t i = 0; i < ARRAY_LEN(finders); i++) {
        struct occupancy_step step;
        char text[OCCUPANCY_STEP_TEXT_SIZE];
        if (!finders[i](arch, &demand, &step))
            continue;
        occupancy_format_step(arch, &demand, &step, text);
        buf_puts(&report->line, text);
        end_line(report, label);
        label = "";
    }
}

/* The calculation takes the sum, as NVIDIA's does, but a launch has to ask in the right way. */
static void put_opt_in(struct report *report)
{
    const struct plan *plan = report->plan;
    if (plan->model.arch->vendor != GPU_VENDOR_NVIDIA || plan->shared_bytes <= STATIC_SHARED_MAX)
        return;
    buf_puts(&report->line,
             plan->static_shared_bytes > STATIC_SHARED_MAX
                 ? "portable code has at most 48 KiB of static shared memory: make the rest dynamic"
                 : "shared memory over 48 KiB needs cudaFuncAttributeMaxDynamicSharedMemorySize");
    end_line(report, "Note");
}

int plan_print_report(const struct table_style *style, const struct plan *plan, const char *kernel,
                      struct error *error)
{
    struct buf out = {0};
    struct report report = {.out = &out, .terminal = terminal_of(style->stream), .plan = plan};
    struct occupancy occupancy = plan_occupancy(plan);

    plan_put_subject(&out, style, plan, kernel);
    put_occupancy(&report, &occupancy);
    put_limits(&report, &occupancy);
    if (occupancy.blocks && plan->grid[0])
        put_waves(&report);
    put_best_block(&report);
    if (!plan_has_excess_dimension(plan))
        put_steps(&report);
    if (occupancy.blocks && !kernel)
        put_opt_in(&report);

    int rc = stream_write(style->stream, &out, error);
    buf_free(&report.line);
    buf_free(&out);
    return rc;
}
