/* An integer or predicate instruction, decoded. */
#ifndef GPU_PTX_FORMULA_H
#define GPU_PTX_FORMULA_H

#include "gpu/ptx/module.h"

/* clang-format off */
enum ptx_formula_code {
    OP_MOV, OP_CVT, OP_CVTA, OP_ADD, OP_SUB, OP_MUL, OP_MAD, OP_MUL24, OP_MAD24, OP_DIV,
    OP_REM, OP_NEG, OP_ABS, OP_MIN, OP_MAX, OP_AND, OP_OR, OP_XOR, OP_NOT, OP_SHL,
    OP_SHR, OP_BFE, OP_BFI, OP_POPC, OP_CLZ, OP_BREV, OP_SELP, OP_SETP, OP_CODES,
};
/* clang-format on */

enum ptx_part {
    OP_LOW,
    OP_HIGH,
    OP_WIDE,
};

enum ptx_order {
    OP_LESS = 1,
    OP_EQUAL = 2,
    OP_GREATER = 4,
};

struct ptx_formula {
    uint8_t code;
    uint8_t part;       /* of a product; for cvta, OP_WIDE if it makes a generic address */
    uint8_t comparison; /* for setp, as is `combine` */
    uint8_t combine;
    uint8_t result_count; /* the instruction's first terms; 2 for setp's p|q */
    uint8_t input_count;  /* the terms that follow */
    uint8_t width;        /* of the inputs, in bits */
    uint8_t result_width;
    bool is_signed;
    bool result_signed;
};

/* False for an instruction that arithmetic.h cannot work out. It counts one result. */
bool ptx_formula_decode(const struct ptx_mnemonic *mnemonic, struct ptx_formula *formula);

/* The same with the true count of results; also false unless each operand is one whole term. */
bool ptx_formula_of(const struct ptx_function *function, const struct ptx_instruction *instruction,
                    struct ptx_formula *formula);

#endif
