/* A function's virtual registers: how many it uses, and how many hold a value at once. */
#ifndef GPU_PTX_REGISTERS_H
#define GPU_PTX_REGISTERS_H

#include "gpu/ptx/module.h"

enum ptx_register_kind {
    PTX_REGISTERS_INT16, /* and narrower */
    PTX_REGISTERS_INT32,
    PTX_REGISTERS_INT64, /* and wider */
    PTX_REGISTERS_F16,   /* and pairs of them */
    PTX_REGISTERS_BF16,
    PTX_REGISTERS_F32,
    PTX_REGISTERS_F64,
    PTX_REGISTERS_PREDICATE,
    PTX_REGISTER_KINDS,
};

struct ptx_registers {
    int64_t total;
    int64_t counts[PTX_REGISTER_KINDS];

    /* The most that are live at once, in 32-bit registers and without predicates; PTX_NONE if the
     * function is too intricate. An estimate of the need, since ptxas moves and merges code. */
    int64_t peak;
    int32_t peak_instruction; /* where it is reached, or PTX_NONE */
};

/* As in JSON: "int32", "predicate". */
const char *ptx_register_kind_name(enum ptx_register_kind kind);

/* Compilers declare most registers as plain bits, so those go by the instructions that use them.
 * Leaves the peak unknown. Returns 0 or -ENOMEM. */
int ptx_registers_count(const struct ptx_function *function, struct ptx_registers *registers);

#endif
