#include "gpu/ptx/formula.h"

#include "base/array.h"

static const struct {
    const char *name;
    uint8_t input_count;
} codes[OP_CODES] = {
    [OP_MOV] = {"mov", 1},     [OP_CVT] = {"cvt", 1},     [OP_CVTA] = {"cvta", 1},
    [OP_ADD] = {"add", 2},     [OP_SUB] = {"sub", 2},     [OP_MUL] = {"mul", 2},
    [OP_MAD] = {"mad", 3},     [OP_MUL24] = {"mul24", 2}, [OP_DIV] = {"div", 2},
    [OP_MAD24] = {"mad24", 3}, [OP_REM] = {"rem", 2},     [OP_NEG] = {"neg", 1},
    [OP_ABS] = {"abs", 1},     [OP_MIN] = {"min", 2},     [OP_MAX] = {"max", 2},
    [OP_AND] = {"and", 2},     [OP_OR] = {"or", 2},       [OP_XOR] = {"xor", 2},
    [OP_NOT] = {"not", 1},     [OP_SHL] = {"shl", 2},     [OP_SHR] = {"shr", 2},
    [OP_BFE] = {"bfe", 3},     [OP_BFI] = {"bfi", 4},     [OP_POPC] = {"popc", 1},
    [OP_CLZ] = {"clz", 1},     [OP_BREV] = {"brev", 1},   [OP_SELP] = {"selp", 3},
    [OP_SETP] = {"setp", 2},
};

static const struct {
    const char *name;
    uint8_t orders;
} comparisons[] = {
    {"eq", OP_EQUAL},
    {"ne", OP_LESS | OP_GREATER},
    {"lt", OP_LESS},
    {"lo", OP_LESS},
    {"le", OP_LESS | OP_EQUAL},
    {"ls", OP_LESS | OP_EQUAL},
    {"gt", OP_GREATER},
    {"hi", OP_GREATER},
    {"ge", OP_GREATER | OP_EQUAL},
    {"hs", OP_GREATER | OP_EQUAL},
};

/* 0 for a type that is not worked out. */
static uint8_t width_of(enum ptx_type type)
{
    if (type == PTX_PRED)
        return 1;
    return ptx_type_is_integer(type) && type != PTX_B128 ? (uint8_t)(8 * ptx_type_bytes(type)) : 0;
}

static bool read_comparison(const struct ptx_mnemonic *mnemonic, struct ptx_formula *formula)
{
    for (size_t i = 0; i < ARRAY_LEN(comparisons); i++)
        if (ptx_has(mnemonic, comparisons[i].name))
            formula->comparison = comparisons[i].orders;
    for (int code = OP_AND; code <= OP_XOR; code++)
        if (ptx_has(mnemonic, codes[code].name))
            formula->combine = (uint8_t)code;
    formula->input_count = formula->combine ? 3 : 2;
    return formula->comparison != 0;
}

static bool read_modifiers(const struct ptx_mnemonic *mnemonic, struct ptx_formula *formula)
{
    switch (formula->code) {
    case OP_SETP:
        return read_comparison(mnemonic, formula);
    case OP_CVTA:
        formula->part = ptx_has(mnemonic, "to") ? OP_LOW : OP_WIDE;
        return mnemonic->space == PTX_SPACE_SHARED;
    case OP_MUL24:
    case OP_MAD24:
        return ptx_has(mnemonic, "lo");
    case OP_MUL:
    case OP_MAD:
        formula->part = ptx_has(mnemonic, "hi")     ? OP_HIGH
                        : ptx_has(mnemonic, "wide") ? OP_WIDE
                                                    : OP_LOW;
        if (formula->part == OP_WIDE)
            formula->result_width *= 2;
        return formula->result_width <= 64;
    default:
        return true;
    }
}

bool ptx_formula_decode(const struct ptx_mnemonic *mnemonic, struct ptx_formula *formula)
{
    uint8_t code = 0;
    while (code < OP_CODES && !ptx_is(mnemonic, codes[code].name))
        code++;
    if (code == OP_CODES || mnemonic->vector > 1 || ptx_has(mnemonic, "sat") ||
        ptx_has(mnemonic, "relu"))
        return false;

    *formula = (struct ptx_formula){
        .code = code,
        .result_count = 1,
        .input_count = codes[code].input_count,
        .width = width_of(mnemonic->source_type),
        .result_width = width_of(mnemonic->type),
        .is_signed = ptx_type_is_signed(mnemonic->source_type),
        .result_signed = ptx_type_is_signed(mnemonic->type),
    };
    return formula->width && formula->result_width && read_modifiers(mnemonic, formula);
}

bool ptx_formula_of(const struct ptx_function *function, const struct ptx_instruction *instruction,
                    struct ptx_formula *formula)
{
    const struct ptx_term *terms = ptx_terms(function, instruction);
    if (!ptx_formula_decode(instruction->mnemonic, formula))
        return false;
    if (formula->code == OP_SETP && instruction->term_count > 1 && !terms[1].operand)
        formula->result_count = 2;
    if (instruction->term_count != formula->result_count + formula->input_count)
        return false;
    for (int i = 0; i < instruction->term_count; i++) {
        int operand = i < formula->result_count ? 0 : i - formula->result_count + 1;
        if (terms[i].operand != operand || terms[i].partial || terms[i].in_address)
            return false;
    }
    return true;
}
