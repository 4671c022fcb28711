#include "gpu/ptx/barrier/sample.h"

uint64_t ptx_sample_extend(uint64_t bits, enum ptx_type type)
{
    int32_t bytes = ptx_type_bytes(type);
    if (type == PTX_PRED)
        return bits & 1;
    return bytes > 0 && bytes < 8 ? ptx_extend(bits, 8 * (uint64_t)bytes, ptx_type_is_signed(type))
                                  : bits;
}

static bool adds_offset(uint8_t code)
{
    return code == OP_ADD || code == OP_SUB || code == OP_MAD || code == OP_MAD24 ||
           code == OP_MIN || code == OP_MAX;
}

/* Threads are often grouped by a number that the host chose to be a multiple of the block. */
static bool divides_by_input(const struct ptx_formula *formula, const struct ptx_sample *in)
{
    if (formula->part == OP_HIGH)
        return (in[0].traits & PTX_FROM_THREAD && in[1].traits & PTX_USES_INPUT) ||
               (in[1].traits & PTX_FROM_THREAD && in[0].traits & PTX_USES_INPUT);
    return (formula->code == OP_DIV || formula->code == OP_SHR) && in[0].traits & PTX_FROM_THREAD &&
           in[1].traits & PTX_USES_INPUT;
}

/* As in threadIdx.x % 32. */
static bool keeps_only_lane(const struct ptx_formula *formula, const struct ptx_sample *in)
{
    if (in[1].traits || (in[0].traits & PTX_FROM_THREAD) != PTX_FROM_X)
        return false;
    return (formula->code == OP_AND && in[1].bits < PTX_WARP_SIZE) ||
           (formula->code == OP_REM && in[1].bits == PTX_WARP_SIZE);
}

void ptx_sample_compute(const struct ptx_formula *formula,
                        const struct ptx_sample in[PTX_INPUTS_MAX], struct ptx_sample out[2])
{
    struct ptx_number inputs[PTX_INPUTS_MAX];
    struct ptx_number results[2] = {0};
    uint32_t traits = 0;
    for (int i = 0; i < PTX_INPUTS_MAX; i++) {
        inputs[i] = ptx_plain(in[i].bits);
        traits |= in[i].traits;
    }
    ptx_work_out(formula, inputs, results);

    if (adds_offset(formula->code) && traits & PTX_FROM_THREAD)
        traits |= PTX_USES_OFFSET;
    if (divides_by_input(formula, in))
        traits |= PTX_DOUBT_DIVISOR;
    if (keeps_only_lane(formula, in))
        traits &= ~(uint32_t)PTX_USES_WARP;
    /* Of plain numbers, only a division by zero has no known result. Any will do for it. */
    if (results[0].kind == PTX_UNKNOWN)
        results[0].bits = formula->code == OP_REM ? in[0].bits : UINT64_MAX;
    for (int i = 0; i < 2; i++)
        out[i] = (struct ptx_sample){results[i].bits, traits};
}
