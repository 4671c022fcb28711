/* One launch on one GPU, and all that `occupancy` works out about it. */
#ifndef CTL_OCCUPANCY_PLAN_H
#define CTL_OCCUPANCY_PLAN_H

#include "base/buf.h"
#include "ctl/occupancy/request.h"
#include "gpu/occupancy.h"

/* What is not known is UNKNOWN, or for dimensions all 0. */
struct plan {
    struct gpu_model model;
    int64_t block[3];
    int64_t grid[3];
    int64_t registers;
    int64_t scalar_registers;
    int64_t shared_bytes;
    int64_t static_shared_bytes;
    int64_t barriers;
    bool block_was_chosen; /* by kstat, since none was given */
};

/* The launch that the command line describes. Without --block it has the best block size. */
struct plan plan_of_request(const struct occupancy_request *request, const struct gpu_model *model);

/* Replaces what the command line gives, and keeps the rest. */
void plan_amend(struct plan *plan, const struct occupancy_request *request);

/* The rest needs an architecture, a block, registers and shared memory. */
struct occupancy_demand plan_demand(const struct plan *plan);

/* Whether one dimension of the block or the grid is more than the GPU takes. */
bool plan_has_excess_dimension(const struct plan *plan);

/* As occupancy_compute(), but with no blocks where there is such a dimension. */
struct occupancy plan_occupancy(const struct plan *plan);

/* Why it has no blocks. */
void plan_put_refusal(struct buf *out, const struct plan *plan);

/* Returns 0, or -ERANGE with that reason. */
int plan_check(const struct plan *plan, struct error *error);

/* 0 if no size can run. */
int32_t plan_best_block(const struct plan *plan, struct occupancy *occupancy);

/* False without a grid, a number of SMs, or blocks that can run. */
bool plan_waves(const struct plan *plan, struct occupancy_waves *out);

/* The product of three dimensions, or INT64_MAX. */
int64_t plan_volume(const int64_t sizes[3]);

#endif
