#include "ctl/occupancy/plan.h"

#include <errno.h>
#include <inttypes.h>

#include "base/arith.h"
#include "gpu/occupancy_refusal.h"

/* The same on every NVIDIA architecture. A block's x and y are bounded by its threads. */
static const int64_t block_limits[3] = {INT64_MAX, INT64_MAX, 64};
static const int64_t grid_limits[3] = {INT32_MAX, 65535, 65535};

int64_t plan_volume(const int64_t sizes[3])
{
    return multiply_saturated(multiply_saturated(sizes[0], sizes[1]), sizes[2]);
}

static void replace(int64_t *value, int64_t given)
{
    if (given != UNKNOWN)
        *value = given;
}

/* A recording may have only the sum, and then a new value for one part leaves it unknown. */
static void amend_shared_memory(struct plan *plan, const struct occupancy_request *request)
{
    if (request->static_shared_bytes == UNKNOWN && request->dynamic_shared_bytes == UNKNOWN)
        return;
    int64_t dynamic_bytes = plan->shared_bytes == UNKNOWN || plan->static_shared_bytes == UNKNOWN
                                ? UNKNOWN
                                : plan->shared_bytes - plan->static_shared_bytes;
    if (plan->shared_bytes == 0)
        plan->static_shared_bytes = dynamic_bytes = 0;
    replace(&plan->static_shared_bytes, request->static_shared_bytes);
    replace(&dynamic_bytes, request->dynamic_shared_bytes);
    plan->shared_bytes = add_known(plan->static_shared_bytes, dynamic_bytes);
}

void plan_amend(struct plan *plan, const struct occupancy_request *request)
{
    if (request->sm_count != UNKNOWN)
        plan->model.sm_count = (int32_t)request->sm_count;
    if (request->block[0])
        memcpy(plan->block, request->block, sizeof(plan->block));
    if (request->grid[0])
        memcpy(plan->grid, request->grid, sizeof(plan->grid));
    replace(&plan->registers, request->registers);
    replace(&plan->scalar_registers, request->scalar_registers);
    replace(&plan->barriers, request->barriers);
    amend_shared_memory(plan, request);
}

struct plan plan_of_request(const struct occupancy_request *request, const struct gpu_model *model)
{
    struct plan plan = {.model = *model, .scalar_registers = UNKNOWN, .barriers = 1};
    plan_amend(&plan, request);
    if (!plan.block[0]) {
        struct occupancy unused;
        int32_t best = plan_best_block(&plan, &unused);
        plan.block[0] =
            best ? best : min_i64(model->arch->warp_size, model->arch->threads_per_block);
        plan.block[1] = plan.block[2] = 1;
        plan.block_was_chosen = true;
    }
    return plan;
}

static int32_t amount(int64_t value)
{
    return (int32_t)min_i64(max_i64(value, 0), INT32_MAX);
}

struct occupancy_demand plan_demand(const struct plan *plan)
{
    return (struct occupancy_demand){
        .threads = plan_volume(plan->block),
        .registers = amount(plan->registers),
        .shared_bytes = amount(plan->shared_bytes),
        .barriers = amount(plan->barriers),
        .scalar_registers = amount(plan->scalar_registers),
    };
}

/* The first that is too large, or -1. */
static int excess_dimension(const struct plan *plan, const int64_t sizes[3],
                            const int64_t limits[3])
{
    for (int i = 0; plan->model.arch->vendor == GPU_VENDOR_NVIDIA && i < 3; i++)
        if (sizes[i] > limits[i])
            return i;
    return -1;
}

bool plan_has_excess_dimension(const struct plan *plan)
{
    return excess_dimension(plan, plan->block, block_limits) >= 0 ||
           excess_dimension(plan, plan->grid, grid_limits) >= 0;
}

struct occupancy plan_occupancy(const struct plan *plan)
{
    struct occupancy_demand demand = plan_demand(plan);
    struct occupancy occupancy = occupancy_compute(plan->model.arch, &demand);
    if (plan_has_excess_dimension(plan)) {
        occupancy.blocks = occupancy.warps = 0;
        occupancy.fraction = 0;
    }
    return occupancy;
}

static bool put_dimension(struct buf *out, const struct plan *plan, const char *what,
                          const int64_t sizes[3], const int64_t limits[3])
{
    int i = excess_dimension(plan, sizes, limits);
    if (i >= 0)
        buf_printf(out, "%s: its %c is %" PRId64 ", and the limit is %" PRId64, what, "xyz"[i],
                   sizes[i], limits[i]);
    return i >= 0;
}

void plan_put_refusal(struct buf *out, const struct plan *plan)
{
    struct occupancy_demand demand = plan_demand(plan);
    if (occupancy_compute(plan->model.arch, &demand).blocks == 0)
        occupancy_put_refusal(out, plan->model.arch, &demand);
    else if (!put_dimension(out, plan, "block", plan->block, block_limits))
        put_dimension(out, plan, "grid", plan->grid, grid_limits);
}

int plan_check(const struct plan *plan, struct error *error)
{
    if (plan_occupancy(plan).blocks > 0)
        return 0;
    struct buf reason = {0};
    plan_put_refusal(&reason, plan);
    error_format(error, "the launch cannot run on %s: %s", plan->model.name, buf_text(&reason));
    buf_free(&reason);
    return -ERANGE;
}

int32_t plan_best_block(const struct plan *plan, struct occupancy *occupancy)
{
    struct occupancy_demand demand = plan_demand(plan);
    demand.threads = plan->model.arch->threads_per_block;
    demand.threads = occupancy_best_block(plan->model.arch, &demand, 0);
    if (demand.threads)
        *occupancy = occupancy_compute(plan->model.arch, &demand);
    return (int32_t)demand.threads;
}

bool plan_waves(const struct plan *plan, struct occupancy_waves *out)
{
    int32_t blocks = plan_occupancy(plan).blocks;
    if (!blocks || !plan->grid[0] || !plan->model.sm_count)
        return false;
    *out = occupancy_waves(blocks, plan->model.sm_count, plan_volume(plan->grid));
    return true;
}
