#include "ctl/report/kernel_rows.h"

#include <stdlib.h>

#include "base/arith.h"

struct kernel_shapes {
    size_t count;
    const struct kernel_total *heaviest[KERNEL_ROW_SHAPES];
};

static int group_shapes(struct kernel_rows *rows)
{
    struct ranked_kernel *ranked = kernel_order_apply(kernel_order_named(NULL), &rows->shapes);
    int rc = ranked ? 0 : -ENOMEM;
    for (size_t i = 0; rc == 0 && i < rows->shapes.kernels.count; i++) {
        const struct kernel_total *shape = ranked[i].total;
        struct kernel_shapes *shapes =
            dict_add(&rows->shapes_by_kernel, shape->raw_name, strlen(shape->raw_name), NULL);
        if (!shapes)
            rc = -ENOMEM;
        else if (shapes->count++ < KERNEL_ROW_SHAPES)
            shapes->heaviest[shapes->count - 1] = shape;
    }
    free(ranked);
    return rc;
}

int kernel_rows_ask(struct kernel_rows *rows, struct invocation *invocation)
{
    *rows = (struct kernel_rows){.totals = KERNEL_TOTALS_EMPTY,
                                 .shapes = KERNEL_TOTALS_EMPTY,
                                 .shapes_by_kernel = DICT_OF(struct kernel_shapes)};
    rows->shapes.by_shape = true;
    int rc = kernel_totals_add(&rows->shapes, invocation);
    if (rc == 0)
        rc = question_explain(kernel_totals_add_shapes(&rows->totals, &rows->shapes),
                              &invocation->error);
    if (rc < 0)
        return rc;

    rows->count = rows->totals.kernels.count;
    rows->ranked = kernel_order_apply(kernel_order_named(NULL), &rows->totals);
    return question_explain(rows->ranked ? group_shapes(rows) : -ENOMEM, &invocation->error);
}

void kernel_rows_free(struct kernel_rows *rows)
{
    dict_free(&rows->shapes_by_kernel);
    kernel_totals_free(&rows->shapes);
    free(rows->ranked);
    kernel_totals_free(&rows->totals);
}

/* Each bar is the same number of whole bins, so its count is exact and the scale is logarithmic. */
static json_t *histogram_of(const struct histogram *histogram)
{
    if (histogram->count == 0)
        return json_null();
    uint32_t first = histogram->entries[0].bin;
    uint32_t bins = histogram->entries[histogram->count - 1].bin - first + 1;
    uint32_t width = (bins + KERNEL_ROW_BARS - 1) / KERNEL_ROW_BARS;
    int64_t sums[KERNEL_ROW_BARS] = {0};
    for (size_t i = 0; i < histogram->count; i++) {
        int64_t *sum = &sums[(histogram->entries[i].bin - first) / width];
        *sum = add_saturated(*sum, histogram->entries[i].count);
    }

    json_t *edges = json_pack("[I]", (json_int_t)histogram_bin_start(first));
    json_t *counts = json_array();
    for (uint32_t bar = 0; bar * width < bins; bar++) {
        row_append(&edges, json_integer(histogram_bin_start(first + (bar + 1) * width)));
        row_append(&counts, json_integer(sums[bar]));
    }
    json_t *object = json_object();
    row_set(&object, "edges_ns", edges);
    row_set(&object, "launches", counts);
    return object;
}

static json_t *shape_row(const struct kernel_rows *rows, const struct kernel_total *shape)
{
    json_t *row = kernel_totals_row(&rows->shapes, shape);
    json_object_del(row, "name");
    json_object_del(row, "raw_name");
    return row;
}

json_t *kernel_rows_at(const struct kernel_rows *rows, size_t index)
{
    const struct kernel_total *total = rows->ranked[index].total;
    const struct kernel_shapes *shapes =
        dict_find(&rows->shapes_by_kernel, total->raw_name, strlen(total->raw_name));
    json_t *heaviest = json_array();
    for (size_t i = 0; shapes && i < min_size(shapes->count, KERNEL_ROW_SHAPES); i++)
        row_append(&heaviest, shape_row(rows, shapes->heaviest[i]));

    json_t *row = kernel_totals_row(&rows->totals, total);
    row_set(&row, "histogram", histogram_of(&total->stats.durations));
    row_set_number(&row, "shape_count", shapes ? (int64_t)shapes->count : UNKNOWN);
    row_set(&row, "shapes", heaviest);
    return row;
}
