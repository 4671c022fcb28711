#include "ctl/advice/remarks.h"

#include "base/arith.h"
#include "base/units.h"

static void put_share(struct buf *out, const struct workload *workload, int64_t part_ns)
{
    units_put_duration(out, part_ns);
    if (workload->total_ns <= 0)
        return;
    buf_puts(out, " (");
    units_put_fraction(out, (double)part_ns / (double)workload->total_ns);
    buf_puts(out, " of kernel time)");
}

void remarks_put_extent(struct buf *out, const struct advice *advice,
                        const struct workload *workload)
{
    buf_puts(out, advice->estimated ? "about " : "");
    put_share(out, workload, advice->total_ns);
    if (advice->idle_ns) {
        buf_puts(out, " and ");
        units_put_duration(out, advice->idle_ns);
        buf_puts(out, " of gaps");
    }
}

/* The time of the shapes that lack what a group of rules needs. */
static void put_unjudged(struct buf *out, const struct workload *workload)
{
    int64_t no_grid_ns = 0;
    int64_t no_occupancy_ns = 0;
    for (size_t i = 0; i < workload->kernel_count; i++) {
        const struct workload_kernel *kernel = &workload->kernels[i];
        for (size_t j = 0; j < kernel->shape_count; j++) {
            const struct workload_shape *shape = &kernel->shapes[j];
            const struct workload_launch *launch = &shape->launch;
            if (!launch->grid[0] || launch->sm_count <= 0)
                no_grid_ns = add_saturated(no_grid_ns, shape->total_ns);
            if (!launch->arch || !launch->block[0] || launch->registers < 0 ||
                launch->shared_bytes < 0)
                no_occupancy_ns = add_saturated(no_occupancy_ns, shape->total_ns);
        }
    }
    if (no_grid_ns) {
        buf_puts(out, "The grid or the GPU's SM count is not known for ");
        put_share(out, workload, no_grid_ns);
        buf_puts(out, ". ");
    }
    if (no_occupancy_ns) {
        buf_puts(out, "Occupancy and waves cannot be computed for ");
        put_share(out, workload, no_occupancy_ns);
        buf_puts(out, ". ");
    }
}

void remarks_put_limits(struct buf *out, const struct advice_list *list,
                        const struct gathered *gathered)
{
    const struct workload *workload = &gathered->workload;
    if (list->minor) {
        buf_puts(out, "Left out: ");
        units_put_counted(out, list->minor, "finding", "findings");
        buf_printf(out, " below %g%% of kernel time (--kernel shows a kernel's own). ",
                   100 * ADVICE_SHARE_MIN);
    }
    if (list->communication_ns) {
        buf_puts(out, "Communication kernels take ");
        put_share(out, workload, list->communication_ns);
        buf_puts(out, " and are not judged: they use few SMs by design, and their time "
                      "includes waiting for other GPUs. ");
    }
    put_unjudged(out, workload);
    if (gathered->kernels_with_code) {
        buf_puts(out, "PTX was found for ");
        units_put_counted(out, gathered->kernels_with_code, "kernel", "kernels");
        buf_puts(out, " with ");
        put_share(out, workload, gathered->with_code_ns);
        buf_puts(out, ". ");
    }
    if (gathered->gaps_sampled)
        buf_puts(out, "Gaps were measured on a sample of the launches. ");
    if (gathered->coverage.only_totals_left)
        buf_puts(out, "Gaps cannot be measured where only totals are left.");
}

const char *remarks_why_nothing(const struct workload *workload)
{
    if (workload->kernel_count == 0)
        return NO_LAUNCHES;
    return workload->total_ns > 0 ? "No rule found anything to change."
                                  : "No launch has a duration, so there is nothing to rank.";
}
