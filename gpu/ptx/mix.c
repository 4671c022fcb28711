#include "gpu/ptx/mix.h"

#include "base/array.h"

/* By the words that an instruction starts with. The first row that matches counts. */
static const struct {
    enum ptx_class kind;
    const char *const *starts;
} rules[] = {
#define STARTS(...) ((const char *const[]){__VA_ARGS__, NULL})
    {PTX_CLASS_MOV, STARTS("mov")},
    {PTX_CLASS_CVT, STARTS("cvt", "cvta")},
    {PTX_CLASS_SETP, STARTS("setp")},
    {PTX_CLASS_FMA, STARTS("fma")},
    {PTX_CLASS_ARITHMETIC,
     STARTS("add", "mul", "mad", "sub", "and", "or", "xor", "shl", "shr", "selp", "not", "abs",
            "addc", "bfe", "bfi", "bfind", "bmsk", "brev", "clmad", "clz", "cnot", "copysign",
            "cos", "div", "dp2a", "dp4a", "ex2", "fns", "lg2", "lop3", "mad24", "madc", "max",
            "min", "mul24", "neg", "popc", "prmt", "rcp", "rem", "rsqrt", "sad", "set", "shf",
            "sin", "slct", "sqrt", "subc", "szext", "tanh", "testp", "vabsdiff", "vabsdiff2",
            "vabsdiff4", "vadd", "vadd2", "vadd4", "vavrg2", "vavrg4", "vmad", "vmax", "vmax2",
            "vmax4", "vmin", "vmin2", "vmin4", "vset", "vset2", "vset4", "vshl", "vshr", "vsub",
            "vsub2", "vsub4")},
    {PTX_CLASS_BRANCHES, STARTS("bra", "brx")},
    {PTX_CLASS_CALLS, STARTS("call")},
    {PTX_CLASS_OTHER,
     STARTS("bar.warp", "barrier.cluster", "cp.async.mbarrier", "cp.async.bulk.prefetch")},
    {PTX_CLASS_BARRIERS, STARTS("bar", "barrier")},
    {PTX_CLASS_ATOMICS, STARTS("atom", "red", "sured", "multimem.red")},
    {PTX_CLASS_TENSOR_CORE, STARTS("mma", "wmma.mma", "wgmma.mma_async", "tcgen05.mma")},
    {PTX_CLASS_ASYNC_COMMITS, STARTS("cp.async.commit_group", "cp.async.bulk.commit_group")},
    {PTX_CLASS_ASYNC_WAITS,
     STARTS("cp.async.wait_group", "cp.async.wait_all", "cp.async.bulk.wait_group")},
    {PTX_CLASS_BULK_COPIES, STARTS("cp.async.bulk", "cp.reduce.async.bulk")},
    {PTX_CLASS_ASYNC_COPIES, STARTS("cp.async")},
    {PTX_CLASS_SHARED_LOADS, STARTS("ldmatrix")},
    {PTX_CLASS_SHARED_STORES, STARTS("stmatrix")},
    {PTX_CLASS_GLOBAL_LOADS, STARTS("multimem.ld_reduce")},
    {PTX_CLASS_GLOBAL_STORES, STARTS("multimem.st")},
    {PTX_CLASS_GENERIC_LOADS, STARTS("ld", "ldu", "wmma.load")},
    {PTX_CLASS_GENERIC_STORES, STARTS("st", "wmma.store")},
#undef STARTS
};

static enum ptx_class class_by_start(const struct ptx_mnemonic *mnemonic)
{
    for (size_t i = 0; i < ARRAY_LEN(rules); i++)
        for (const char *const *start = rules[i].starts; *start; start++)
            if (**start == mnemonic->text[0] && ptx_is(mnemonic, *start))
                return rules[i].kind;
    return PTX_CLASS_OTHER;
}

/* Parameters and constants cost next to nothing to read, so they are not counted as loads. */
static enum ptx_class class_of_access(enum ptx_space space, bool load)
{
    switch (space) {
    case PTX_SPACE_GENERIC:
        return load ? PTX_CLASS_GENERIC_LOADS : PTX_CLASS_GENERIC_STORES;
    case PTX_SPACE_GLOBAL:
        return load ? PTX_CLASS_GLOBAL_LOADS : PTX_CLASS_GLOBAL_STORES;
    case PTX_SPACE_SHARED:
        return load ? PTX_CLASS_SHARED_LOADS : PTX_CLASS_SHARED_STORES;
    case PTX_SPACE_LOCAL:
        return PTX_CLASS_LOCAL_MEMORY;
    default:
        return PTX_CLASS_OTHER;
    }
}

enum ptx_class ptx_class_of(const struct ptx_mnemonic *mnemonic)
{
    enum ptx_class kind = class_by_start(mnemonic);
    if (kind == PTX_CLASS_GENERIC_LOADS || kind == PTX_CLASS_GENERIC_STORES)
        return class_of_access(mnemonic->space, kind == PTX_CLASS_GENERIC_LOADS);
    if (kind == PTX_CLASS_ARITHMETIC && ptx_is(mnemonic, "mad") &&
        (mnemonic->type == PTX_F32 || mnemonic->type == PTX_F64))
        return PTX_CLASS_FMA;
    return kind;
}

const char *ptx_class_name(enum ptx_class kind)
{
    static const char *const names[PTX_CLASSES] = {
        [PTX_CLASS_GLOBAL_LOADS] = "global_loads",
        [PTX_CLASS_GLOBAL_STORES] = "global_stores",
        [PTX_CLASS_SHARED_LOADS] = "shared_loads",
        [PTX_CLASS_SHARED_STORES] = "shared_stores",
        [PTX_CLASS_LOCAL_MEMORY] = "local_memory",
        [PTX_CLASS_GENERIC_LOADS] = "generic_loads",
        [PTX_CLASS_GENERIC_STORES] = "generic_stores",
        [PTX_CLASS_ATOMICS] = "atomics",
        [PTX_CLASS_ASYNC_COPIES] = "async_copies",
        [PTX_CLASS_ASYNC_COMMITS] = "async_commits",
        [PTX_CLASS_ASYNC_WAITS] = "async_waits",
        [PTX_CLASS_BULK_COPIES] = "bulk_copies",
        [PTX_CLASS_TENSOR_CORE] = "tensor_core",
        [PTX_CLASS_FMA] = "fma",
        [PTX_CLASS_ARITHMETIC] = "arithmetic",
        [PTX_CLASS_MOV] = "mov",
        [PTX_CLASS_CVT] = "cvt",
        [PTX_CLASS_SETP] = "setp",
        [PTX_CLASS_BRANCHES] = "branches",
        [PTX_CLASS_CALLS] = "calls",
        [PTX_CLASS_BARRIERS] = "barriers",
        [PTX_CLASS_OTHER] = "other",
    };
    return names[kind];
}

bool ptx_has_choice(const struct ptx_function *function, const struct ptx_instruction *instruction)
{
    if (instruction->mnemonic->control != PTX_BRANCHES)
        return false;
    const struct ptx_term *target = ptx_operand(function, instruction, 0);
    return instruction->guard != PTX_NONE || !target || target->kind != PTX_TERM_LABEL;
}

struct ptx_mix ptx_mix_of(const struct ptx_function *function)
{
    struct ptx_mix mix = {.total = (int64_t)function->instruction_count};
    for (size_t i = 0; i < function->instruction_count; i++) {
        mix.counts[ptx_class_of(function->instructions[i].mnemonic)]++;
        mix.choices += ptx_has_choice(function, &function->instructions[i]);
    }
    return mix;
}
