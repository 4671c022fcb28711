#include "gpu/ptx/arithmetic.h"

static const struct ptx_number unknown;

static uint64_t mask_of(uint64_t width)
{
    return width >= 64 ? UINT64_MAX : (UINT64_C(1) << width) - 1;
}

uint64_t ptx_extend(uint64_t bits, uint64_t width, bool is_signed)
{
    uint64_t sign = is_signed && width ? UINT64_C(1) << (width - 1) : 0;
    return ((bits & mask_of(width)) ^ sign) - sign;
}

static enum ptx_order order_of(uint64_t a, uint64_t b, bool is_signed)
{
    if (a == b)
        return OP_EQUAL;
    return (is_signed ? (int64_t)a < (int64_t)b : a < b) ? OP_LESS : OP_GREATER;
}

static uint64_t product(const struct ptx_formula *formula, uint64_t a, uint64_t b)
{
    __extension__ typedef unsigned __int128 twice;
    if (formula->code == OP_MUL24 || formula->code == OP_MAD24)
        return ptx_extend(a, 24, formula->is_signed) * ptx_extend(b, 24, formula->is_signed);
    if (formula->part != OP_HIGH)
        return a * b;
    twice whole = formula->is_signed ? (twice)(int64_t)a * (twice)(int64_t)b : (twice)a * b;
    return (uint64_t)(whole >> formula->width);
}

static uint64_t quotient(uint64_t a, uint64_t b, bool is_signed)
{
    if (!is_signed)
        return a / b;
    return b == UINT64_MAX ? -a : (uint64_t)((int64_t)a / (int64_t)b);
}

static uint64_t shift_right(uint64_t a, uint64_t count, bool is_signed)
{
    uint64_t fill = is_signed && (int64_t)a < 0 ? UINT64_MAX : 0;
    return count >= 64 ? fill : ((a ^ fill) >> count) ^ fill;
}

static uint64_t move_bits(const struct ptx_formula *formula, uint64_t a,
                          const struct ptx_number *inputs)
{
    uint64_t count = (uint32_t)inputs[1].bits;
    uint64_t third = inputs[2].bits & UINT8_MAX;
    uint64_t bits = a & mask_of(formula->width);
    uint64_t field = third < 64 ? mask_of(inputs[3].bits & UINT8_MAX) << third : 0;
    switch (formula->code) {
    case OP_SHL:
        return count < 64 ? a << count : 0;
    case OP_SHR:
        return shift_right(a, count, formula->is_signed);
    case OP_BFE:
        return ptx_extend(shift_right(a, count & UINT8_MAX, formula->is_signed),
                          third < 64 ? third : 64, formula->is_signed);
    case OP_BFI:
        return (inputs[1].bits & ~field) | (a << third % 64 & field);
    case OP_POPC:
        return (uint64_t)__builtin_popcountll(bits);
    case OP_CLZ:
        return bits ? (uint64_t)(__builtin_clzll(bits) + formula->width - 64) : formula->width;
    default:
        for (a = 0, count = 0; count < formula->width; count++)
            a = a << 1 | (bits >> count & 1);
        return a;
    }
}

static struct ptx_number on_plain(const struct ptx_formula *formula,
                                  const struct ptx_number *inputs)
{
    bool is_signed = formula->is_signed;
    uint64_t a = ptx_extend(inputs[0].bits, formula->width, is_signed);
    uint64_t b = ptx_extend(inputs[1].bits, formula->width, is_signed);
    switch (formula->code) {
    case OP_MOV:
    case OP_CVT:
        return ptx_plain(a);
    case OP_CVTA:
        return unknown;
    case OP_ADD:
        return ptx_plain(a + b);
    case OP_SUB:
        return ptx_plain(a - b);
    case OP_MUL:
    case OP_MAD:
    case OP_MUL24:
    case OP_MAD24:
        return ptx_plain(product(formula, a, b) + inputs[2].bits);
    case OP_DIV:
        return b ? ptx_plain(quotient(a, b, is_signed)) : unknown;
    case OP_REM:
        return b ? ptx_plain(a - quotient(a, b, is_signed) * b) : unknown;
    case OP_NEG:
    case OP_ABS:
        return ptx_plain(formula->code == OP_NEG || (int64_t)a < 0 ? -a : a);
    case OP_MIN:
    case OP_MAX:
        return ptx_plain((order_of(a, b, is_signed) == OP_LESS) == (formula->code == OP_MIN) ? a
                                                                                             : b);
    case OP_NOT:
        return ptx_plain(~a);
    default:
        return ptx_plain(move_bits(formula, a, inputs));
    }
}

static bool same_base(struct ptx_number a, struct ptx_number b)
{
    return a.kind != PTX_UNKNOWN && a.kind == b.kind && a.variable == b.variable;
}

static struct ptx_number moved(struct ptx_number address, uint64_t distance)
{
    address.bits += distance;
    return address;
}

/* Where a variable lies is not known, so only sums and differences of its address mean anything. */
static struct ptx_number on_address(const struct ptx_formula *formula,
                                    const struct ptx_number *inputs)
{
    struct ptx_number a = inputs[0];
    struct ptx_number b = inputs[1];
    switch (formula->code) {
    case OP_MOV:
    case OP_CVT:
        return formula->width >= 32 && formula->result_width >= 32 ? a : unknown;
    case OP_CVTA:
        a.kind = formula->part == OP_WIDE ? PTX_GENERIC_OFFSET : PTX_OFFSET;
        return a;
    case OP_ADD:
        if (a.kind == PTX_PLAIN)
            return moved(b, a.bits);
        return b.kind == PTX_PLAIN ? moved(a, b.bits) : unknown;
    case OP_SUB:
        if (same_base(a, b))
            return ptx_plain(a.bits - b.bits);
        return b.kind == PTX_PLAIN ? moved(a, -b.bits) : unknown;
    case OP_MAD:
    case OP_MAD24:
        if (a.kind != PTX_PLAIN || b.kind != PTX_PLAIN)
            return unknown;
        return moved(inputs[2],
                     product(formula, ptx_extend(a.bits, formula->width, formula->is_signed),
                             ptx_extend(b.bits, formula->width, formula->is_signed)));
    default:
        return unknown;
    }
}

/* One side can settle `and` and `or` alone. */
static struct ptx_number logic(uint8_t code, uint8_t width, struct ptx_number a,
                               struct ptx_number b)
{
    uint64_t mask = mask_of(width);
    if (a.kind == PTX_PLAIN && b.kind == PTX_PLAIN) {
        uint64_t either = code == OP_OR ? a.bits | b.bits : a.bits ^ b.bits;
        return ptx_plain((code == OP_AND ? a.bits & b.bits : either) & mask);
    }
    struct ptx_number known = a.kind == PTX_PLAIN ? a : b;
    bool settles = code != OP_XOR && (known.bits & mask) == (code == OP_AND ? 0 : mask);
    return known.kind == PTX_PLAIN && settles ? ptx_plain(known.bits & mask) : unknown;
}

static void compare(const struct ptx_formula *formula, const struct ptx_number *inputs,
                    struct ptx_number *results)
{
    results[0] = results[1] = unknown;
    if (same_base(inputs[0], inputs[1])) {
        bool is_signed = formula->is_signed || inputs[0].kind != PTX_PLAIN;
        bool holds = formula->comparison &
                     order_of(ptx_extend(inputs[0].bits, formula->width, is_signed),
                              ptx_extend(inputs[1].bits, formula->width, is_signed), is_signed);
        results[0] = ptx_plain(holds);
        results[1] = ptx_plain(!holds);
    }
    for (int i = 0; formula->combine && i < 2; i++)
        results[i] = logic(formula->combine, 1, results[i], inputs[2]);
}

void ptx_work_out(const struct ptx_formula *formula, const struct ptx_number inputs[PTX_INPUTS_MAX],
                  struct ptx_number results[2])
{
    if (formula->code == OP_SETP) {
        compare(formula, inputs, results);
        return;
    }
    bool known = true;
    bool plain = true;
    for (int i = 0; i < formula->input_count; i++) {
        known &= inputs[i].kind != PTX_UNKNOWN;
        plain &= inputs[i].kind == PTX_PLAIN;
    }

    struct ptx_number result = unknown;
    if (formula->code == OP_SELP)
        result = inputs[2].kind == PTX_PLAIN ? inputs[inputs[2].bits & 1 ? 0 : 1] : unknown;
    else if (formula->code >= OP_AND && formula->code <= OP_XOR)
        result = logic(formula->code, formula->width, inputs[0], inputs[1]);
    else if (known)
        result = plain ? on_plain(formula, inputs) : on_address(formula, inputs);
    result.bits = ptx_extend(result.bits, formula->result_width,
                             formula->result_signed || result.kind != PTX_PLAIN);
    results[0] = result;
}
