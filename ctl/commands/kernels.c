/* `kernels`: a row for each kernel, or for each of its shapes. */
#include "ctl/commands/kernels.h"

#include <stdlib.h>

#include "base/array.h"
#include "ctl/kernel_order.h"
#include "ctl/nearby.h"

static const struct column all_columns[] = {
    {"name", "KERNEL", UNIT_KERNEL, 0},
    {"raw_name", NULL, UNIT_TEXT, 0},
    {"launches", "LAUNCHES", UNIT_COUNT, 0},
    {"total_ns", "TOTAL", UNIT_DURATION, 0},
    {"share", "SHARE", UNIT_FRACTION, 2},
    {"mean_ns", "MEAN", UNIT_DURATION, 1},
    {"min_ns", "MIN", UNIT_DURATION, 12},
    {"max_ns", "MAX", UNIT_DURATION, 10},
    {"p50_ns", "P50", UNIT_DURATION, 9},
    {"p95_ns", "P95", UNIT_DURATION, 11},
    {"p99_ns", "P99", UNIT_DURATION, 5},
    {"theoretical_occupancy", "OCC", UNIT_FRACTION, 3},
    {"achieved_occupancy", "ACHIEVED", UNIT_FRACTION, 4},

    /* From here on only by shape. */
    {"grid_dim", "GRID", UNIT_DIMS, 0},
    {"block_dim", "BLOCK", UNIT_DIMS, 0},
    {"cluster_dim", "CLUSTER", UNIT_DIMS, 8},
    {"register_count", "REGS", UNIT_ID, 4},
    {"shared_memory_bytes", "SMEM", UNIT_BYTES, 4},
    {"static_shared_bytes", NULL, UNIT_BYTES, 0},
    {"dynamic_shared_bytes", NULL, UNIT_BYTES, 0},
    {"local_memory_bytes", "LOCAL", UNIT_BYTES, 13},
    {"occupancy_limiters", "LIMITED BY", UNIT_TEXT, 6},
    {"gpu_arch", "ARCH", UNIT_TEXT, 14},
    {"folded", NULL, UNIT_TEXT, 0},
};

/* Returns how many there are. The one that the rows are sorted by is never dropped. */
static size_t choose_columns(struct column *columns, bool by_shape, const char *key)
{
    size_t count = 0;
    for (; count < ARRAY_LEN(all_columns); count++) {
        columns[count] = all_columns[count];
        if (!by_shape && columns[count].unit == UNIT_DIMS)
            break;
        if (strcmp(columns[count].key, key) == 0)
            columns[count].expendable = 0;
    }
    return count;
}

static int add_rows(struct table *table, const struct kernel_totals *totals,
                    const struct kernel_order *order, int64_t limit, struct error *error)
{
    struct ranked_kernel *ranked = kernel_order_apply(order, totals);
    if (!ranked)
        return error_set(error, -ENOMEM, "out of memory");

    int64_t count = (int64_t)totals->kernels.count;
    int64_t added = 0;
    int rc = 0;
    for (; rc == 0 && added < count && added < limit; added++)
        rc = table_add(table, kernel_totals_row(totals, ranked[added].total), error);
    table_skip(table, count - added);
    free(ranked);
    return rc;
}

int kernels_print(struct invocation *invocation, const struct kernel_totals *totals)
{
    const struct table_style *style = &invocation->options.output;
    const struct kernel_order *order = kernel_order_named(invocation->options.sort);
    struct error *error = &invocation->error;
    struct column columns[ARRAY_LEN(all_columns)];
    struct table_layout layout = {
        .columns = columns,
        .column_count = choose_columns(columns, totals->by_shape, order->key),
        .noun = totals->by_shape ? "shapes" : "kernels",
        .empty = NO_LAUNCHES,
    };

    struct table *table = NULL;
    int rc = table_open(style, &layout, &table, error);
    if (rc == 0)
        rc = add_rows(table, totals, order, table_row_limit(style), error);
    if (rc == 0)
        rc = table_finish(table, &totals->coverage, error);
    table_free(table);
    return rc;
}

int command_kernels(struct invocation *invocation)
{
    const char *by = invocation->options.by;
    struct kernel_totals totals = KERNEL_TOTALS_EMPTY;
    totals.by_shape = by && strcmp(by, "shape") == 0;
    int rc = kernel_totals_add(&totals, invocation);
    if (rc == 0)
        rc = kernels_print(invocation, &totals);
    if (rc == 0 && totals.kernels.count == 0)
        nearby_say(invocation, &invocation->options.filter);
    kernel_totals_free(&totals);
    return rc;
}
