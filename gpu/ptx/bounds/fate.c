#include "gpu/ptx/bounds/fate.h"

#include <string.h>

#include "base/array.h"

enum {
    CALLEES_MAX = 32,
    INSTRUCTIONS_MAX = 4096,
};

/* What the driver supplies. */
static const char *const returning[] = {"vprintf", "malloc", "free"};

/* NULL for a call through a pointer. */
static const struct ptx_function *callee_of(const struct ptx_module *module,
                                            const struct ptx_function *function,
                                            const struct ptx_instruction *call)
{
    const struct ptx_term *term = ptx_callee(function, call);
    return term ? &module->functions[term->index] : NULL;
}

bool ptx_aborts(const struct ptx_module *module, const struct ptx_function *function,
                const struct ptx_instruction *instruction)
{
    if (instruction->mnemonic->control != PTX_CALLS)
        return instruction->mnemonic->control == PTX_EXITS && ptx_is(instruction->mnemonic, "trap");
    const struct ptx_function *callee = callee_of(module, function, instruction);
    return callee && (strcmp(callee->name, "__assertfail") == 0 ||
                      strcmp(callee->name, "__assert_fail") == 0);
}

static bool may_return(const struct ptx_function *callee)
{
    for (size_t i = 0; callee && i < ARRAY_LEN(returning); i++)
        if (strcmp(callee->name, returning[i]) == 0)
            return true;
    return callee && callee->has_body && !callee->no_return;
}

enum ptx_fate ptx_fate_of(const struct ptx_module *module, const struct ptx_function *function,
                          const struct ptx_instruction *instruction, int64_t *work_left)
{
    if (ptx_aborts(module, function, instruction))
        return PTX_FATE_ABORTS;
    if (instruction->mnemonic->control != PTX_CALLS)
        return PTX_FATE_RETURNS;

    const struct ptx_function *callees[CALLEES_MAX] = {callee_of(module, function, instruction)};
    for (size_t at = 0, count = 1, seen = 0; at < count; at++) {
        const struct ptx_function *callee = callees[at];
        if (!may_return(callee) || (seen += callee->instruction_count) > INSTRUCTIONS_MAX)
            return PTX_FATE_MAY_STOP;
        *work_left -= (int64_t)callee->instruction_count;
        for (size_t i = 0; i < callee->instruction_count; i++) {
            enum ptx_control control = callee->instructions[i].mnemonic->control;
            if (control == PTX_EXITS || (control == PTX_CALLS && count == CALLEES_MAX))
                return PTX_FATE_MAY_STOP;
            if (control == PTX_CALLS)
                callees[count++] = callee_of(module, callee, &callee->instructions[i]);
        }
    }
    return PTX_FATE_RETURNS;
}
