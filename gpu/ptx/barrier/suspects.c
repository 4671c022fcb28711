#include "gpu/ptx/barrier/suspects.h"

#include <errno.h>
#include <stdlib.h>

#include "base/array.h"
#include "gpu/ptx/barrier/launch.h"
#include "gpu/ptx/ssa.h"

/* Beside the PTX_FROM_* traits: it comes from local memory, a call or the like. */
#define PERHAPS ((uint32_t)PTX_FROM_OTHERS)

struct block {
    int32_t barrier; /* its first, or PTX_NONE */
    int32_t governs; /* one between its end and where its paths rejoin, or PTX_NONE */
    int32_t seen_by; /* the last block whose paths were walked through this one, plus 1 */
    bool walked;
    bool parted;   /* threads may come here by different paths, or at different times */
    bool has_work; /* it, or a block that it leads to, writes memory or waits */
};

struct search {
    struct ptx_program *program;
    struct ptx_routine *routine;
    const struct ptx_function *function;
    const struct ptx_flow *flow;
    struct ptx_ssa ssa;
    uint32_t *traits; /* by value */
    struct block *blocks;
    int32_t *stack;
    bool changed;
};

static uint32_t traits_of(const struct search *search, int32_t value)
{
    return value == PTX_NONE ? 0 : search->traits[value];
}

static void add_traits(struct search *search, int32_t value, uint32_t traits)
{
    search->changed |= (traits & ~search->traits[value]) != 0;
    search->traits[value] |= traits;
}

static uint32_t special_traits(const struct search *search, const char *name)
{
    uint32_t source = ptx_special_source(name);
    for (int i = 0; i < 3; i++)
        if (source == (uint32_t)PTX_FROM_X << i && search->program->subject->block[i] == 1)
            return 0;
    return source;
}

/* Those of its guard and of what it reads. */
static uint32_t input_traits(const struct search *search, int32_t at)
{
    const struct ptx_instruction *instruction = &search->function->instructions[at];
    uint32_t traits = traits_of(search, search->ssa.of_guard[at]);
    for (size_t i = 0; i < instruction->term_count; i++) {
        const struct ptx_term *term = &search->function->terms[instruction->first_term + i];
        if (term->kind == PTX_TERM_NAME)
            traits |= special_traits(search, term->name);
        else if (!term->written)
            traits |= traits_of(search, search->ssa.of_term[instruction->first_term + i]);
    }
    return traits;
}

/* A kernel's arguments are the same for all threads, unlike a call's results. */
static bool may_be_private(const struct search *search, const struct ptx_instruction *load)
{
    const struct ptx_term *address = ptx_operand(search->function, load, 1);
    if (load->mnemonic->space == PTX_SPACE_PARAM)
        return address && address->kind == PTX_TERM_VARIABLE &&
               !search->program->subject->module->variables[address->index].parameter;
    return load->mnemonic->space == PTX_SPACE_LOCAL || load->mnemonic->space == PTX_SPACE_GENERIC;
}

static uint32_t result_traits(const struct search *search, int32_t at)
{
    const struct ptx_instruction *instruction = &search->function->instructions[at];
    uint32_t traits = input_traits(search, at);
    switch (search->routine->operations[at]->action) {
    case PTX_DO_LOAD:
        return (traits & ~PERHAPS ? PTX_FROM_LOAD : traits) |
               (may_be_private(search, instruction) ? PERHAPS : 0);
    case PTX_DO_ATOMIC:
        return PTX_FROM_ATOMIC;
    case PTX_DO_EXCHANGE:
        return traits ? PERHAPS : 0;
    case PTX_DO_SCATTER:
        return PERHAPS;
    case PTX_DO_BARRIER:
        return 0;
    default:
        return instruction->mnemonic->control == PTX_CALLS ? PERHAPS : traits;
    }
}

/* Visits the blocks that are control dependent on this one's ending, directly or not. */
static void walk_paths(struct search *search, int32_t from)
{
    struct block *origin = &search->blocks[from];
    int32_t rejoin = search->routine->rejoin[from];
    int32_t count = 0;
    origin->walked = search->changed = true;
    for (search->stack[count++] = from; count;) {
        struct ptx_edges next = search->flow->blocks[search->stack[--count]].next;
        if (!ptx_program_spend(search->program, 1 + next.count / 4))
            return;
        for (int32_t i = 0; i < next.count; i++) {
            struct block *block = &search->blocks[next.blocks[i]];
            block->parted = true;
            if (next.blocks[i] == rejoin || block->seen_by == from + 1)
                continue;
            block->seen_by = from + 1;
            search->stack[count++] = next.blocks[i];
            if (origin->governs == PTX_NONE)
                origin->governs = block->barrier;
        }
    }
}

static void spread_in_block(struct search *search, int32_t index)
{
    const struct ptx_ssa *ssa = &search->ssa;
    const struct ptx_block *block = &search->flow->blocks[index];
    for (int32_t phi = ssa->first_phi[index]; phi < ssa->first_phi[index + 1]; phi++) {
        uint32_t traits = search->blocks[index].parted ? PERHAPS : 0;
        for (int32_t i = 0; i < ssa->values[phi].input_count; i++)
            traits |= traits_of(search, ssa->values[phi].inputs[i]);
        add_traits(search, phi, traits);
        ptx_program_spend(search->program, ssa->values[phi].input_count / 4);
    }
    for (int32_t at = block->first; at < block->end; at++) {
        const struct ptx_instruction *instruction = &search->function->instructions[at];
        uint32_t traits = result_traits(search, at);
        for (size_t i = 0; i < instruction->term_count; i++) {
            int32_t value = ssa->of_term[instruction->first_term + i];
            if (search->function->terms[instruction->first_term + i].written)
                add_traits(search, value, traits | traits_of(search, ssa->values[value].kept));
        }
        ptx_program_spend(search->program, 1 + instruction->term_count / 8);
    }
    if (block->next.count > 1 && !search->blocks[index].walked &&
        input_traits(search, block->end - 1))
        walk_paths(search, index);
}

static int survey_blocks(struct search *search)
{
    int32_t count = 0;
    for (int32_t i = 0; i < search->flow->count; i++) {
        struct block *block = &search->blocks[i];
        block->barrier = block->governs = PTX_NONE;
        for (int32_t at = search->flow->blocks[i].end; at-- > search->flow->blocks[i].first;) {
            const struct ptx_instruction *instruction = &search->function->instructions[at];
            const struct ptx_operation *operation =
                ptx_routine_operation(search->program, search->routine, at);
            if (!operation)
                return -ENOMEM;
            if (ptx_program_waits(search->program, instruction))
                block->barrier = at;
            block->has_work |=
                block->barrier != PTX_NONE ||
                (operation->action >= PTX_DO_STORE && operation->action <= PTX_DO_OUTPUT &&
                 instruction->mnemonic->space != PTX_SPACE_PARAM);
        }
        if (block->has_work)
            search->stack[count++] = i;
    }
    while (count) {
        struct ptx_edges previous = search->flow->blocks[search->stack[--count]].previous;
        for (int32_t i = 0; i < previous.count; i++) {
            if (!search->blocks[previous.blocks[i]].has_work)
                search->stack[count++] = previous.blocks[i];
            search->blocks[previous.blocks[i]].has_work = true;
        }
    }
    return 0;
}

static int list_block(const struct search *search, int32_t index, struct ptx_suspects *suspects)
{
    const struct ptx_block *block = &search->flow->blocks[index];
    int32_t rejoin = search->routine->rejoin[index];
    for (int32_t at = block->first; at < block->end; at++) {
        struct ptx_suspect suspect = {at, at, traits_of(search, search->ssa.of_guard[at]), true};
        if (at == block->end - 1 && search->blocks[index].governs != PTX_NONE)
            suspect =
                (struct ptx_suspect){at, search->blocks[index].governs, input_traits(search, at),
                                     rejoin != PTX_NONE && search->blocks[rejoin].has_work};
        else if (!suspect.traits ||
                 !ptx_program_waits(search->program, &search->function->instructions[at]))
            continue;

        if (array_reserve(&suspects->items, &suspects->capacity, suspects->count + 1,
                          sizeof(suspect)) < 0)
            return -ENOMEM;
        suspect.traits &= ~PERHAPS;
        suspects->items[suspects->count++] = suspect;
    }
    return 0;
}

static int find(struct search *search, struct ptx_suspects *suspects)
{
    const struct ptx_flow *flow = search->flow;
    int rc = survey_blocks(search);
    for (search->changed = true; rc == 0 && search->changed;) {
        search->changed = false;
        for (int32_t i = 0; i < flow->reached; i++)
            spread_in_block(search, flow->order[i]);
        if (search->program->budget < 0)
            rc = -E2BIG;
    }
    for (int32_t i = 0; rc == 0 && i < flow->reached; i++)
        rc = list_block(search, flow->order[i], suspects);
    return rc;
}

int ptx_suspects_find(struct ptx_program *program, struct ptx_routine *routine,
                      struct ptx_suspects *suspects)
{
    struct search search = {program, routine, routine->function, .flow = &routine->flow};
    *suspects = (struct ptx_suspects){0};
    int rc = ptx_ssa_build(&search.ssa, search.function, search.flow);
    if (rc == 0) {
        search.traits = calloc((size_t)search.ssa.count + 1, sizeof(*search.traits));
        search.blocks = calloc((size_t)search.flow->count, sizeof(*search.blocks));
        search.stack = calloc((size_t)search.flow->count + 1, sizeof(*search.stack));
        rc = search.traits && search.blocks && search.stack ? find(&search, suspects) : -ENOMEM;
    }
    free(search.traits);
    free(search.blocks);
    free(search.stack);
    ptx_ssa_free(&search.ssa);
    return rc;
}
