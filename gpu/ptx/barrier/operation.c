#include "gpu/ptx/barrier/operation.h"

#include "base/array.h"

/* The first that matches counts. */
/* clang-format off */
static const struct {
    const char *start;
    enum ptx_action action;
} actions[] = {
    {"add", PTX_DO_ADD}, {"sub", PTX_DO_SUB}, {"mad", PTX_DO_MAD}, {"mad24", PTX_DO_MAD},
    {"min", PTX_DO_MIN}, {"max", PTX_DO_MAX}, {"mul", PTX_DO_MUL}, {"mul24", PTX_DO_MUL},
    {"div", PTX_DO_DIV}, {"rem", PTX_DO_REM}, {"neg", PTX_DO_NEG}, {"abs", PTX_DO_ABS},
    {"and", PTX_DO_AND}, {"or", PTX_DO_OR}, {"xor", PTX_DO_XOR}, {"not", PTX_DO_NOT},
    {"shl", PTX_DO_SHL}, {"shr", PTX_DO_SHR}, {"bfe", PTX_DO_BFE}, {"cvt", PTX_DO_CONVERT},
    {"setp", PTX_DO_COMPARE}, {"mov", PTX_DO_MOVE}, {"cvta", PTX_DO_MOVE}, {"selp", PTX_DO_SELECT},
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

static const struct {
    const char *word;
    unsigned holds;
} comparisons[] = {
    {"eq", PTX_IF_EQUAL}, {"ne", PTX_IF_LESS | PTX_IF_GREATER},
    {"lt", PTX_IF_LESS}, {"le", PTX_IF_LESS | PTX_IF_EQUAL},
    {"lo", PTX_IF_LESS}, {"ls", PTX_IF_LESS | PTX_IF_EQUAL},
    {"gt", PTX_IF_GREATER}, {"ge", PTX_IF_GREATER | PTX_IF_EQUAL},
    {"hi", PTX_IF_GREATER}, {"hs", PTX_IF_GREATER | PTX_IF_EQUAL},
};
/* clang-format on */

static enum ptx_action action_of(const struct ptx_mnemonic *mnemonic)
{
    for (size_t i = 0; i < ARRAY_LEN(actions); i++)
        if (mnemonic->text[0] == actions[i].start[0] && ptx_is(mnemonic, actions[i].start))
            return actions[i].action;
    return PTX_DO_OTHER;
}

static bool is_whole(enum ptx_type type)
{
    return type == PTX_PRED || (ptx_type_is_integer(type) && type != PTX_B128);
}

struct ptx_operation ptx_operation_of(const struct ptx_mnemonic *mnemonic)
{
    struct ptx_operation operation = {
        .action = action_of(mnemonic),
        .wide = ptx_has(mnemonic, "wide"),
        .high = ptx_has(mnemonic, "hi"),
        .fresh = ptx_has(mnemonic, "volatile") || ptx_has(mnemonic, "relaxed") ||
                 ptx_has(mnemonic, "acquire"),
    };
    if (operation.action <= PTX_DO_COMPARE &&
        (!is_whole(mnemonic->type) || !is_whole(mnemonic->source_type) || ptx_has(mnemonic, "sat")))
        operation.action = PTX_DO_OTHER;
    if (operation.action != PTX_DO_COMPARE)
        return operation;

    for (size_t i = 0; i < ARRAY_LEN(comparisons); i++)
        if (ptx_has(mnemonic, comparisons[i].word))
            operation.holds = comparisons[i].holds;
    for (size_t i = 0; i < ARRAY_LEN(actions); i++)
        if (ptx_has(mnemonic, actions[i].start))
            operation.combine = actions[i].action;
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

const struct ptx_term *ptx_callee(const struct ptx_function *function,
                                  const struct ptx_instruction *instruction)
{
    const struct ptx_term *terms = ptx_terms(function, instruction);
    if (instruction->mnemonic->control != PTX_CALLS)
        return NULL;
    for (size_t i = 0; i < instruction->term_count; i++)
        if (terms[i].kind == PTX_TERM_FUNCTION)
            return &terms[i];
    return NULL;
}
