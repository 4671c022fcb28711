#include "gpu/occupancy_step.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/arith.h"
#include "base/array.h"

/* What a kernel can ask less of, with the least that it can ask. */
static const struct amount {
    size_t offset;
    int32_t least;
    const char *unit;
} amounts[] = {
    {offsetof(struct occupancy_demand, registers), 1, "registers"},
    {offsetof(struct occupancy_demand, scalar_registers), 1, "scalar registers"},
    {offsetof(struct occupancy_demand, shared_bytes), 0, "bytes of shared memory"},
    {offsetof(struct occupancy_demand, barriers), 1, "barriers"},
};

static int32_t *place_of(struct occupancy_demand *demand, const struct amount *amount)
{
    return (int32_t *)(void *)((char *)demand + amount->offset);
}

static int32_t value_of(struct occupancy_demand demand, const struct amount *amount)
{
    return *place_of(&demand, amount);
}

/* The most of one amount, up to what is asked now, that leaves room for `blocks`; or its least.
 * The amounts limit independently, so each is tried with none of the others. */
static int32_t most_that_fits(const struct gpu_arch *arch, const struct occupancy_demand *demand,
                              const struct amount *amount, int32_t blocks)
{
    struct occupancy_demand alone = {.threads = demand->threads};
    int32_t high = value_of(*demand, amount);
    int32_t low = high < amount->least ? high : amount->least;

    while (low < high) {
        int32_t middle = high - (high - low) / 2;
        *place_of(&alone, amount) = middle;
        if (occupancy_compute(arch, &alone).blocks >= blocks)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

bool occupancy_next_step(const struct gpu_arch *arch, const struct occupancy_demand *demand,
                         struct occupancy_step *out)
{
    int32_t blocks = occupancy_compute(arch, demand).blocks + 1;
    struct occupancy_step step = {.demand = *demand};
    for (size_t i = 0; i < ARRAY_LEN(amounts); i++)
        *place_of(&step.demand, &amounts[i]) = most_that_fits(arch, demand, &amounts[i], blocks);
    if (step.demand.registers != demand->registers)
        step.demand.registers =
            (int32_t)min_i64(step.demand.registers, gpu_arch_compiled_registers(arch));

    step.occupancy = occupancy_compute(arch, &step.demand);
    if (step.occupancy.blocks < blocks)
        return false;
    *out = step;
    return true;
}

static bool is_nearer(const struct occupancy_step *a, const struct occupancy_step *b,
                      int64_t threads)
{
    long long from_a = llabs(a->demand.threads - threads);
    long long from_b = llabs(b->demand.threads - threads);
    return from_a < from_b || (from_a == from_b && a->occupancy.warps > b->occupancy.warps);
}

bool occupancy_next_block(const struct gpu_arch *arch, const struct occupancy_demand *demand,
                          struct occupancy_step *out)
{
    int32_t warps = occupancy_compute(arch, demand).warps;
    struct occupancy_step step = {.demand = *demand};
    bool found = false;

    for (int64_t size = arch->warp_size; size <= arch->threads_per_block; size += arch->warp_size) {
        step.demand.threads = size;
        step.occupancy = occupancy_compute(arch, &step.demand);
        if (step.occupancy.warps > warps && (!found || is_nearer(&step, out, demand->threads))) {
            *out = step;
            found = true;
        }
    }
    return found;
}

static int format_change(char *text, int len, const char *unit, int64_t from, int64_t to)
{
    if (from == to)
        return len;
    return len + snprintf(text + len, (size_t)(OCCUPANCY_STEP_TEXT_SIZE - len),
                          "%s %" PRId64 " %s instead of %" PRId64, len ? " and" : "at", to, unit,
                          from);
}

void occupancy_format_step(const struct gpu_arch *arch, const struct occupancy_demand *demand,
                           const struct occupancy_step *step, char text[OCCUPANCY_STEP_TEXT_SIZE])
{
    int len = format_change(text, 0, "threads", demand->threads, step->demand.threads);
    for (size_t i = 0; i < ARRAY_LEN(amounts); i++)
        len = format_change(text, len, amounts[i].unit, value_of(*demand, &amounts[i]),
                            value_of(step->demand, &amounts[i]));
    (void)snprintf(text + len, (size_t)(OCCUPANCY_STEP_TEXT_SIZE - len), ": %.3g%%, up from %.3g%%",
                   100 * step->occupancy.fraction, 100 * occupancy_compute(arch, demand).fraction);
}
