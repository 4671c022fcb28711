#include "gpu/ptx/bounds/origins.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"

enum {
    /* A mask from here up only cuts an index to the width of its type. */
    WIDE_MASK = INT32_MAX,
};

static const char *const index_names[] = {
    "%tid.x", "%tid.y", "%tid.z", "%ctaid.x", "%ctaid.y", "%ctaid.z",
};

/* Their result is made of their operands. That of any other is data. */
static const char *const computing[] = {
    "mov", "cvt", "cvta", "add",  "addc", "sub", "subc", "mul",  "mad",  "madc", "mul24", "mad24",
    "div", "neg", "abs",  "max",  "and",  "or",  "xor",  "not",  "shl",  "shr",  "shf",   "bfe",
    "bfi", "min", "rem",  "selp", "setp", "set", "lop3", "prmt", "vote", "shfl",
};

static struct ptx_origin merged(struct ptx_origin a, struct ptx_origin b)
{
    return (struct ptx_origin){a.depends | b.depends, a.made_of | b.made_of, a.grows | b.grows,
                               a.tests | b.tests,     a.shared || b.shared,  a.local || b.local};
}

static struct ptx_origin value_origin(const struct ptx_origins *origins, int32_t value)
{
    return value == PTX_NONE ? (struct ptx_origin){0} : origins->of_value[value];
}

struct ptx_origin ptx_term_origin(const struct ptx_origins *origins, const struct ptx_term *term)
{
    const struct ptx_subject *subject = origins->subject;
    if (term->kind == PTX_TERM_VARIABLE) {
        enum ptx_space space = subject->module->variables[term->index].space;
        return (struct ptx_origin){.shared = space == PTX_SPACE_SHARED,
                                   .local = space == PTX_SPACE_LOCAL};
    }
    if (term->kind != PTX_TERM_NAME)
        return value_origin(origins, origins->ssa.of_term[term - subject->function->terms]);
    for (size_t i = 0; i < ARRAY_LEN(index_names); i++) {
        uint8_t index = (uint8_t)(1 << i);
        if (strcmp(term->name, index_names[i]) == 0)
            return (struct ptx_origin){.depends = index, .made_of = index, .grows = index};
    }
    bool of_thread = strcmp(term->name, "%laneid") == 0 || strcmp(term->name, "%warpid") == 0;
    return (struct ptx_origin){.depends = of_thread ? PTX_THREAD_INDICES : 0};
}

struct ptx_origin ptx_guard_origin(const struct ptx_origins *origins, int32_t instruction)
{
    return value_origin(origins, origins->ssa.of_guard[instruction]);
}

struct ptx_origin ptx_choice_origin(const struct ptx_origins *origins, int32_t block)
{
    const struct ptx_function *function = origins->subject->function;
    if (block == PTX_NONE || origins->subject->flow->blocks[block].next.count < 2)
        return (struct ptx_origin){0};
    int32_t last = origins->subject->flow->blocks[block].end - 1;
    const struct ptx_term *index = ptx_operand(function, &function->instructions[last], 0);
    struct ptx_origin guard = ptx_guard_origin(origins, last);
    return index ? merged(guard, ptx_term_origin(origins, index)) : guard;
}

/* Adds what depends on the choice between values. One that tests the index clamps it. */
static struct ptx_origin chosen(struct ptx_origin value, struct ptx_origin choice)
{
    value.depends |= choice.depends;
    value.tests |= choice.tests;
    value.grows &= (uint8_t)~choice.tests;
    return value;
}

static bool is_computing(const struct ptx_mnemonic *mnemonic)
{
    for (size_t i = 0; i < ARRAY_LEN(computing); i++)
        if (ptx_is(mnemonic, computing[i]))
            return true;
    return false;
}

/* A remainder by a constant is compiled to i - i / n * n. Masks count only on a whole index, since
 * compilers take the thread's part apart with them. */
static bool clamps(const struct ptx_origins *origins, const struct ptx_instruction *instruction)
{
    const struct ptx_mnemonic *mnemonic = instruction->mnemonic;
    const struct ptx_term *terms = ptx_terms(origins->subject->function, instruction);
    if (ptx_is(mnemonic, "min") || ptx_is(mnemonic, "rem"))
        return true;
    if (instruction->term_count < 3)
        return false;
    uint8_t first = ptx_term_origin(origins, &terms[1]).grows & PTX_BLOCK_INDICES;
    uint8_t last = ptx_term_origin(origins, &terms[instruction->term_count - 1]).grows;
    bool constant = terms[2].kind == PTX_TERM_INTEGER;
    if (ptx_is(mnemonic, "sub") || (ptx_is(mnemonic, "mad") && constant && terms[2].value < 0))
        return first & last;
    return ptx_is(mnemonic, "and") && (first || (last & PTX_BLOCK_INDICES)) &&
           (!constant || (terms[2].value >= 0 && terms[2].value < WIDE_MASK));
}

/* With ==, a kernel sets the last tile apart or picks one element. To pick a lane bounds nothing.
 */
static uint8_t tested_by(const struct ptx_mnemonic *mnemonic, struct ptx_origin compared)
{
    bool equality = ptx_has(mnemonic, "eq") || ptx_has(mnemonic, "ne");
    if (!equality || !(compared.made_of & PTX_THREAD_INDICES))
        return compared.made_of;
    return compared.grows & PTX_BLOCK_INDICES ? compared.grows : 0;
}

static struct ptx_origin result_origin(const struct ptx_origins *origins,
                                       const struct ptx_instruction *instruction,
                                       struct ptx_origin inputs)
{
    const struct ptx_mnemonic *mnemonic = instruction->mnemonic;
    const struct ptx_term *terms = ptx_terms(origins->subject->function, instruction);
    if (ptx_is(mnemonic, "atom"))
        inputs.depends |= PTX_THREAD_INDICES;
    if (!is_computing(mnemonic))
        return (struct ptx_origin){.depends = inputs.depends};

    if (ptx_is(mnemonic, "setp") || ptx_is(mnemonic, "set")) {
        inputs.tests |= tested_by(mnemonic, inputs);
        return (struct ptx_origin){.depends = inputs.depends, .tests = inputs.tests};
    }
    if (ptx_is(mnemonic, "selp"))
        return chosen(inputs, ptx_term_origin(origins, &terms[instruction->term_count - 1]));
    if (inputs.grows && clamps(origins, instruction))
        inputs.grows = 0;
    inputs.shared |= mnemonic->space == PTX_SPACE_SHARED;
    inputs.local |= mnemonic->space == PTX_SPACE_LOCAL;
    return inputs;
}

/* `passed` gathers the arguments of a call, since the callee may compare them. */
static void follow_instruction(struct ptx_origins *origins, int32_t index,
                               struct ptx_origin *passed)
{
    const struct ptx_instruction *instruction = &origins->subject->function->instructions[index];
    const struct ptx_term *terms = ptx_terms(origins->subject->function, instruction);
    struct ptx_origin result = {0};
    bool writes = false;
    for (size_t i = 0; i < instruction->term_count; i++) {
        writes |= terms[i].written;
        if (!terms[i].written)
            result = merged(result, ptx_term_origin(origins, &terms[i]));
    }

    const struct ptx_term *last = terms ? &terms[instruction->term_count - 1] : NULL;
    bool of_call = instruction->mnemonic->space == PTX_SPACE_PARAM;
    if (!writes) {
        *passed = of_call ? merged(*passed, result) : *passed;
        return;
    }
    if (of_call && last && last->kind == PTX_TERM_VARIABLE &&
        !origins->subject->module->variables[last->index].parameter) {
        result = (struct ptx_origin){.depends = passed->depends, .tests = passed->made_of};
        *passed = (struct ptx_origin){0};
    } else {
        result = result_origin(origins, instruction, result);
    }

    for (size_t i = 0; i < instruction->term_count; i++) {
        int32_t value = origins->ssa.of_term[instruction->first_term + i];
        if (terms[i].written)
            origins->of_value[value] =
                chosen(merged(result, value_origin(origins, origins->ssa.values[value].kept)),
                       ptx_guard_origin(origins, index));
    }
}

static void follow_block(struct ptx_origins *origins, int32_t index)
{
    const struct ptx_ssa *ssa = &origins->ssa;
    const struct ptx_block *block = &origins->subject->flow->blocks[index];
    struct ptx_origin choice = ptx_choice_origin(origins, block->dominator);
    for (int32_t phi = ssa->first_phi[index]; phi < ssa->first_phi[index + 1]; phi++) {
        struct ptx_origin origin = {0};
        for (int32_t i = 0; i < ssa->values[phi].input_count; i++)
            origin = merged(origin, value_origin(origins, ssa->values[phi].inputs[i]));
        origins->of_value[phi] = chosen(origin, choice);
    }
    struct ptx_origin passed = {0};
    for (int32_t i = block->first; i < block->end; i++)
        follow_instruction(origins, i, &passed);
}

int ptx_origins_find(struct ptx_origins *origins, const struct ptx_subject *subject)
{
    const struct ptx_flow *flow = subject->flow;
    *origins = (struct ptx_origins){.subject = subject};
    int rc = flow->complete ? ptx_ssa_build(&origins->ssa, subject->function, flow) : -E2BIG;
    if (rc < 0)
        return rc;
    origins->rejoin = ptx_flow_rejoins(flow);

    origins->of_value = calloc((size_t)origins->ssa.count + 1, sizeof(*origins->of_value));
    if (!origins->rejoin || !origins->of_value)
        return -ENOMEM;
    for (int32_t i = 0; i < flow->reached; i++)
        follow_block(origins, flow->order[i]);
    return 0;
}

void ptx_origins_free(struct ptx_origins *origins)
{
    ptx_ssa_free(&origins->ssa);
    free(origins->rejoin);
    free(origins->of_value);
    *origins = (struct ptx_origins){0};
}
