/* A report's kernels by total time, each with its histogram and its heaviest shapes. */
#ifndef CTL_REPORT_KERNEL_ROWS_H
#define CTL_REPORT_KERNEL_ROWS_H

#include "ctl/kernel_order.h"

enum {
    KERNEL_ROW_BARS = 32,
    KERNEL_ROW_SHAPES = 8,
};

/* A zeroed one is empty. */
struct kernel_rows {
    size_t count;
    struct kernel_totals totals;
    struct ranked_kernel *ranked;
    struct kernel_totals shapes; /* has the coverage; the totals are its sums */
    struct dict shapes_by_kernel;
};

/* They must be freed also after a failure. */
int kernel_rows_ask(struct kernel_rows *rows, struct invocation *invocation);
void kernel_rows_free(struct kernel_rows *rows);

/* A new row: kernel_totals_row(), and "histogram", "shape_count" and "shapes". NULL when out of
 * memory. */
json_t *kernel_rows_at(const struct kernel_rows *rows, size_t index);

#endif
