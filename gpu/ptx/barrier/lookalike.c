#include "gpu/ptx/barrier/lookalike.h"

#include <errno.h>
#include <stdlib.h>

static const struct ptx_block *block_of(const struct ptx_frame *frame)
{
    return &frame->routine->flow.blocks[frame->routine->flow.block_of[frame->at]];
}

static bool only_jumps(const struct ptx_routine *routine, const struct ptx_block *block)
{
    return block->end - block->first == 1 && block->next.count == 1 &&
           routine->function->instructions[block->first].mnemonic->control == PTX_BRANCHES;
}

/* Whether it is the test at the bottom of a loop, or at the top of one that has none there. */
static bool counts_rounds(const struct ptx_frame *branch)
{
    const struct ptx_block *blocks = branch->routine->flow.blocks;
    const struct ptx_block *block = block_of(branch);
    for (int32_t i = 0; i < block->next.count; i++) {
        const struct ptx_block *next = &blocks[block->next.blocks[i]];
        if (only_jumps(branch->routine, next))
            next = &blocks[next->next.blocks[0]];
        if (next->rank <= block->rank)
            return true;
    }
    for (int32_t i = 0; i < block->previous.count; i++) {
        const struct ptx_block *previous = &blocks[block->previous.blocks[i]];
        if (previous->rank > block->rank && previous->next.count == 1 &&
            !only_jumps(branch->routine, previous))
            return true;
    }
    return false;
}

/* Marks the registers that the block sets: all of them, or else those that come from marked ones.
 * Returns whether it reads a marked one. */
static bool mark_results(const struct ptx_function *function, const struct ptx_block *block,
                         bool all, bool *marked)
{
    bool any = false;
    for (int32_t at = block->first; at < block->end; at++) {
        const struct ptx_term *terms = ptx_terms(function, &function->instructions[at]);
        bool reads = false;
        for (size_t i = function->instructions[at].term_count; i-- > 0;) {
            if (terms[i].written)
                marked[terms[i].index] = all || reads;
            else if (terms[i].kind == PTX_TERM_REGISTER)
                reads |= marked[terms[i].index];
        }
        any |= reads;
    }
    return any;
}

static int look_at_tail(struct ptx_program *program, const struct ptx_outcome *outcome)
{
    const struct ptx_routine *routine = outcome->other.routine;
    const struct ptx_function *function = routine->function;
    if (outcome->branch.routine != routine || counts_rounds(&outcome->branch))
        return PTX_LIKE_NOTHING;
    bool *marked = calloc(function->register_count + 1, sizeof(bool));
    if (!marked)
        return -ENOMEM;
    ptx_program_spend(program, (int64_t)function->term_count / 4);

    const struct ptx_block *tail = block_of(&outcome->other);
    for (int32_t rank = block_of(&outcome->branch)->rank + 1; rank < tail->rank; rank++)
        mark_results(function, &routine->flow.blocks[routine->flow.order[rank]], true, marked);
    bool merged = mark_results(function, tail, false, marked);
    int32_t guard = tail->next.count > 1 ? function->instructions[tail->end - 1].guard : PTX_NONE;
    bool flag = outcome->miss == PTX_MISS_STAYS && guard != PTX_NONE && marked[guard];
    free(marked);

    if (flag)
        return PTX_LIKE_RETURN_FLAG;
    return merged && !outcome->other_reads && !program->subject->module->debug
               ? PTX_LIKE_MERGED_RETURN
               : PTX_LIKE_NOTHING;
}

/* How many sides of the barrier, within its block, have an access to memory. */
static int busy_sides(struct ptx_program *program, const struct ptx_frame *barrier)
{
    const struct ptx_block *block = block_of(barrier);
    bool busy[2] = {false, false};
    ptx_program_spend(program, block->end - block->first);
    for (int32_t at = block->first; at < block->end; at++) {
        const struct ptx_instruction *instruction = &barrier->routine->function->instructions[at];
        enum ptx_action action = ptx_operation_of(instruction->mnemonic).action;
        busy[at > barrier->at] |= action >= PTX_DO_LOAD && action <= PTX_DO_OUTPUT;
    }
    return busy[0] + busy[1];
}

static bool may_be_copies(struct ptx_program *program, const struct ptx_outcome *outcome)
{
    const struct ptx_instruction *a = ptx_frame_instruction(&outcome->barrier);
    const struct ptx_instruction *b = ptx_frame_instruction(&outcome->other);
    if (a->source.line && b->source.line)
        return a != b && a->source.line == b->source.line && a->source.file == b->source.file;
    return abs(busy_sides(program, &outcome->barrier) - busy_sides(program, &outcome->other)) == 2;
}

/* Whether a barrier is in a loop, here or later: this one may be from a round that was peeled off.
 */
static bool waits_in_loop(struct ptx_program *program, const struct ptx_frame *place)
{
    const struct ptx_flow *flow = &place->routine->flow;
    int32_t earliest = flow->reached; /* the rank that any later block leads to */
    for (int32_t rank = flow->reached; rank-- > block_of(place)->rank;) {
        const struct ptx_block *block = &flow->blocks[flow->order[rank]];
        ptx_program_spend(program, block->end - block->first + block->next.count);
        for (int32_t i = 0; i < block->next.count; i++)
            if (flow->blocks[block->next.blocks[i]].rank < earliest)
                earliest = flow->blocks[block->next.blocks[i]].rank;
        for (int32_t at = block->first; earliest <= rank && at < block->end; at++)
            if (ptx_program_waits(program, &place->routine->function->instructions[at]))
                return true;
    }
    return false;
}

static bool may_be_padded_loop(struct ptx_program *program, const struct ptx_outcome *outcome)
{
    const struct ptx_function *kernel = program->subject->function;
    uint32_t wanted = PTX_USES_INPUT | PTX_USES_BLOCK_INDEX;
    uint32_t unwanted = PTX_USES_BLOCK_SIZE | PTX_FROM_LOAD | PTX_FROM_ATOMIC;
    return (kernel->largest_block[0] || kernel->required_block[0]) &&
           (outcome->traits & (wanted | unwanted)) == wanted &&
           waits_in_loop(program, &outcome->call);
}

int ptx_lookalike_of(struct ptx_program *program, const struct ptx_outcome *outcome)
{
    if (may_be_padded_loop(program, outcome))
        return PTX_LIKE_PADDED_LOOP;
    if (outcome->miss == PTX_MISS_ELSEWHERE)
        return may_be_copies(program, outcome) ? PTX_LIKE_COPIES : PTX_LIKE_NOTHING;
    return outcome->miss == PTX_MISS_WAITS ? PTX_LIKE_NOTHING : look_at_tail(program, outcome);
}
