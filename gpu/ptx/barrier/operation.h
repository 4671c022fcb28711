/* Instructions, sorted by what the barrier check makes of them. */
#ifndef GPU_PTX_BARRIER_OPERATION_H
#define GPU_PTX_BARRIER_OPERATION_H

#include "gpu/ptx/formula.h"

/* clang-format off */
enum ptx_action {
    PTX_DO_OTHER, /* some function of its operands */
    PTX_DO_COMPUTE, /* on integers or predicates, as its formula says */
    PTX_DO_MOVE, PTX_DO_SELECT, PTX_DO_LOAD, PTX_DO_STORE, PTX_DO_ATOMIC,
    PTX_DO_OUTPUT,   /* any other write to memory */
    PTX_DO_EXCHANGE, /* its result comes from the other threads of the warp, and is the same for all */
    PTX_DO_SCATTER,  /* its result can differ between threads that give it the same operands */
    PTX_DO_BARRIER,  /* bar and barrier, unless for a warp or a cluster */
};
/* clang-format on */

struct ptx_operation {
    enum ptx_action action;
    struct ptx_formula formula;
    bool fresh; /* a load that may see another value each time */
};

struct ptx_operation ptx_operation_of(const struct ptx_mnemonic *mnemonic);

/* Whether it waits for the whole block as __syncthreads() does: barrier 0, with no count. */
bool ptx_waits_for_block(const struct ptx_function *function,
                         const struct ptx_instruction *instruction);

#endif
