/* The statistics of each kernel or shape, merged from partial answers.
 *
 * Any page may add to any row, so all are held until the end. There can be millions, which is why a
 * row becomes JSON only when it is printed. */
#ifndef CTL_KERNEL_TOTALS_H
#define CTL_KERNEL_TOTALS_H

#include "base/dict.h"
#include "ctl/question.h"

struct kernel_total {
    const char *raw_name;
    const char *name;
    const char *shape; /* its values as a JSON array, the grid first; or NULL */
    struct stats stats;
};

struct kernel_totals {
    const char *node; /* only the daemon of this name counts; or NULL */
    bool by_shape;
    bool by_gpu_size;    /* a shape has a row for each SM count and warp size that it ran on */
    struct dict kernels; /* of struct kernel_total, whose texts are in the keys here and below */
    struct dict names;   /* of const char *: each one's own key */
    struct stats all;
    struct coverage coverage;
};

#define KERNEL_TOTALS_EMPTY ((struct kernel_totals){.kernels = DICT_OF(struct kernel_total)})

/* Asks, and merges the answer in. */
int kernel_totals_add(struct kernel_totals *totals, struct invocation *invocation);

/* Merges in the totals by shape, each with its kernel's. Returns 0 or -ENOMEM. */
int kernel_totals_add_shapes(struct kernel_totals *totals, const struct kernel_totals *shapes);

void kernel_totals_free(struct kernel_totals *totals);

/* Its names, its shape, row_set_stats() and "share" of the total time. NULL: out of memory. */
json_t *kernel_totals_row(const struct kernel_totals *totals, const struct kernel_total *total);

#endif
