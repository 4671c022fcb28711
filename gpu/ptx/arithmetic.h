/* Integer and predicate instructions, worked out on values that may not be known. */
#ifndef GPU_PTX_ARITHMETIC_H
#define GPU_PTX_ARITHMETIC_H

#include "gpu/ptx/formula.h"

enum ptx_number_kind {
    PTX_UNKNOWN,
    PTX_PLAIN,
    PTX_OFFSET,         /* an address: `bits` is its signed distance from the variable's start */
    PTX_GENERIC_OFFSET, /* the same after cvta */
};

/* A zeroed one is not known. */
struct ptx_number {
    enum ptx_number_kind kind;
    int32_t variable;
    uint64_t bits;
};

enum {
    PTX_INPUTS_MAX = 4,
};

/* Inputs beyond the formula's count must be a plain 0. */
void ptx_work_out(const struct ptx_formula *formula, const struct ptx_number inputs[PTX_INPUTS_MAX],
                  struct ptx_number results[2]);

/* The low `width` bits, as a 64-bit number. */
uint64_t ptx_extend(uint64_t bits, uint64_t width, bool is_signed);

static inline struct ptx_number ptx_plain(uint64_t bits)
{
    return (struct ptx_number){PTX_PLAIN, 0, bits};
}

#endif
