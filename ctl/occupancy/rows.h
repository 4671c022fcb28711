/* A plan as a row of a table. */
#ifndef CTL_OCCUPANCY_ROWS_H
#define CTL_OCCUPANCY_ROWS_H

#include "ctl/occupancy/plan.h"
#include "ctl/output/table.h"

/* The recorded one starts with the kernel and its time. */
struct table_layout plan_rows_layout(bool recorded);

/* The GPU and the launch, as far as they are known. */
void plan_set_launch(json_t **row, const struct plan *plan);

/* blocks_per_sm, warps_per_sm, occupancy and limiters. */
void row_set_occupancy(json_t **row, const struct occupancy *occupancy);

/* All that follows from the launch. */
void plan_set_results(json_t **row, const struct plan *plan);

#endif
