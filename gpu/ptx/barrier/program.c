#include "gpu/ptx/barrier/program.h"

#include <errno.h>
#include <stdlib.h>

#include "base/arith.h"
#include "gpu/ptx/barrier/sample.h"

enum {
    /* Steps for each of the subject's own instructions, up to a ceiling that grows slowly. */
    STEPS_EACH = 1024,
    CEILING = 1 << 20,
    CEILING_EACH = 64,
    /* A small function gets more, and so does one that does its work in calls, as in debug code.
     * That comes out of one allowance, which the module's functions share. */
    STEPS_WANTED_MIN = 1 << 17,
    MODULE_ALLOWANCE = 1 << 28,
    /* There is no allowance once a file has spent this on functions that were given up. */
    FILE_WASTE_MAX = 1 << 24,
    STEPS_TO_PREPARE = 2,
};

struct callee {
    const struct ptx_function *function;
    bool waits;
    size_t scanned; /* instructions */
    struct callee *caller;
};

static struct callee *find_callee(const struct ptx_program *program, int32_t index)
{
    return dict_find(&program->callees, &index, sizeof(index));
}

/* Depth first. Within a cycle of calls, a barrier is credited to those that are entered first. */
static int search_calls(struct ptx_program *program)
{
    struct callee root = {.function = program->subject->function};
    for (struct callee *at = &root; at;) {
        if (at->scanned == at->function->instruction_count) {
            if (at->caller) {
                at->caller->waits |= at->waits;
                program->callee_waits |= at->waits;
                program->instructions += (int64_t)at->scanned;
            }
            at = at->caller;
            continue;
        }
        if (!ptx_program_spend(program, 1))
            return -E2BIG;
        const struct ptx_instruction *instruction = &at->function->instructions[at->scanned++];
        const struct ptx_term *term = ptx_callee(at->function, instruction);
        at->waits |= ptx_waits_for_block(at->function, instruction);
        if (!term)
            continue;

        bool added;
        struct callee *callee =
            dict_add(&program->callees, &term->index, sizeof(term->index), &added);
        if (!callee)
            return -ENOMEM;
        at->waits |= callee->waits;
        if (added) {
            callee->function = &program->subject->module->functions[term->index];
            callee->caller = at;
            at = callee;
        }
    }
    return 0;
}

int ptx_program_open(struct ptx_program *program, const struct ptx_subject *subject)
{
    int64_t own = (int64_t)subject->function->instruction_count;
    bool wasted = subject->spent && subject->spent->on_barriers >= FILE_WASTE_MAX;
    int64_t allowance = wasted ? 0 : MODULE_ALLOWANCE / (int64_t)subject->module->function_count;
    *program = (struct ptx_program){
        .subject = subject,
        .routines = DICT_OF(struct ptx_routine),
        .operations = DICT_OF(struct ptx_operation),
        .callees = DICT_OF(struct callee),
        .instructions = own,
        .budget = min_i64(STEPS_EACH * own + allowance, CEILING + CEILING_EACH * own),
    };
    int rc = subject->function->entry ? search_calls(program) : 0;
    int64_t wanted = max_i64(STEPS_WANTED_MIN, STEPS_EACH * program->instructions);
    program->budget = min_i64(program->budget, wanted);
    return rc;
}

void ptx_program_free(struct ptx_program *program)
{
    for (size_t i = 0; i < program->routines.count; i++) {
        struct ptx_routine *routine = dict_value(&program->routines, i);
        ptx_flow_free(&routine->flow);
        free(routine->rejoin);
        free((void *)routine->operations);
        free(routine->registers[0]);
        free(routine->visits[0]);
        free(routine->tried);
    }
    dict_free(&program->routines);
    dict_free(&program->operations);
    dict_free(&program->callees);
}

bool ptx_program_waits(const struct ptx_program *program, const struct ptx_instruction *instruction)
{
    const struct ptx_term *term = ptx_callee(program->subject->function, instruction);
    const struct callee *callee = term ? find_callee(program, term->index) : NULL;
    return callee ? callee->waits : ptx_waits_for_block(program->subject->function, instruction);
}

/* A function's results and parameters are declared in a row. */
static int32_t find_first_parameter(struct ptx_program *program,
                                    const struct ptx_function *function)
{
    const struct ptx_variable *variables = program->subject->module->variables;
    for (size_t i = 0; i < function->term_count; i++) {
        int32_t at = function->terms[i].index;
        if (function->terms[i].kind != PTX_TERM_VARIABLE || !variables[at].parameter)
            continue;
        while (at > 0 && variables[at - 1].parameter &&
               variables[at - 1].function == variables[at].function &&
               ptx_program_spend(program, 1))
            at--;
        return at;
    }
    return PTX_NONE;
}

static int prepare(struct ptx_program *program, struct ptx_routine *routine)
{
    const struct ptx_function *function = routine->function;
    size_t places = function->instruction_count + 1;
    size_t registers = function->register_count + 1;
    size_t size = places + function->target_count + function->term_count / 4;
    if (!ptx_program_spend(program, STEPS_TO_PREPARE * (int64_t)size))
        return -E2BIG;

    int rc = ptx_flow_build(&routine->flow, program->subject->module, function);
    if (rc < 0)
        return rc;
    routine->rejoin = ptx_flow_rejoins(&routine->flow);
    routine->first_parameter = find_first_parameter(program, function);

    routine->operations = (const struct ptx_operation **)calloc(places, sizeof(void *));
    routine->registers[0] = calloc(2 * registers, sizeof(struct ptx_sample));
    routine->visits[0] = calloc(2 * places, sizeof(int64_t));
    routine->tried = calloc(places, sizeof(bool));
    if (!routine->rejoin || !routine->operations || !routine->registers[0] || !routine->visits[0] ||
        !routine->tried)
        return -ENOMEM;
    routine->registers[1] = routine->registers[0] + registers;
    routine->visits[1] = routine->visits[0] + places;
    return 0;
}

int ptx_program_routine(struct ptx_program *program, const struct ptx_function *function,
                        struct ptx_routine **out)
{
    bool added;
    ptrdiff_t index = function - program->subject->module->functions;
    *out = dict_add(&program->routines, &index, sizeof(index), &added);
    if (!*out)
        return -ENOMEM;
    (*out)->function = function;
    if (added)
        return prepare(program, *out);
    return (*out)->visits[1] ? 0 : -E2BIG;
}

const struct ptx_operation *ptx_routine_operation(struct ptx_program *program,
                                                  struct ptx_routine *routine, int32_t at)
{
    if (routine->operations[at])
        return routine->operations[at];

    bool added;
    const struct ptx_mnemonic *mnemonic = routine->function->instructions[at].mnemonic;
    uintptr_t key = (uintptr_t)mnemonic;
    struct ptx_operation *operation = dict_add(&program->operations, &key, sizeof(key), &added);
    if (operation && added)
        *operation = ptx_operation_of(mnemonic);
    return routine->operations[at] = operation;
}
