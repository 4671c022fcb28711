/* Instructions, sorted by what the barrier check makes of them. */
#ifndef GPU_PTX_BARRIER_OPERATION_H
#define GPU_PTX_BARRIER_OPERATION_H

#include "gpu/ptx/module.h"

/* clang-format off */
enum ptx_action {
    PTX_DO_OTHER, /* some function of its operands */

    /* On integers and predicates only; on any other type they are PTX_DO_OTHER. */
    PTX_DO_ADD, PTX_DO_SUB, PTX_DO_MAD, PTX_DO_MIN, PTX_DO_MAX, PTX_DO_MUL, PTX_DO_DIV, PTX_DO_REM,
    PTX_DO_NEG, PTX_DO_ABS, PTX_DO_AND, PTX_DO_OR, PTX_DO_XOR, PTX_DO_NOT, PTX_DO_SHL, PTX_DO_SHR,
    PTX_DO_BFE, PTX_DO_CONVERT, PTX_DO_COMPARE,

    PTX_DO_MOVE, PTX_DO_SELECT, PTX_DO_LOAD, PTX_DO_STORE, PTX_DO_ATOMIC,
    PTX_DO_OUTPUT,   /* any other write to memory */
    PTX_DO_EXCHANGE, /* its result comes from the other threads of the warp, and is the same for all */
    PTX_DO_SCATTER,  /* its result can differ between threads that give it the same operands */
    PTX_DO_BARRIER,  /* bar and barrier, unless for a warp or a cluster */
};
/* clang-format on */

enum {
    PTX_IF_LESS = 1,
    PTX_IF_EQUAL = 2,
    PTX_IF_GREATER = 4,
};

struct ptx_operation {
    enum ptx_action action;
    enum ptx_action combine; /* setp's .and, .or or .xor; else PTX_DO_OTHER */
    unsigned holds;          /* PTX_IF_*: when a comparison is true */
    bool wide;
    bool high;
    bool fresh; /* a load that may see another value each time */
};

struct ptx_operation ptx_operation_of(const struct ptx_mnemonic *mnemonic);

/* Whether it waits for the whole block as __syncthreads() does: barrier 0, with no count. */
bool ptx_waits_for_block(const struct ptx_function *function,
                         const struct ptx_instruction *instruction);

/* The term that names what a call calls, or NULL. */
const struct ptx_term *ptx_callee(const struct ptx_function *function,
                                  const struct ptx_instruction *instruction);

#endif
