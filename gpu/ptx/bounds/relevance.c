#include "gpu/ptx/bounds/relevance.h"

#include <errno.h>
#include <stdlib.h>

#include "base/array.h"
#include "gpu/ptx/arithmetic.h"
#include "gpu/ptx/bounds/fate.h"

enum {
    /* It takes memory as well as time. */
    WORK_A_DEPENDENCE = 32,
};

/* One of the choices that decide whether a block is run. Lists count from 1; 0 ends them. */
struct dependence {
    int32_t choice;
    int32_t next;
};

/* The queue has values as they are, and block b as -1 - b. */
struct marking {
    struct ptx_relevance *relevance;
    const struct ptx_origins *origins;
    const struct ptx_function *function;
    const struct ptx_flow *flow;
    int32_t *first_dependence; /* by block */
    struct dependence *dependences;
    size_t dependence_count;
    size_t dependence_capacity;
    bool *blocks;
    int32_t *queue;
    size_t queued;
};

void ptx_relevance_free(struct ptx_relevance *relevance)
{
    free(relevance->roles);
    free(relevance->values);
    free(relevance->choices);
    *relevance = (struct ptx_relevance){0};
}

static int add_dependences(struct marking *marking, int32_t choice, int64_t *work_left)
{
    const int32_t *rejoin = marking->origins->rejoin;
    struct ptx_edges next = marking->flow->blocks[choice].next;
    for (int32_t i = 0; next.count > 1 && i < next.count; i++) {
        for (int32_t at = next.blocks[i]; at != PTX_NONE && at != rejoin[choice]; at = rejoin[at]) {
            int32_t *first = &marking->first_dependence[at];
            if (*first && marking->dependences[*first - 1].choice == choice)
                break;
            if ((*work_left -= WORK_A_DEPENDENCE) < 0)
                return -E2BIG;
            if (array_reserve(&marking->dependences, &marking->dependence_capacity,
                              marking->dependence_count + 1, sizeof(*marking->dependences)) < 0)
                return -ENOMEM;
            marking->dependences[marking->dependence_count++] = (struct dependence){choice, *first};
            *first = (int32_t)marking->dependence_count;
        }
    }
    return 0;
}

static void need_value(struct marking *marking, int32_t value)
{
    if (value == PTX_NONE || marking->relevance->values[value])
        return;
    marking->relevance->values[value] = true;
    marking->queue[marking->queued++] = value;
}

static void need_term(struct marking *marking, const struct ptx_term *term)
{
    if (term)
        need_value(marking, marking->origins->ssa.of_term[term - marking->function->terms]);
}

static void need_block(struct marking *marking, int32_t block)
{
    if (!marking->blocks[block])
        marking->queue[marking->queued++] = -1 - block;
    marking->blocks[block] = true;
}

static void need_choice(struct marking *marking, int32_t block)
{
    marking->relevance->choices[block] = true;
    need_block(marking, block);
    if (marking->flow->blocks[block].next.count > 1)
        need_value(marking, marking->origins->ssa.of_guard[marking->flow->blocks[block].end - 1]);
}

static void need_instruction(struct marking *marking, int32_t index, enum ptx_role role)
{
    marking->relevance->roles[index] = (uint8_t)role;
    need_value(marking, marking->origins->ssa.of_guard[index]);
    need_block(marking, marking->flow->block_of[index]);
}

static void follow_value(struct marking *marking, const struct ptx_value *value)
{
    struct ptx_edges previous = marking->flow->blocks[value->block].previous;
    for (int32_t i = 0; i < value->input_count; i++) {
        need_value(marking, value->inputs[i]);
        if (value->inputs[i] != PTX_NONE && i < previous.count)
            need_choice(marking, previous.blocks[i]);
    }
    if (value->kind != PTX_VALUE_WRITTEN)
        return;

    const struct ptx_instruction *instruction =
        &marking->function->instructions[value->instruction];
    struct ptx_formula formula;
    if (!ptx_formula_of(marking->function, instruction, &formula))
        return;
    need_instruction(marking, value->instruction, PTX_ROLE_COMPUTES);
    need_value(marking, value->kept);
    for (size_t i = formula.result_count; i < instruction->term_count; i++)
        need_term(marking, &ptx_terms(marking->function, instruction)[i]);
}

static void seed_block(struct marking *marking, int32_t block, int64_t *work_left)
{
    const struct ptx_block *span = &marking->flow->blocks[block];
    if (marking->origins->rejoin[block] == PTX_NONE)
        need_choice(marking, block);
    for (int32_t i = span->first; i < span->end && *work_left >= 0; i++) {
        const struct ptx_instruction *instruction = &marking->function->instructions[i];
        enum ptx_fate fate = ptx_fate_of(marking->origins->subject->module, marking->function,
                                         instruction, work_left);
        struct ptx_access access;
        if (fate != PTX_FATE_RETURNS) {
            need_instruction(marking, i,
                             fate == PTX_FATE_ABORTS ? PTX_ROLE_ABORTS : PTX_ROLE_MAY_STOP);
        } else if (ptx_access_of(marking->function, instruction, &access) &&
                   ptx_term_origin(marking->origins, access.address).shared) {
            need_instruction(marking, i, PTX_ROLE_ACCESSES);
            need_term(marking, access.address);
            need_term(marking, access.size);
        }
    }
}

static int mark(struct marking *marking, int64_t *work_left)
{
    for (int32_t i = 0; i < marking->flow->reached; i++) {
        seed_block(marking, marking->flow->order[i], work_left);
        int rc = add_dependences(marking, marking->flow->order[i], work_left);
        if (rc < 0)
            return rc;
    }
    while (marking->queued > 0) {
        int32_t item = marking->queue[--marking->queued];
        if (item >= 0) {
            follow_value(marking, &marking->origins->ssa.values[item]);
            continue;
        }
        for (int32_t at = marking->first_dependence[-1 - item]; at;
             at = marking->dependences[at - 1].next)
            need_choice(marking, marking->dependences[at - 1].choice);
    }
    return *work_left < 0 ? -E2BIG : 0;
}

int ptx_relevance_find(struct ptx_relevance *relevance, const struct ptx_origins *origins,
                       int64_t *work_left)
{
    const struct ptx_subject *subject = origins->subject;
    size_t blocks = (size_t)subject->flow->count;
    size_t values = (size_t)origins->ssa.count;
    *relevance = (struct ptx_relevance){
        .roles = calloc(subject->function->instruction_count + 1, sizeof(*relevance->roles)),
        .values = calloc(values + 1, sizeof(*relevance->values)),
        .choices = calloc(blocks, sizeof(*relevance->choices)),
    };
    struct marking marking = {
        .relevance = relevance,
        .origins = origins,
        .function = subject->function,
        .flow = subject->flow,
        .first_dependence = calloc(blocks, sizeof(*marking.first_dependence)),
        .blocks = calloc(blocks, sizeof(*marking.blocks)),
        .queue = calloc(blocks + values, sizeof(*marking.queue)),
    };
    bool allocated = relevance->roles && relevance->values && relevance->choices &&
                     marking.first_dependence && marking.blocks && marking.queue;
    int rc = allocated ? mark(&marking, work_left) : -ENOMEM;
    free(marking.queue);
    free(marking.blocks);
    free(marking.dependences);
    free(marking.first_dependence);
    return rc;
}
