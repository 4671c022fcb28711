#include "gpu/ptx/barrier/sample.h"

#include "base/arith.h"

static unsigned width_of(enum ptx_type type)
{
    int32_t bytes = ptx_type_bytes(type);
    if (type == PTX_PRED)
        return 1;
    return bytes > 0 && bytes < 8 ? 8 * (unsigned)bytes : 64;
}

static uint64_t extend(uint64_t bits, unsigned width, bool is_signed)
{
    if (width >= 64)
        return bits;
    uint64_t above = UINT64_MAX << width;
    return is_signed && width && bits >> (width - 1) & 1 ? bits | above : bits & ~above;
}

uint64_t ptx_sample_extend(uint64_t bits, enum ptx_type type)
{
    return extend(bits, width_of(type), ptx_type_is_signed(type));
}

static uint64_t multiply(const struct ptx_operation *operation, enum ptx_type type, uint64_t a,
                         uint64_t b)
{
    if (!operation->high)
        return a * b;
    if (width_of(type) < 64)
        return a * b >> width_of(type);

    uint64_t cross = (a >> 32) * (uint32_t)b + ((uint64_t)(uint32_t)a * (uint32_t)b >> 32);
    uint64_t other = (b >> 32) * (uint32_t)a + (uint32_t)cross;
    uint64_t high = (a >> 32) * (b >> 32) + (cross >> 32) + (other >> 32);
    if (ptx_type_is_signed(type))
        high -= (a >> 63 ? b : 0) + (b >> 63 ? a : 0);
    return high;
}

static uint64_t divide(uint64_t a, uint64_t b, bool is_signed)
{
    if (b == 0)
        return UINT64_MAX;
    if (!is_signed)
        return a / b;
    return b == UINT64_MAX ? -a : (uint64_t)((int64_t)a / (int64_t)b);
}

static uint64_t shift_right(uint64_t a, uint64_t by, bool is_signed)
{
    uint64_t sign = is_signed && a >> 63 ? UINT64_MAX : 0;
    return by < 64 ? ((a ^ sign) >> by) ^ sign : sign;
}

static uint64_t combine(enum ptx_action action, uint64_t a, uint64_t b)
{
    if (action == PTX_DO_AND)
        return a & b;
    if (action == PTX_DO_OR)
        return a | b;
    return action == PTX_DO_XOR ? a ^ b : a;
}

static uint64_t compute(const struct ptx_operation *operation, enum ptx_type type,
                        const struct ptx_sample in[3])
{
    bool is_signed = ptx_type_is_signed(type);
    uint64_t a = ptx_sample_extend(in[0].bits, type);
    uint64_t b = ptx_sample_extend(in[1].bits, type);
    uint32_t by = (uint32_t)in[1].bits;
    int order = is_signed ? COMPARE((int64_t)a, (int64_t)b) : COMPARE(a, b);

    /* clang-format off */
    switch (operation->action) {
    case PTX_DO_ADD: return a + b;
    case PTX_DO_SUB: return a - b;
    case PTX_DO_MAD: return multiply(operation, type, a, b) + in[2].bits;
    case PTX_DO_MIN: return order < 0 ? a : b;
    case PTX_DO_MAX: return order > 0 ? a : b;
    case PTX_DO_MUL: return multiply(operation, type, a, b);
    case PTX_DO_DIV: return divide(a, b, is_signed);
    case PTX_DO_REM: return a - b * divide(a, b, is_signed);
    case PTX_DO_NEG: return -a;
    case PTX_DO_ABS: return a >> 63 ? -a : a;
    case PTX_DO_NOT: return ~a;
    case PTX_DO_SHL: return by < 64 ? a << by : 0;
    case PTX_DO_SHR: return shift_right(a, by, is_signed);
    case PTX_DO_BFE: return extend(shift_right(a, by & 255, is_signed), in[2].bits & 255, is_signed);
    case PTX_DO_COMPARE:
        return combine(operation->combine, operation->holds >> (order + 1) & 1, in[2].bits & 1);
    default: return combine(operation->action, a, b);
    }
    /* clang-format on */
}

/* Threads are often grouped by a number that the host chose to be a multiple of the block. */
static bool divides_by_input(const struct ptx_operation *operation, const struct ptx_sample in[3])
{
    bool multiplies = operation->action == PTX_DO_MUL || operation->action == PTX_DO_MAD;
    if (multiplies && operation->high)
        return (in[0].traits & PTX_FROM_THREAD && in[1].traits & PTX_USES_INPUT) ||
               (in[1].traits & PTX_FROM_THREAD && in[0].traits & PTX_USES_INPUT);
    return (operation->action == PTX_DO_DIV || operation->action == PTX_DO_SHR) &&
           in[0].traits & PTX_FROM_THREAD && in[1].traits & PTX_USES_INPUT;
}

/* As in threadIdx.x % 32. */
static bool keeps_only_lane(const struct ptx_operation *operation, const struct ptx_sample in[3])
{
    if (in[1].traits || (in[0].traits & PTX_FROM_THREAD) != PTX_FROM_X)
        return false;
    return (operation->action == PTX_DO_AND && in[1].bits < 32) ||
           (operation->action == PTX_DO_REM && in[1].bits == 32);
}

struct ptx_sample ptx_sample_compute(const struct ptx_mnemonic *mnemonic,
                                     const struct ptx_operation *operation,
                                     const struct ptx_sample in[3])
{
    struct ptx_sample out = {compute(operation, mnemonic->source_type, in),
                             in[0].traits | in[1].traits | in[2].traits};
    if (!operation->wide && operation->action != PTX_DO_COMPARE)
        out.bits = ptx_sample_extend(out.bits, mnemonic->type);
    if (operation->action <= PTX_DO_MAX && out.traits & PTX_FROM_THREAD)
        out.traits |= PTX_USES_OFFSET;
    if (divides_by_input(operation, in))
        out.traits |= PTX_DOUBT_DIVISOR;
    if (keeps_only_lane(operation, in))
        out.traits &= ~(uint32_t)PTX_USES_WARP;
    return out;
}
