/* Rules on what many kernels have in common, which get one line between them. */
#include "base/arith.h"
#include "gpu/advice/rule.h"

/* Of the kernels' time: a swarm's gaps, and operations that could be fused. */
#define SWARM_IDLE_MIN 0.02
#define FUSIBLE_SHARE_MIN 0.2

enum {
    SWARM_LAUNCHES_MIN = 50,
    FUSIBLE_KERNELS_MIN = 4,
};

static double share_of(int64_t part_ns, const struct workload *workload)
{
    return workload->total_ns > 0 ? (double)part_ns / (double)workload->total_ns : 0;
}

static int64_t scaled(int64_t amount, double scale)
{
    double product = (double)amount * scale + 0.5;
    return product < 0x1p63 ? (int64_t)product : INT64_MAX;
}

/* Sets `eager` if most of the swarm is PyTorch's own operations. */
static bool find_swarm(const struct workload *workload, const unsigned *traits, bool in_graphs,
                       struct advice *advice, bool *eager)
{
    int64_t seen = 0;
    int64_t fusible = 0;
    for (size_t i = 0; i < workload->kernel_count; i++) {
        const struct workload_kernel *kernel = &workload->kernels[i];
        const struct swarm *swarm = in_graphs ? &kernel->in_graphs : &kernel->single;
        if (swarm->launches <= 0 || kernel->gap_launches <= 0 || (traits[i] & TRAIT_COMMUNICATION))
            continue;

        double scale = (double)kernel->launches / (double)kernel->gap_launches;
        advice->estimated |= kernel->launches != kernel->gap_launches;
        advice_touch(advice, kernel, scaled(swarm->launches, scale),
                     min_i64(scaled(swarm->total_ns, scale), kernel->total_ns));
        advice->idle_ns = add_saturated(advice->idle_ns, scaled(swarm->idle_ns, scale));
        seen = add_saturated(seen, swarm->launches);
        fusible = add_saturated(fusible, traits[i] & TRAIT_FUSIBLE ? swarm->launches : 0);
    }
    *eager = fusible > seen / 2;
    return min_i64(seen, advice->launches) >= SWARM_LAUNCHES_MIN &&
           share_of(advice->idle_ns, workload) >= SWARM_IDLE_MIN;
}

static void put_swarm(struct advice *advice, const struct workload *workload, const char *where)
{
    buf_printf(&advice->evidence,
               "%s%s launches%s run for %s each and follow a gap of %s, on average, with no kernel "
               "of the process on the GPU. The gaps add up to %s, against %s of kernel time.",
               advice->estimated ? "An estimated " : "", words_count(advice->launches).text, where,
               words_duration(advice->total_ns / advice->launches).text,
               words_duration(advice->idle_ns / advice->launches).text,
               words_duration(advice->idle_ns).text, words_duration(workload->total_ns).text);
}

bool rule_tiny_kernels(const struct workload *workload, const unsigned *traits,
                       struct advice *advice)
{
    bool eager;
    if (!find_swarm(workload, traits, false, advice, &eager))
        return false;

    put_swarm(advice, workload, "");
    buf_puts(&advice->change,
             eager ? "Launch less often: fuse these operations (torch.compile, or torch._foreach_* "
                     "for a loop over tensors), or replay the step as a CUDA graph."
                   : "Launch less often: capture the repeated step in a CUDA graph, or fuse "
                     "neighbouring kernels.");

    /* Issuing a launch does not take this long. */
    if (advice->idle_ns / advice->launches > 3 * TINY_KERNEL_NS)
        buf_puts(
            &advice->change,
            " A launch alone does not explain gaps this long: look on the host for interpreter "
            "overhead, a profiler, and copies or synchronisation between launches.");
    return true;
}

bool rule_tiny_graph_kernels(const struct workload *workload, const unsigned *traits,
                             struct advice *advice)
{
    bool eager;
    if (!find_swarm(workload, traits, true, advice, &eager))
        return false;

    put_swarm(advice, workload, " inside graphs");
    buf_printf(&advice->change,
               "Fuse neighbouring kernels%s, since each node has a cost of its own, or give each "
               "more work with a larger batch.",
               eager ? " (torch.compile before the capture)" : "");
    return true;
}

/* Counts in the kernels that have all of `wanted`. */
static void touch_all(const struct workload *workload, const unsigned *traits, unsigned wanted,
                      struct advice *advice)
{
    for (size_t i = 0; i < workload->kernel_count; i++) {
        const struct workload_kernel *kernel = &workload->kernels[i];
        if ((traits[i] & wanted) == wanted && kernel->total_ns > 0)
            advice_touch(advice, kernel, kernel->launches, kernel->total_ns);
    }
}

bool rule_unfused_operations(const struct workload *workload, const unsigned *traits,
                             struct advice *advice)
{
    touch_all(workload, traits, TRAIT_FUSIBLE, advice);
    if (advice->kernel_count < FUSIBLE_KERNELS_MIN ||
        share_of(advice->total_ns, workload) < FUSIBLE_SHARE_MIN)
        return false;

    buf_printf(
        &advice->evidence,
        "%s launches are single pointwise operations, copies or reductions of eager PyTorch. "
        "Each reads and writes whole tensors for little arithmetic.",
        words_count(advice->launches).text);
    buf_puts(
        &advice->change,
        "Fuse neighbouring ones with torch.compile, or call fused kernels for the usual chains "
        "(normalisation, activation, rotary embedding, the optimizer's step).");

    struct advice unvectorised = {0};
    touch_all(workload, traits, TRAIT_UNVECTORISED, &unvectorised);
    if (unvectorised.total_ns >= advice->total_ns / 5)
        buf_printf(
            &advice->evidence,
            " The unvectorised ones, for strided, broadcast or mixed-type operands, take %s.",
            words_duration(unvectorised.total_ns).text);

    struct advice copies = {0};
    touch_all(workload, traits, TRAIT_FUSIBLE | TRAIT_COPY, &copies);
    if (copies.total_ns >= advice->total_ns / 5) {
        buf_printf(&advice->evidence, " Those that only copy, cast or concatenate take %s.",
                   words_duration(copies.total_ns).text);
        buf_puts(&advice->change, " Look for .to(), .contiguous() and cat() that can go.");
    }
    return true;
}

bool rule_layout_conversion(const struct workload *workload, const unsigned *traits,
                            struct advice *advice)
{
    touch_all(workload, traits, TRAIT_TRANSPOSE, advice);
    if (!advice->kernel_count)
        return false;

    buf_printf(&advice->evidence,
               "In %s cuDNN only transposes tensors between NCHW and the NHWC that its "
               "tensor-core convolutions work in.",
               words_counted(advice->launches, "launch", "launches").text);
    buf_puts(&advice->change,
             "Keep the model and its inputs in NHWC (memory_format=torch.channels_last).");
    return true;
}

bool rule_unaligned_gemm(const struct workload *workload, const unsigned *traits,
                         struct advice *advice)
{
    touch_all(workload, traits, TRAIT_UNALIGNED, advice);
    if (!advice->kernel_count)
        return false;

    buf_printf(
        &advice->evidence,
        "In %s the library chose a GEMM with narrow loads (\"align\" in its name), as it does "
        "when a matrix's rows or address are no multiple of 16 bytes.",
        words_counted(advice->launches, "launch", "launches").text);
    buf_puts(&advice->change, "Pad the layers' sizes to a multiple of 8 elements, and avoid slices "
                              "that start at an odd offset.");
    return true;
}
