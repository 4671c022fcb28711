#include <inttypes.h>

#include "gpu/ptx/thresholds.h"

enum {
    /* Fewer than this say nothing about a function, however short it is. */
    SAMPLE_MIN = 8,

    /* A wider warp is split by more of its branches, so these are divided by its size. They come to
     * 12.5% and 25% for 32 threads. */
    BRANCH_INFO_PERCENT = 400,
    BRANCH_WARNING_PERCENT = 800,

    /* Barriers are dense when a warp has no more instructions between two than a scheduler has
     * warps to turn to, and a warning at a third of that. */
    BARRIER_WARNING_DIVISOR = 3,
};

typedef bool matches_fn(const struct ptx_function *function,
                        const struct ptx_instruction *instruction);

/* The first of the SAMPLE_MIN matches that stand closest together. There are that many. */
static int32_t densest_place(const struct ptx_function *function, matches_fn *matches)
{
    int32_t recent[SAMPLE_MIN] = {0};
    int32_t count = 0;
    int32_t best = PTX_NONE;
    int32_t best_span = INT32_MAX;
    for (int32_t i = 0; i < (int32_t)function->instruction_count; i++) {
        if (!matches(function, &function->instructions[i]))
            continue;
        recent[count++ % SAMPLE_MIN] = i;
        int32_t first = recent[count % SAMPLE_MIN];
        if (count >= SAMPLE_MIN && i - first < best_span) {
            best = first;
            best_span = i - first;
        }
    }
    return best;
}

static int judge_branches(const struct ptx_subject *subject, struct ptx_report *report)
{
    double weighted = 100 * report->branch_density * subject->arch->warp_size;
    if (report->mix.choices < SAMPLE_MIN || weighted < BRANCH_INFO_PERCENT)
        return 0;
    return ptx_findings_add(
        &report->findings,
        ptx_finding_in(subject->function, densest_place(subject->function, ptx_has_choice),
                       PTX_BRANCH_DENSITY,
                       weighted < BRANCH_WARNING_PERCENT ? PTX_INFO : PTX_WARNING),
        "%" PRId64 " of %" PRId64 " instructions (%.0f%%) are conditional branches, most closely "
        "here; where the threads of a warp disagree, try selects, min and max, or a test that is "
        "made once for the whole tile",
        report->mix.choices, report->mix.total, 100 * report->branch_density);
}

static bool is_barrier(const struct ptx_function *function,
                       const struct ptx_instruction *instruction)
{
    (void)function;
    return ptx_class_of(instruction->mnemonic) == PTX_CLASS_BARRIERS;
}

static int judge_barriers(const struct ptx_subject *subject, struct ptx_report *report)
{
    int64_t warps = subject->arch->warps_per_sm / subject->arch->partitions;
    int64_t others = report->mix.total - report->barriers;
    if (report->barriers < SAMPLE_MIN || others > warps * report->barriers)
        return 0;
    bool crowded = others * BARRIER_WARNING_DIVISOR <= warps * report->barriers;
    return ptx_findings_add(
        &report->findings,
        ptx_finding_in(subject->function, densest_place(subject->function, is_barrier),
                       PTX_BARRIERS, crowded ? PTX_WARNING : PTX_INFO),
        "%" PRId64 " of %" PRId64 " instructions are barriers, most closely here, and each makes "
        "warps wait for the slowest; try more work between them, two buffers in turn, or shuffles "
        "for the steps within a warp",
        report->barriers, report->mix.total);
}

int ptx_judge_density(const struct ptx_subject *subject, struct ptx_report *report)
{
    int rc = judge_branches(subject, report);
    return rc < 0 ? rc : judge_barriers(subject, report);
}
