/* Rules on how a grid fits the GPU. */
#include "gpu/advice/rule.h"

/* Most of a shorter kernel is the fixed cost of starting one, which no grid changes. */
#define WORTH_SPREADING_NS (5 * NS_PER_US)

/* A tail matters while the waves are filled no better than this. */
#define TAIL_EFFICIENCY_MAX 0.8

/* The same for a library's kernel that only streams memory, whose last blocks get all the
 * bandwidth.
 */
#define STREAMING_EFFICIENCY_MAX (2.0 / 3)

#define PER_CHANNEL_CHANGE                                                                         \
    "This batch norm gets a block for each channel, whatever the batch. Keep tensors in NHWC "     \
    "(memory_format=torch.channels_last), where cuDNN uses other kernels."

enum {
    SCHEDULERS = 4, /* of an SM; with fewer warps, some have nothing to issue */
};

static const char *how_to_grow(unsigned traits)
{
    if ((traits & TRAIT_TRITON) && !(traits & TRAIT_TILED))
        return "Use a smaller BLOCK size so that there are more programs, split a reduction in "
               "two stages, or batch more rows into the call.";
    if (!(traits & TRAIT_LIBRARY))
        return traits & TRAIT_TILED
                   ? "Use smaller tiles or split K so that every SM gets a block, or batch "
                     "several problems into one launch."
                   : "Give each block less work so that there are several blocks for each SM, or "
                     "batch several inputs into one launch.";
    if (traits & TRAIT_ATTENTION)
        return "Attention gets a block for each sequence, head and tile of queries: batch more "
               "sequences into the call, or use a backend that splits the keys across blocks.";
    if (traits & TRAIT_PER_CHANNEL)
        return PER_CHANNEL_CHANGE;
    if (traits & TRAIT_CONVOLUTION)
        return "Let cuDNN time its algorithms for this shape (torch.backends.cudnn.benchmark). A "
               "larger batch adds blocks too, except in the gradient of the weights.";
    if (traits & TRAIT_MATMUL)
        return "The output has too few tiles. Batch more rows, merge products that share an input "
               "or group them in one batched GEMM; where K is long, tune for a split-K algorithm.";
    if (traits & TRAIT_REDUCTION)
        return "The reduction has few outputs. Reduce several tensors in one call, or this one in "
               "two stages.";
    return "The library sizes the grid from its input: batch more work into each call, or run "
           "independent calls on separate streams.";
}

static bool leaves_sms_idle(const struct shape_facts *facts)
{
    return facts->blocks * 3 <= (int64_t)facts->sm_count * 2;
}

static bool leaves_schedulers_idle(const struct shape_facts *facts)
{
    return facts->warps && !(facts->traits & (TRAIT_TILED | TRAIT_LIBRARY)) &&
           facts->blocks < facts->waves.wave_blocks &&
           facts->blocks * facts->warps * 2 <= (int64_t)facts->sm_count * SCHEDULERS;
}

bool rule_small_grid(const struct shape_facts *facts, struct advice *advice)
{
    /* A library's persistent kernel gets fewer blocks than SMs only when it runs out of tiles. */
    bool chosen = (facts->traits & TRAIT_PERSISTENT) && !(facts->traits & TRAIT_LIBRARY);
    if (!facts->blocks || !facts->sm_count || facts->mean_ns < WORTH_SPREADING_NS || chosen ||
        !(leaves_sms_idle(facts) || leaves_schedulers_idle(facts)))
        return false;
    if (!advice)
        return true;

    if (!leaves_sms_idle(facts)) {
        buf_printf(&advice->evidence,
                   "A grid of %s blocks has %s warps in all, too few for the %s schedulers of %d "
                   "SMs, for %s a launch.",
                   words_count(facts->blocks).text, words_count(facts->blocks * facts->warps).text,
                   words_count((int64_t)facts->sm_count * SCHEDULERS).text, facts->sm_count,
                   words_duration(facts->mean_ns).text);
        buf_puts(&advice->change, "Spread the work over more threads, in larger blocks or more of "
                                  "them, or batch several inputs into one launch.");
        return true;
    }
    buf_printf(&advice->evidence,
               "A grid of %s leaves %s of the %d SMs without work, for %s a launch.",
               words_counted(facts->blocks, "block", "blocks").text,
               words_count(facts->sm_count - facts->blocks).text, facts->sm_count,
               words_duration(facts->mean_ns).text);
    buf_puts(&advice->change, how_to_grow(facts->traits));
    return true;
}

/* What a library's caller can try before reshaping the problem. */
static const char *way_to_fit(unsigned traits)
{
    if (traits & TRAIT_CONVOLUTION)
        return "Let cuDNN time its algorithms for this shape (torch.backends.cudnn.benchmark). ";
    if (traits & TRAIT_MATMUL)
        return "Tune for another tile size, or for stream-K. ";
    return traits & TRAIT_FUSIBLE ? "Fuse it with its neighbours, which changes the grid. " : "";
}

static void put_tail_change(const struct shape_facts *facts, struct buf *change)
{
    int64_t whole = facts->blocks - facts->waves.tail_blocks;
    struct words fitting = words_count(whole);

    if (facts->traits & TRAIT_PER_CHANNEL)
        buf_puts(change, PER_CHANNEL_CHANGE);
    else if (facts->traits & TRAIT_LIBRARY)
        buf_printf(change,
                   "%sIf a dimension that sets the grid is free, size it for at most %s blocks (%s "
                   "fewer) or for nearly %s.",
                   way_to_fit(facts->traits), fitting.text,
                   words_fraction((double)facts->waves.tail_blocks / (double)facts->blocks).text,
                   words_count(whole + facts->waves.wave_blocks).text);
    else if (facts->traits & (TRAIT_TILED | TRAIT_TRITON))
        buf_printf(change,
                   "Choose a tile size that gives at most %s blocks, or smaller tiles that make "
                   "many waves.",
                   fitting.text);
    else
        buf_printf(change,
                   "Spread the work evenly over %s blocks, as with a grid-stride loop, or give "
                   "each block less work so that there are many waves.",
                   fitting.text);
}

static bool has_tail(const struct shape_facts *facts)
{
    const struct occupancy_waves *waves = &facts->waves;
    if (!waves->full_waves || waves->efficiency > TAIL_EFFICIENCY_MAX)
        return false;
    if (!(facts->traits & (TRAIT_LIBRARY | TRAIT_TILED)))
        return waves->tail_blocks * 2 <= waves->wave_blocks;

    /* A tail that reaches most SMs is milder, and no reason to reshape a model. */
    return waves->tail_blocks * 2 <= facts->sm_count &&
           ((facts->traits & TRAIT_TILED) || waves->efficiency <= STREAMING_EFFICIENCY_MAX);
}

bool rule_tail_wave(const struct shape_facts *facts, struct advice *advice)
{
    const struct occupancy_waves *waves = &facts->waves;
    if (facts->mean_ns < WORTH_SPREADING_NS || !has_tail(facts))
        return false;
    if (!advice)
        return true;

    buf_printf(&advice->evidence,
               "%s blocks fill %s of %s (%d on each of %d SMs) and leave only %s for the last",
               words_count(facts->blocks).text,
               words_counted(waves->full_waves, "wave", "waves").text,
               words_count(waves->wave_blocks).text, facts->occupancy.blocks, facts->sm_count,
               words_count(waves->tail_blocks).text);
    if (waves->tail_blocks < facts->sm_count)
        buf_printf(&advice->evidence, ", in which %s no work",
                   words_counted(facts->sm_count - waves->tail_blocks, "SM has", "SMs have").text);
    buf_putc(&advice->evidence, '.');
    put_tail_change(facts, &advice->change);
    return true;
}
