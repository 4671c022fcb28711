#include "gpu/ptx/barrier/operation.h"

#include "base/array.h"

/* The first that matches counts. */
/* clang-format off */
static const struct {
    const char *start;
    enum ptx_action action;
} actions[] = {
    {"mov", PTX_DO_MOVE}, {"cvta", PTX_DO_MOVE}, {"selp", PTX_DO_SELECT},
    {"ld", PTX_DO_LOAD}, {"ldu", PTX_DO_LOAD}, {"st", PTX_DO_STORE},
    {"atom", PTX_DO_ATOMIC}, {"red", PTX_DO_ATOMIC},
    {"sust", PTX_DO_OUTPUT}, {"sured", PTX_DO_OUTPUT}, {"stmatrix", PTX_DO_OUTPUT},
    {"wmma.store", PTX_DO_OUTPUT},
    {"vote", PTX_DO_EXCHANGE}, {"redux", PTX_DO_EXCHANGE}, {"activemask", PTX_DO_EXCHANGE},
    {"shfl", PTX_DO_EXCHANGE}, {"match", PTX_DO_EXCHANGE},
    {"elect", PTX_DO_SCATTER}, {"mbarrier", PTX_DO_SCATTER}, {"ldmatrix", PTX_DO_SCATTER},
    {"bar.warp", PTX_DO_OTHER}, {"barrier.cluster", PTX_DO_OTHER},
    {"bar", PTX_DO_BARRIER}, {"barrier", PTX_DO_BARRIER},
};
/* clang-format on */

static enum ptx_action action_of(const struct ptx_mnemonic *mnemonic)
{
    for (size_t i = 0; i < ARRAY_LEN(actions); i++)
        if (mnemonic->text[0] == actions[i].start[0] && ptx_is(mnemonic, actions[i].start))
            return actions[i].action;
    return PTX_DO_OTHER;
}

struct ptx_operation ptx_operation_of(const struct ptx_mnemonic *mnemonic)
{
    struct ptx_operation operation = {
        .action = action_of(mnemonic),
        .fresh = ptx_has(mnemonic, "volatile") || ptx_has(mnemonic, "relaxed") ||
                 ptx_has(mnemonic, "acquire"),
    };
    if (operation.action == PTX_DO_OTHER && ptx_formula_decode(mnemonic, &operation.formula))
        operation.action = PTX_DO_COMPUTE;
    return operation;
}

bool ptx_waits_for_block(const struct ptx_function *function,
                         const struct ptx_instruction *instruction)
{
    const struct ptx_mnemonic *mnemonic = instruction->mnemonic;
    if (mnemonic->text[0] != 'b' || action_of(mnemonic) != PTX_DO_BARRIER ||
        ptx_has(mnemonic, "arrive"))
        return false;
    bool reduces = ptx_has(mnemonic, "red");
    const struct ptx_term *name = ptx_operand(function, instruction, reduces);
    return name && name->kind == PTX_TERM_INTEGER && name->value == 0 &&
           !ptx_operand(function, instruction, reduces ? 3 : 1);
}
