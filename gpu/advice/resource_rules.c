/* Rules on what a block takes of an SM. */
#include "gpu/advice/rule.h"
#include "gpu/occupancy_step.h"

/* Above this, more warps seldom hide more latency. */
#define OCCUPANCY_AMPLE (2.0 / 3)

/* A step is small if it gives up no more than this part of a resource, and worth taking if it adds
 * this part to the warps. */
#define STEP_COST_MAX 0.125
#define STEP_GAIN_MIN 0.125

/* Achieved occupancy is far below at this part of what was possible, and so much less. */
#define ACHIEVED_PART_MAX 0.6
#define ACHIEVED_SHORTFALL_MIN 0.1

enum {
    REGISTER_STEP = 8, /* one unit of allocation is always a small step */
};

bool rule_partial_warp(const struct shape_facts *facts, struct advice *advice)
{
    /* A single block is as large as its problem, and its idle lanes keep no other waiting. */
    if (!facts->warps || facts->threads % facts->warp_size == 0 || facts->blocks == 1)
        return false;
    if (!advice)
        return true;

    int64_t lanes = facts->warps * facts->warp_size;
    buf_printf(&advice->evidence,
               "A block of %s is no multiple of the warp size, %d: it takes %s, and %s of the "
               "lanes never work.",
               words_counted(facts->threads, "thread", "threads").text, facts->warp_size,
               words_counted(facts->warps, "warp", "warps").text,
               words_fraction((double)(lanes - facts->threads) / (double)lanes).text);
    if (facts->warps == 1)
        buf_printf(&advice->change,
                   "Put the work of several blocks into one of %d or more threads.",
                   4 * facts->warp_size);
    else
        buf_printf(&advice->change,
                   "Use %s or %s threads a block, with a bounds test for the rest.",
                   words_count(lanes - facts->warp_size).text, words_count(lanes).text);
    return true;
}

static bool step_is_small(const struct shape_facts *facts, const struct occupancy_step *step)
{
    int32_t registers = facts->demand.registers - step->demand.registers;
    int32_t bytes = facts->demand.shared_bytes - step->demand.shared_bytes;

    /* A kernel that has local memory already would only spill more. */
    if (registers > 0 && facts->launch->local_bytes > 0)
        return false;
    return (registers <= REGISTER_STEP || registers <= STEP_COST_MAX * facts->demand.registers) &&
           bytes <= STEP_COST_MAX * facts->demand.shared_bytes &&
           step->occupancy.warps >= (1 + STEP_GAIN_MIN) * facts->occupancy.warps;
}

static void put_step_change(const struct shape_facts *facts, const struct occupancy_step *step,
                            struct buf *change)
{
    int32_t bytes = facts->demand.shared_bytes - step->demand.shared_bytes;
    bool is_triton = facts->traits & TRAIT_TRITON;

    if (step->demand.registers < facts->demand.registers) {
        if (is_triton)
            buf_puts(change, "Use a smaller BLOCK size or more num_warps, or set maxnreg=");
        else
            buf_printf(change, "Declare __launch_bounds__(%d, %d) or compile with -maxrregcount=",
                       (int)facts->threads, step->occupancy.blocks);
        buf_printf(change, "%d%s, and check that nothing spills.%s", step->demand.registers,
                   !is_triton && (facts->traits & TRAIT_PLAIN_NAME) ? " (maxnreg in Triton)" : "",
                   bytes ? " " : "");
    }
    if (bytes)
        buf_printf(change, "Take %s off the block's shared memory: %s.",
                   words_counted(bytes, "byte", "bytes").text,
                   is_triton ? "a smaller BLOCK size, or fewer num_stages"
                             : "less padding, a narrower type, or one buffer for two phases");
}

bool rule_occupancy_step(const struct shape_facts *facts, struct advice *advice)
{
    /* Room for more blocks is of no use to a grid that is all resident. */
    bool all_resident =
        facts->blocks && facts->blocks <= (int64_t)facts->sm_count * facts->occupancy.blocks;
    struct occupancy_step step;
    if (!facts->occupancy.blocks || facts->occupancy.fraction > OCCUPANCY_AMPLE || all_resident ||
        !occupancy_next_step(facts->launch->arch, &facts->demand, &step) ||
        !step_is_small(facts, &step))
        return false;
    if (!advice)
        return true;

    char text[OCCUPANCY_STEP_TEXT_SIZE];
    occupancy_format_step(facts->launch->arch, &facts->demand, &step, text);
    buf_printf(&advice->evidence, "An SM holds %s of %s threads, just short of %d. Occupancy %s.",
               words_counted(facts->occupancy.blocks, "block", "blocks").text,
               words_count(facts->threads).text, step.occupancy.blocks, text);
    put_step_change(facts, &step, &advice->change);
    return true;
}

bool rule_local_memory(const struct shape_facts *facts, struct advice *advice)
{
    const struct workload_launch *launch = facts->launch;
    if (launch->local_bytes <= 0 || !advice)
        return launch->local_bytes > 0;

    bool at_limit = launch->arch && launch->registers >= gpu_arch_compiled_registers(launch->arch);
    buf_printf(&advice->evidence, "Each thread has %s of local memory, which lies in device memory",
               words_bytes(launch->local_bytes).text);
    if (at_limit)
        buf_printf(&advice->evidence, ", and all the %d registers that it can have: likely spills.",
                   launch->registers);
    else
        buf_puts(&advice->evidence, ": spills, arrays indexed at run time, or a call stack.");

    if (facts->traits & TRAIT_TRITON)
        buf_puts(&advice->change, "Use a smaller BLOCK size or more num_warps, until the compiled "
                                  "kernel's n_spills is 0.");
    else if (at_limit)
        buf_puts(&advice->change, "Keep fewer values live: a smaller tile for each thread, less "
                                  "unrolling, or two kernels.");
    else
        buf_puts(
            &advice->change,
            "See which in the compiler's resource report (-Xptxas -v). For spills, loosen "
            "__launch_bounds__ or -maxrregcount; for arrays, unroll the loops that index them.");
    return true;
}

/* What the grid lets the mean occupancy reach; negative if that is not known. */
static double reachable_occupancy(const struct shape_facts *facts)
{
    if (facts->waves.wave_blocks)
        return facts->occupancy.fraction * facts->waves.efficiency;
    return facts->blocks && facts->blocks < facts->sm_count ? -1 : facts->shape->theoretical;
}

bool rule_achieved_occupancy(const struct shape_facts *facts, struct advice *advice)
{
    const struct workload_shape *shape = facts->shape;
    double reachable = reachable_occupancy(facts);
    if (shape->achieved_launches <= 0 || shape->achieved > ACHIEVED_PART_MAX * reachable ||
        reachable - shape->achieved < ACHIEVED_SHORTFALL_MIN)
        return false;
    if (!advice)
        return true;

    buf_printf(&advice->evidence, "Achieved occupancy is %s against a theoretical %s",
               words_fraction(shape->achieved).text, words_fraction(shape->theoretical).text);
    if (shape->achieved_launches < shape->launches)
        buf_printf(&advice->evidence, " (measured on %s)",
                   words_counted(shape->achieved_launches, "launch", "launches").text);
    buf_puts(&advice->evidence,
             facts->waves.wave_blocks ? ", and the grid's size does not account for that." : ".");
    buf_puts(
        &advice->change,
        facts->traits & TRAIT_LIBRARY
            ? "Look for uneven input, such as rows of very different length, and group inputs "
              "of like size."
            : "Look for warps or blocks that finish long before the others, and even out their "
              "work. If blocks are very short, give each more to do.");
    return true;
}
