#include "ctl/commands/kernels.h"

#include "base/array.h"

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

/* The words of --sort. Low occupancy is what one looks for, so it comes first. */
static const struct {
    const char *word;
    const char *key;
} orders[] = {
    {"total", "-total_ns"},
    {"launches", "-launches"},
    {"mean", "-mean_ns"},
    {"min", "-min_ns"},
    {"max", "-max_ns"},
    {"p50", "-p50_ns"},
    {"p95", "-p95_ns"},
    {"p99", "-p99_ns"},
    {"occupancy", "theoretical_occupancy"},
    {"achieved", "achieved_occupancy"},
    {"name", "name"},
};

static const char *sort_key(const char *word)
{
    for (size_t i = 0; word && i < ARRAY_LEN(orders); i++)
        if (strcmp(orders[i].word, word) == 0)
            return orders[i].key;
    return orders[0].key;
}

/* Returns how many there are. The one that the rows are sorted by is never dropped. */
static size_t choose_columns(struct column *columns, bool by_shape, const char *key)
{
    size_t count = 0;
    for (; count < ARRAY_LEN(all_columns); count++) {
        columns[count] = all_columns[count];
        if (!by_shape && columns[count].unit == UNIT_DIMS)
            break;
        if (strcmp(columns[count].key, key + (key[0] == '-')) == 0)
            columns[count].expendable = 0;
    }
    return count;
}

static bool is_by_shape(const struct options *options)
{
    return options->by && strcmp(options->by, "shape") == 0;
}

int kernels_print(struct invocation *invocation, const struct kernel_totals *totals)
{
    const struct options *options = &invocation->options;
    bool by_shape = is_by_shape(options);
    const char *key = sort_key(options->sort);
    struct column columns[ARRAY_LEN(all_columns)];
    struct table_layout layout = {
        .columns = columns,
        .column_count = choose_columns(columns, by_shape, key),
        .noun = by_shape ? "shapes" : "kernels",
        .empty = NO_LAUNCHES,
    };

    json_t *rows = kernel_totals_rows(totals, key);
    int rc = table_print(&options->output, &layout, rows, &totals->coverage, &invocation->error);
    json_decref(rows);
    return rc;
}

int command_kernels(struct invocation *invocation)
{
    struct kernel_totals totals;
    unsigned flags = is_by_shape(&invocation->options) ? TOTALS_BY_SHAPE : 0;
    int rc = kernel_totals_ask(&totals, invocation, flags);
    if (rc == 0)
        rc = kernels_print(invocation, &totals);
    kernel_totals_free(&totals);
    return rc;
}
