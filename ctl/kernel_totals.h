/* The statistics of each kernel, merged from partial answers. */
#ifndef CTL_KERNEL_TOTALS_H
#define CTL_KERNEL_TOTALS_H

#include "base/dict.h"
#include "ctl/question.h"

enum kernel_totals_flag {
    TOTALS_BY_SHAPE = 1 << 0,
    TOTALS_WITH_BUSY = 1 << 1,
};

struct kernel_total {
    json_t *identity; /* name, raw_name and the keys of the shape */
    struct stats stats;
};

struct kernel_totals {
    struct dict kernels; /* of struct kernel_total */
    struct stats all;
    int64_t busy_ns; /* UNKNOWN if any daemon could not tell */
    struct coverage coverage;
};

#define KERNEL_TOTALS_EMPTY ((struct kernel_totals){.kernels = DICT_OF(struct kernel_total)})

/* Fills `totals`, which must be freed even after a failure. */
int kernel_totals_ask(struct kernel_totals *totals, struct invocation *invocation, unsigned flags);

/* Merges one more answer into them. */
int kernel_totals_add(struct kernel_totals *totals, struct invocation *invocation, unsigned flags);
void kernel_totals_free(struct kernel_totals *totals);

/* An array with a row for each kernel: its identity, row_set_stats() and "share" of the total time.
 * Sorted by the key, as order_rows() spells it, then largest total first. NULL: out of memory. */
json_t *kernel_totals_rows(const struct kernel_totals *totals, const char *first_key);

#endif
