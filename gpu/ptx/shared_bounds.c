/* Looks for a thread that leaves a shared array, by running the threads of a block one by one. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/arith.h"
#include "gpu/ptx/bounds/launch.h"
#include "gpu/ptx/bounds/overrun.h"
#include "gpu/ptx/bounds/walk.h"
#include "gpu/ptx/checks.h"

enum {
    WORK_AN_INSTRUCTION = 2 * PTX_THREADS_MAX,
    /* What one thread may take of that, so that an endless loop is soon given up. */
    WORK_AN_INSTRUCTION_A_THREAD = 64,
    /* For the loops of small kernels. A module's functions share it, while the file has any. */
    SPARE_WORK_A_MODULE = 1 << 26,
    SPARE_WORK_A_FILE = 1 << 27,
    WORK_MAX = 1 << 25,
};

struct search {
    const struct ptx_subject *subject;
    struct ptx_slice slice;
    struct ptx_walk walk;
    int64_t work_a_thread;
    struct ptx_overrun *overruns; /* by step */
    bool *read;                   /* by value */
    enum ptx_block_fit fit;
    int32_t block[3]; /* all 0 if not known */
    int32_t thread;   /* the one that is running, or PTX_NONE for any */
    enum ptx_certainty at_most;
    bool refused; /* the first block is sure to fail an assertion or to trap */
};

static bool uses_sized_array(const struct ptx_subject *subject)
{
    const struct ptx_term *terms = subject->function->terms;
    for (size_t i = 0; i < subject->function->term_count; i++)
        if (terms[i].kind == PTX_TERM_VARIABLE &&
            ptx_shared_array_bytes(subject, &subject->module->variables[terms[i].index]) !=
                PTX_NONE)
            return true;
    return false;
}

static void mark_read_values(const struct ptx_function *function, const struct ptx_ssa *ssa,
                             bool *read)
{
    for (size_t i = 0; i < function->term_count; i++)
        if (!function->terms[i].written && ssa->of_term[i] != PTX_NONE)
            read[ssa->of_term[i]] = true;
    for (const struct ptx_value *value = ssa->values; value < ssa->values + ssa->count; value++) {
        if (value->kept != PTX_NONE)
            read[value->kept] = true;
        for (int32_t i = 0; i < value->input_count; i++)
            if (value->inputs[i] != PTX_NONE)
                read[value->inputs[i]] = true;
    }
}

/* A compiler may load three elements as four, if alignment makes the fourth harmless. */
static bool is_widened_load(const struct search *search, const struct ptx_overrun *overrun)
{
    const struct ptx_instruction *load = overrun->instruction;
    const struct ptx_term *terms = ptx_terms(search->subject->function, load);
    const int32_t *values = search->slice.origins->ssa.of_term + load->first_term;
    int64_t used = 0;
    for (int32_t i = 0; i < load->mnemonic->vector && i < load->term_count; i++)
        if (terms[i].written && search->read[values[i]])
            used = (i + 1) * overrun->bytes / load->mnemonic->vector;
    return overrun->kind == PTX_READS && used > 0 && overrun->offset >= 0 &&
           overrun->bytes <= overrun->variable->alignment &&
           overrun->offset <= ptx_shared_array_bytes(search->subject, overrun->variable) - used;
}

/* As in `if (tid < n) s[tid]`: a condition on no other indices than the address's own. */
static bool may_be_bounded(const struct search *search, const struct ptx_step *step,
                           unsigned doubts)
{
    uint8_t depends = ptx_term_origin(search->slice.origins, step->access.address).depends;
    bool on_thread = depends & PTX_THREAD_INDICES;
    bool on_block = depends & PTX_BLOCK_INDICES;
    return (on_thread && (doubts & PTX_DOUBT_THREAD)) ||
           (on_block && (doubts & (PTX_DOUBT_BLOCK | PTX_DOUBT_BOTH)));
}

/* Thread 0 is in a block of any shape. */
static enum ptx_certainty certainty_of(const struct search *search, unsigned doubts)
{
    if (search->at_most != PTX_CERTAIN)
        return search->at_most;
    if (doubts)
        return PTX_IF_REACHED;
    return search->fit == PTX_BLOCK_TOO_FLAT && search->thread > 0 ? PTX_IF_BLOCK_FITS
                                                                   : PTX_CERTAIN;
}

static void judge_access(void *context, const struct ptx_step *step, unsigned doubts)
{
    struct search *search = context;
    const struct ptx_subject *subject = search->subject;
    const struct ptx_number *address = &search->slice.cells[step->inputs[0]];
    const struct ptx_number *size = &search->slice.cells[step->inputs[1]];
    if (address->kind < PTX_OFFSET || size->kind != PTX_PLAIN ||
        search->thread % PTX_WARP_SIZE >= step->access.lanes)
        return;

    const struct ptx_variable *variable = &subject->module->variables[address->variable];
    uint64_t sum = address->bits + (uint64_t)step->access.address->value;
    int64_t offset = step->access.generic ? (int64_t)sum : (int32_t)sum;
    int64_t bytes = (uint32_t)size->bits;
    int64_t limit = ptx_shared_array_bytes(subject, variable);
    if (limit == PTX_NONE || bytes == 0 || (offset >= 0 && offset <= limit - bytes))
        return;

    struct ptx_overrun found = {
        .certainty = certainty_of(search, doubts),
        .kind = step->access.kind,
        .instruction = &subject->function->instructions[step->instruction],
        .variable = variable,
        .offset = offset,
        .bytes = bytes,
        .thread = search->thread,
    };
    struct ptx_overrun *best = &search->overruns[step - search->slice.steps];
    bool better =
        found.certainty > best->certainty ||
        (found.certainty == best->certainty && found.thread >= 0 && found.thread < best->thread);
    if (better && !may_be_bounded(search, step, doubts) && !is_widened_load(search, &found))
        *best = found;
}

/* PTX_NONE, like any negative number, stands for one that is not known. */
static void set_cell(struct search *search, int32_t cell, int64_t value)
{
    search->slice.cells[cell] = value < 0 ? (struct ptx_number){0} : ptx_plain((uint64_t)value);
}

static int run_thread(struct search *search, int32_t thread)
{
    search->thread = thread;
    set_cell(search, PTX_CELL_LANE, thread % PTX_WARP_SIZE);
    for (int32_t i = 0, rest = thread; i < 3; i++) {
        int32_t extent = search->block[i] ? search->block[i] : 1;
        set_cell(search, PTX_CELL_TID + i, thread == PTX_NONE ? PTX_NONE : rest % extent);
        rest /= extent;
    }
    int64_t held_back = max_i64(0, search->walk.work_left - search->work_a_thread);
    search->walk.work_left -= held_back;
    int rc = ptx_walk_thread(&search->walk);
    search->walk.work_left += held_back;
    return rc;
}

/* The last thread goes first: if the work runs out, it is the likeliest to have overrun. Of a block
 * that is not known, only thread 0 is sure to exist. */
static int run_block(struct search *search, int32_t index, enum ptx_certainty at_most)
{
    const int32_t *block = search->block;
    int32_t threads = block[0] && search->slice.reads_thread ? block[0] * block[1] * block[2] : 1;
    search->at_most = at_most;
    for (int i = 0; i < 3; i++)
        set_cell(search, PTX_CELL_CTAID + i, index);
    int rc = run_thread(search, threads - 1);
    for (int32_t thread = 0; rc == 0 && thread < threads - 1; thread++)
        rc = run_thread(search, thread);
    return rc;
}

/* What a device function's callers test is not known, so nothing in it is certain. */
static int run_blocks(struct search *search)
{
    for (int i = 0; i < 3; i++)
        set_cell(search, PTX_CELL_NTID + i, search->block[i] ? search->block[i] : PTX_NONE);
    set_cell(search, PTX_CELL_DYNAMIC_BYTES, search->subject->dynamic_shared_bytes);
    search->at_most = PTX_IF_REACHED;
    int rc = search->block[0] ? 0 : run_thread(search, PTX_NONE);
    if (rc == 0 && search->subject->function->entry)
        rc = run_block(search, 0, PTX_CERTAIN);
    search->refused = search->walk.aborted;
    if (rc == 0 && !search->refused && search->block[0] && search->slice.reads_block)
        rc = run_block(search, 1, PTX_IN_LATER_BLOCK);
    return rc;
}

/* A kernel that refuses its block is not meant to run with it. */
static int report(struct search *search, struct ptx_findings *findings)
{
    size_t count = 0;
    enum ptx_certainty least = search->walk.aborted ? PTX_IF_REACHED : PTX_IN_LATER_BLOCK;
    for (size_t i = 0; !search->refused && i < search->slice.step_count; i++)
        if (search->overruns[i].certainty >= least)
            search->overruns[count++] = search->overruns[i];
    return ptx_overruns_report(search->subject, search->block, search->overruns, count, findings);
}

static int search_slice(struct search *search, int64_t *work, struct ptx_findings *findings)
{
    const struct ptx_ssa *ssa = &search->slice.origins->ssa;
    search->walk = (struct ptx_walk){&search->slice, judge_access, search, .work_left = *work};
    search->overruns = calloc(search->slice.step_count + 1, sizeof(*search->overruns));
    search->read = calloc((size_t)ssa->count + 1, sizeof(*search->read));
    int rc = search->overruns && search->read ? ptx_walk_prepare(&search->walk) : -ENOMEM;
    if (rc == 0) {
        mark_read_values(search->subject->function, ssa, search->read);
        rc = run_blocks(search);
    }
    if (rc != -ENOMEM && report(search, findings) < 0)
        rc = -ENOMEM;
    *work = search->walk.work_left;
    ptx_walk_free(&search->walk);
    free(search->read);
    free(search->overruns);
    return rc;
}

static int64_t spare_work_for(const struct ptx_subject *subject)
{
    int64_t spent = subject->spent ? subject->spent->on_bounds : 0;
    return min_i64(SPARE_WORK_A_MODULE / (int64_t)subject->module->function_count,
                   max_i64(0, SPARE_WORK_A_FILE - spent));
}

int ptx_check_shared_bounds(const struct ptx_subject *subject, struct ptx_findings *findings)
{
    if (!uses_sized_array(subject))
        return 0;
    struct search search = {.subject = subject, .fit = ptx_block_fit_of(subject)};
    if (search.fit != PTX_BLOCK_UNKNOWN)
        memcpy(search.block, subject->block, sizeof(search.block));
    int64_t instructions = (int64_t)subject->function->instruction_count;
    int64_t spare = spare_work_for(subject);
    int64_t granted = min_i64(WORK_AN_INSTRUCTION * instructions + spare, WORK_MAX);
    int64_t work = granted;
    search.work_a_thread = WORK_AN_INSTRUCTION_A_THREAD * instructions + spare;

    struct ptx_origins origins;
    int rc = ptx_origins_find(&origins, subject);
    if (rc == 0)
        rc = ptx_slice_build(&search.slice, &origins, &work);
    if (rc == 0)
        rc = search_slice(&search, &work, findings);
    /* A function that was given up may have had only one thread's work of its own. */
    int64_t own = (rc == 0 ? WORK_AN_INSTRUCTION : WORK_AN_INSTRUCTION_A_THREAD) * instructions;
    if (subject->spent)
        subject->spent->on_bounds += min_i64(spare, max_i64(0, granted - work - own));
    ptx_slice_free(&search.slice);
    ptx_origins_free(&origins);
    return rc;
}
