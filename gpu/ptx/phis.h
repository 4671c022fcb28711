/* Where SSA form needs phis: at the iterated dominance frontiers of a register's writes. */
#ifndef GPU_PTX_PHIS_H
#define GPU_PTX_PHIS_H

#include "gpu/ptx/ssa.h"

struct ptx_phi_site {
    int32_t block;
    int32_t reg;
};

/* `sites` is freed with free(), also after a failure. */
struct ptx_phis {
    struct ptx_phi_site *sites;
    size_t count;
    size_t capacity;
    size_t input_count; /* of them all */
};

/* Needs only the dominator tree of `ssa`. Returns 0, -ENOMEM or -E2BIG. */
int ptx_phis_place(struct ptx_phis *phis, const struct ptx_function *function,
                   const struct ptx_flow *flow, const struct ptx_ssa *ssa);

static inline bool ptx_write_keeps(const struct ptx_instruction *instruction,
                                   const struct ptx_term *term)
{
    return instruction->guard != PTX_NONE || term->partial || instruction->mnemonic->reads_first;
}

#endif
