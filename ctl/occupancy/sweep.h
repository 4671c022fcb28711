/* Occupancy over every value of one input, while the others stay. */
#ifndef CTL_OCCUPANCY_SWEEP_H
#define CTL_OCCUPANCY_SWEEP_H

#include "ctl/occupancy/plan.h"
#include "ctl/output/table.h"

/* `input` is "block", "regs" or "smem". People get a curve and its steps, JSON and CSV a row for
 * each value. `kernel` and `coverage` are those of a recording, or NULL. Fails after printing if
 * the launch can run at no value. */
int sweep_print(const struct table_style *style, const char *input, const struct plan *plan,
                const char *kernel, const struct coverage *coverage, struct error *error);

#endif
