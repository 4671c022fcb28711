#include "gpu/ptx/barrier/verdict.h"

#include <errno.h>

#include "base/arith.h"
#include "base/array.h"
#include "base/buf.h"
#include "gpu/ptx/barrier/lookalike.h"

/* Without a block size: what a block is taken to be at least, by what the condition is made of. A
 * loop such as (i = threadIdx.x; i < 64; i += 16) is written for one size, and right in it. */
enum {
    WIDTH_FOR_OFFSETS = 8,
    WIDTH_FOR_ANY_SIZE = 32,
    WIDTH_FOR_PLAIN_TESTS = 256,
};

struct phrase {
    uint32_t trait;
    const char *text;
};

static const struct phrase sources[] = {
    {PTX_FROM_X, "%tid.x"},
    {PTX_FROM_Y, "%tid.y"},
    {PTX_FROM_Z, "%tid.z"},
    {PTX_FROM_LANE, "%laneid"},
    {PTX_FROM_WARP, "%warpid"},
    {PTX_FROM_LOAD, "a load from an address that differs between threads"},
    {PTX_FROM_ATOMIC, "the result of an atomic"},
    {PTX_FROM_OTHERS, "a result that can differ between warps or threads"},
};

static const struct phrase doubts[] = {
    {PTX_DOUBT_EXCHANGE, "this rests on warps getting different results from a vote or shuffle"},
    {PTX_DOUBT_MEMORY, "this rests on what other threads have left in memory"},
    {PTX_DOUBT_CALL, "this rests on a value from a call that was not followed"},
    {PTX_DOUBT_DIVISOR, "this rests on a divisor that may be a multiple of the block's size"},
    {PTX_DOUBT_OPERATION, "this rests on a result that was not worked out, such as a float's"},
};

/* Threads may meet at different barrier instructions, unless those are .aligned, as bar is. */
static bool may_pair_up(const struct ptx_outcome *outcome)
{
    if (outcome->miss < PTX_MISS_WAITS)
        return false;
    const struct ptx_mnemonic *a = ptx_frame_instruction(&outcome->barrier)->mnemonic;
    const struct ptx_mnemonic *b = ptx_frame_instruction(&outcome->other)->mnemonic;
    return ptx_is(a, "barrier") && !ptx_has(a, "aligned") && ptx_is(b, "barrier") &&
           !ptx_has(b, "aligned");
}

static void lower(struct ptx_verdict *verdict, enum ptx_severity severity, const char *caveat)
{
    if (severity < verdict->severity) {
        verdict->severity = severity;
        verdict->caveat = caveat;
    }
}

static void weigh_block(struct ptx_verdict *verdict)
{
    static const char caveat[] = "this rests on the block having such threads: give its size";
    const struct ptx_launch *launch = &verdict->launch;
    uint32_t traits = verdict->outcome.traits;
    int64_t width = 1 + max_i64(launch->threads[0][0], launch->threads[1][0]);
    int64_t taken = traits & PTX_USES_OFFSET ? WIDTH_FOR_OFFSETS : WIDTH_FOR_PLAIN_TESTS;
    if (traits & PTX_USES_BLOCK_SIZE)
        taken = launch->block[0] <= WIDTH_FOR_ANY_SIZE ? WIDTH_FOR_ANY_SIZE : 0;

    if (width > WIDTH_FOR_PLAIN_TESTS && traits & PTX_USES_OFFSET)
        lower(verdict, PTX_INFO, caveat);
    if (width > taken || launch->threads[1][1] || launch->threads[1][2])
        lower(verdict, PTX_WARNING, caveat);
}

int ptx_verdict_weigh(struct ptx_program *program, struct ptx_verdict *verdict)
{
    const struct ptx_outcome *outcome = &verdict->outcome;
    int like = ptx_lookalike_of(program, outcome);
    if (like < 0)
        return like;
    if (like == PTX_LIKE_RETURN_FLAG) {
        verdict->outcome.miss = PTX_MISS_NONE;
        return 0;
    }

    verdict->severity = PTX_CRITICAL;
    if (may_pair_up(outcome))
        lower(verdict, outcome->miss == PTX_MISS_ELSEWHERE ? PTX_INFO : PTX_WARNING,
              "barrier.sync allows this if all threads wait equally often");
    if (like == PTX_LIKE_COPIES)
        lower(verdict, PTX_WARNING, "the two may be the compiler's copies of one barrier");
    if (like == PTX_LIKE_PADDED_LOOP)
        lower(verdict, PTX_WARNING,
              "this rests on the bound not being a multiple of the block's size");
    if (like == PTX_LIKE_MERGED_RETURN)
        lower(verdict, PTX_WARNING,
              "this may be an early return whose last store the compiler has merged");
    for (size_t i = 0; i < ARRAY_LEN(doubts); i++)
        if (outcome->traits & doubts[i].trait)
            lower(verdict, PTX_WARNING, doubts[i].text);
    if (outcome->path_traits & PTX_DOUBTS)
        lower(verdict, PTX_WARNING, "this rests on later branches whose conditions are not known");
    if (!program->subject->block[0])
        weigh_block(verdict);
    if (!program->subject->function->entry)
        lower(verdict, PTX_WARNING, "this rests on how the function is called");
    return 0;
}

static void put_decision(struct buf *text, const struct ptx_instruction *decision, uint32_t traits)
{
    bool branches = decision->mnemonic->control == PTX_BRANCHES;
    buf_printf(text, "the %s at line %d", branches ? "branch" : "predicate", decision->line);
    if (decision->source.line)
        buf_printf(text, " (source line %d)", decision->source.line);
    buf_puts(text, " depends on ");
    if (traits & PTX_FROM_BRANCH)
        buf_puts(text, "a value set under a condition on ");

    size_t start = text->len;
    for (size_t i = 0; i < ARRAY_LEN(sources); i++)
        if (traits & sources[i].trait)
            buf_printf(text, "%s%s", text->len > start ? " and " : "", sources[i].text);
    if (text->len == start)
        buf_puts(text, "the thread");
}

static void put_thread(struct buf *text, const struct ptx_launch *launch, int thread)
{
    const int32_t *id = launch->threads[thread];
    if (launch->block[1] == 1 && launch->block[2] == 1)
        buf_printf(text, "thread %d", id[0]);
    else
        buf_printf(text, "thread (%d,%d,%d)", id[0], id[1], id[2]);
}

static int add(struct ptx_findings *findings, enum ptx_severity severity,
               const struct ptx_instruction *barrier, struct buf *text)
{
    struct ptx_finding finding = {severity, PTX_DIVERGENT_BARRIER, barrier->line,
                                  .source = barrier->source};
    const char *message = buf_text(text);
    int rc = text->failed ? -ENOMEM : ptx_findings_add(findings, finding, "%s", message);
    buf_free(text);
    return rc;
}

int ptx_verdict_report(const struct ptx_verdict *verdict, struct ptx_findings *findings)
{
    static const char *const deeds[] = {
        [PTX_MISS_WORKS] = "goes past it to the write",
        [PTX_MISS_STAYS] = "goes past it to the branch",
        [PTX_MISS_WAITS] = "goes past it and waits",
        [PTX_MISS_ELSEWHERE] = "waits on the other path",
    };
    const struct ptx_outcome *outcome = &verdict->outcome;
    const struct ptx_instruction *call = ptx_frame_instruction(&outcome->call);
    const struct ptx_instruction *barrier = ptx_frame_instruction(&outcome->barrier);
    struct buf text = {0};

    buf_printf(&text, "only some threads %sreach ", verdict->caveat ? "may " : "");
    if (call == barrier)
        buf_puts(&text, "this barrier: ");
    else
        buf_printf(&text, "the barrier at line %d through this call: ", barrier->line);
    put_decision(&text, ptx_frame_instruction(&outcome->branch), outcome->traits);
    buf_puts(&text, ", so ");
    put_thread(&text, &verdict->launch, outcome->waiter);
    buf_puts(&text, " can wait while ");
    put_thread(&text, &verdict->launch, !outcome->waiter);
    buf_printf(&text, " %s at line %d", deeds[outcome->miss], outcome->other_line);
    if (verdict->caveat)
        buf_printf(&text, "; %s", verdict->caveat);
    return add(findings, verdict->severity, call, &text);
}

int ptx_verdict_report_untried(const struct ptx_function *function,
                               const struct ptx_suspect *suspect, enum ptx_severity severity,
                               struct ptx_findings *findings)
{
    const struct ptx_instruction *barrier = &function->instructions[suspect->barrier];
    struct buf text = {0};
    buf_printf(&text, "only some threads may reach %s: ",
               barrier->mnemonic->control == PTX_CALLS ? "a barrier through this call"
                                                       : "this barrier");
    put_decision(&text, &function->instructions[suspect->branch], suspect->traits);
    buf_puts(&text, "; no input was found that leads there, so it is not known whether they part");
    return add(findings, severity, barrier, &text);
}
