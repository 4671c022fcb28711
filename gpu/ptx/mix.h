/* How many instructions of each class a function's text has. */
#ifndef GPU_PTX_MIX_H
#define GPU_PTX_MIX_H

#include "gpu/ptx/module.h"

/* Every instruction is in exactly one. */
enum ptx_class {
    PTX_CLASS_GLOBAL_LOADS,
    PTX_CLASS_GLOBAL_STORES,
    PTX_CLASS_SHARED_LOADS,
    PTX_CLASS_SHARED_STORES,
    PTX_CLASS_LOCAL_MEMORY,
    PTX_CLASS_GENERIC_LOADS,
    PTX_CLASS_GENERIC_STORES,
    PTX_CLASS_ATOMICS,
    PTX_CLASS_ASYNC_COPIES,
    PTX_CLASS_ASYNC_COMMITS,
    PTX_CLASS_ASYNC_WAITS,
    PTX_CLASS_BULK_COPIES,
    PTX_CLASS_TENSOR_CORE,
    PTX_CLASS_FMA,
    PTX_CLASS_ARITHMETIC,
    PTX_CLASS_MOV,
    PTX_CLASS_CVT,
    PTX_CLASS_SETP,
    PTX_CLASS_BRANCHES,
    PTX_CLASS_CALLS,
    PTX_CLASS_BARRIERS,
    PTX_CLASS_OTHER,
    PTX_CLASSES,
};

struct ptx_mix {
    int64_t total;
    int64_t counts[PTX_CLASSES];
    int64_t choices; /* the branches that can go more than one way */
};

enum ptx_class ptx_class_of(const struct ptx_mnemonic *mnemonic);

/* As in JSON: "global_loads". */
const char *ptx_class_name(enum ptx_class kind);

/* A guarded bra, or a branch through a table or a register. */
bool ptx_has_choice(const struct ptx_function *function, const struct ptx_instruction *instruction);

struct ptx_mix ptx_mix_of(const struct ptx_function *function);

#endif
