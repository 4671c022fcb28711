#include "ctl/occupancy/recorded.h"

#include <stdlib.h>

#include "ctl/kernel_order.h"
#include "ctl/nearby.h"
#include "ctl/occupancy/report.h"
#include "ctl/occupancy/rows.h"
#include "ctl/occupancy/sweep.h"
#include "ctl/occupancy/target.h"
#include "ctl/output/stream.h"

struct recorded {
    struct invocation *invocation;
    const struct gpu_model *model;
    struct kernel_totals totals;
    struct ranked_kernel *ranked;
    json_t *gpus;
};

/* One shape. Its texts are borrowed from `row`. */
struct entry {
    json_t *row;
    struct plan plan;
    const char *unknown; /* why there is no occupancy, or NULL */
};

/* A shape names only its architecture, so its SMs are known if the GPUs of that one agree. */
static struct gpu_model model_of(const json_t *gpus, const json_t *shape)
{
    const char *arch = row_text(shape, "gpu_arch");
    bool daemon_computed = *row_text(shape, "occupancy_limiters");
    struct gpu_model model = {.name = *arch ? arch : NULL, .arch = gpu_arch_find(arch)};
    bool first = true;

    for (size_t i = 0; i < json_array_size(gpus); i++) {
        const json_t *gpu = json_array_get(gpus, i);
        if (!*arch || strcmp(row_text(gpu, "arch"), arch) != 0)
            continue;
        const char *name = row_text(gpu, "name");
        int32_t sm_count = target_sm_count_of(gpu);
        model.name = *name && (first || strcmp(name, model.name) == 0) ? name : arch;
        model.sm_count = first || sm_count == model.sm_count ? sm_count : 0;
        if (!target_arch_of(gpu) && !daemon_computed)
            model.arch = NULL;
        first = false;
    }
    return model;
}

static void read_dimensions(const json_t *row, const char *key, int64_t sizes[3])
{
    for (size_t i = 0; i < 3; i++) {
        sizes[i] = json_integer_value(json_array_get(json_object_get(row, key), i));
        if (sizes[i] <= 0) {
            sizes[0] = sizes[1] = sizes[2] = 0;
            return;
        }
    }
}

static const char *why_unknown(const struct plan *plan, bool has_all_registers)
{
    if (!plan->model.arch)
        return "the GPU's architecture is not known: give --arch or --arch-file";
    if (!plan->block[0])
        return "the block was not recorded: give --block";
    if (plan->registers == UNKNOWN)
        return "the registers were not recorded: give --regs";
    if (plan->model.arch->vendor == GPU_VENDOR_AMD && !has_all_registers)
        return "a record does not say which of AMD's registers it counts: give --regs";
    if (plan->shared_bytes == UNKNOWN)
        return "shared memory was not recorded in full: give --smem and --dynamic-smem";
    return NULL;
}

/* Whether the recorded count is all the vector registers of an AMD GPU. */
static bool infer_scalars(struct plan *plan, const json_t *row)
{
    const struct gpu_arch *arch = gpu_arch_find(row_text(row, "gpu_arch"));
    double fraction = json_number_value(json_object_get(row, "theoretical_occupancy"));
    struct occupancy_demand demand = plan_demand(plan);

    if (!arch || arch != plan->model.arch || arch->vendor != GPU_VENDOR_AMD || !plan->block[0] ||
        !occupancy_infer_scalars(arch, fraction, &demand))
        return false;
    if (demand.scalar_registers)
        plan->scalar_registers = demand.scalar_registers;
    return true;
}

/* The caller frees `row`, which is NULL when out of memory. */
static struct entry entry_at(const struct recorded *recorded, size_t index)
{
    const struct occupancy_request *request = &recorded->invocation->options.occupancy;
    json_t *row = kernel_totals_row(&recorded->totals, recorded->ranked[index].total);
    struct plan plan = {
        .model = recorded->model->arch ? *recorded->model : model_of(recorded->gpus, row),
        .registers = row_number(row, "register_count"),
        .scalar_registers = UNKNOWN,
        .shared_bytes = row_number(row, "shared_memory_bytes"),
        .static_shared_bytes = row_number(row, "static_shared_bytes"),
        .barriers = UNKNOWN,
    };
    read_dimensions(row, "block_dim", plan.block);
    read_dimensions(row, "grid_dim", plan.grid);
    bool has_all_registers = infer_scalars(&plan, row) || request->registers != UNKNOWN;
    plan_amend(&plan, request);
    return (struct entry){row, plan, why_unknown(&plan, has_all_registers)};
}

static json_t *entry_to_row(const struct entry *entry)
{
    json_t *row = json_copy(entry->row);
    row_set(&row, "arch", json_incref(json_object_get(entry->row, "gpu_arch")));
    plan_set_launch(&row, &entry->plan);
    if (entry->unknown)
        row_set_text(&row, "reason", entry->unknown);
    else
        plan_set_results(&row, &entry->plan);
    return row;
}

static int print_rows(const struct recorded *recorded, struct error *error)
{
    const struct table_style *style = &recorded->invocation->options.output;
    struct table_layout layout = plan_rows_layout(true);
    int64_t count = (int64_t)recorded->totals.kernels.count;
    int64_t added = 0;

    struct table *table = NULL;
    int rc = table_open(style, &layout, &table, error);
    for (; rc == 0 && added < count && added < table_row_limit(style); added++) {
        struct entry entry = entry_at(recorded, (size_t)added);
        rc = table_add(table, entry_to_row(&entry), error);
        json_decref(entry.row);
    }
    if (rc == 0) {
        table_skip(table, count - added);
        rc = table_finish(table, &recorded->totals.coverage, error);
    }
    table_free(table);
    return rc;
}

/* Every shape counts, also those past --limit. Only JSON and CSV have a column for the reasons. */
static int check_shapes(const struct recorded *recorded, struct error *error)
{
    const struct table_style *style = &recorded->invocation->options.output;
    const char *first_unknown = NULL;
    size_t unknown = 0;
    int rc = 0;

    for (size_t i = 0; i < recorded->totals.kernels.count; i++) {
        struct entry entry = entry_at(recorded, i);
        if (!entry.row)
            return error_set(error, -ENOMEM, "out of memory");
        if (entry.unknown && unknown++ == 0)
            first_unknown = entry.unknown;
        if (!entry.unknown && rc == 0 && (rc = plan_check(&entry.plan, error)) < 0)
            error_format(error, "%.200s: %s", row_text(entry.row, "name"), error->text);
        json_decref(entry.row);
    }
    if (unknown && style->format == FORMAT_TABLE)
        stream_say(style->notes, "no occupancy for %zu of %zu shapes; for the first, %s", unknown,
                   recorded->totals.kernels.count, first_unknown);
    return rc;
}

static int print_sweep(const struct recorded *recorded, const struct entry *entry,
                       struct error *error)
{
    const struct options *options = &recorded->invocation->options;
    size_t count = recorded->totals.kernels.count;
    if (entry->unknown)
        return error_set(error, -ENODATA, "%s", entry->unknown);
    if (count > 1)
        stream_say(options->output.notes,
                   "%zu shapes match, and this is the one with the most time", count);
    return sweep_print(&options->output, options->occupancy.sweep, &entry->plan,
                       row_text(entry->row, "name"), &recorded->totals.coverage, error);
}

/* People get the whole report if they are shown only one shape. */
static int print_shapes(const struct recorded *recorded, const struct entry *first,
                        struct error *error)
{
    const struct table_style *style = &recorded->invocation->options.output;
    bool alone = recorded->totals.kernels.count == 1 || style->limit == 1;
    int rc;
    if (style->format == FORMAT_TABLE && alone && !first->unknown) {
        rc = plan_print_report(style, &first->plan, row_text(first->row, "name"), error);
        coverage_warn(&recorded->totals.coverage, style->notes);
    } else {
        rc = print_rows(recorded, error);
    }
    return rc < 0 ? rc : check_shapes(recorded, error);
}

static int print_recorded(struct recorded *recorded, struct error *error)
{
    if (recorded->totals.kernels.count == 0)
        return print_rows(recorded, error);
    recorded->ranked = kernel_order_apply(kernel_order_named(NULL), &recorded->totals);
    struct entry first = recorded->ranked ? entry_at(recorded, 0) : (struct entry){0};
    if (!first.row)
        return error_set(error, -ENOMEM, "out of memory");

    int rc = recorded->invocation->options.occupancy.sweep ? print_sweep(recorded, &first, error)
                                                           : print_shapes(recorded, &first, error);
    json_decref(first.row);
    return rc;
}

int recorded_print(struct invocation *invocation, const struct gpu_model *model)
{
    struct recorded recorded = {invocation, model, KERNEL_TOTALS_EMPTY, NULL, json_array()};
    struct coverage counted_with_the_shapes = {0};
    recorded.totals.by_shape = recorded.totals.by_gpu_size = true;

    int rc = kernel_totals_add(&recorded.totals, invocation);
    if (rc == 0 && !model->arch)
        rc = question_list(invocation, "gpus", recorded.gpus, &counted_with_the_shapes);
    if (rc == 0)
        rc = print_recorded(&recorded, &invocation->error);
    if (rc == 0 && recorded.totals.kernels.count == 0)
        nearby_say(invocation, &invocation->options.filter);

    json_decref(recorded.gpus);
    free(recorded.ranked);
    kernel_totals_free(&recorded.totals);
    return rc;
}
