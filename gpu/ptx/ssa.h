/* Static single assignment form: which write each read of a register sees. The function itself is
 * left as it is. */
#ifndef GPU_PTX_SSA_H
#define GPU_PTX_SSA_H

#include "gpu/ptx/flow.h"

enum ptx_value_kind {
    PTX_VALUE_INITIAL, /* what the register holds on entry: an argument, or nothing defined */
    PTX_VALUE_WRITTEN,
    PTX_VALUE_PHI,
};

struct ptx_value {
    enum ptx_value_kind kind;
    int32_t reg;
    int32_t block;
    int32_t instruction; /* for a written one, else PTX_NONE */
    /* The older value that may show through a write that is guarded, partial or to an accumulator.
     * PTX_NONE for any other. */
    int32_t kept;
    /* A phi has one for each of its block's `previous`, in that order, which is PTX_NONE if control
     * never comes that way. In block 0 one more follows: the initial value. */
    int32_t *inputs;
    int32_t input_count;
};

/* Value r is the initial one of register r. The phis follow, block by block, and then the written
 * values, each after those that dominate it. A phi may be one that nothing reads. Instructions that
 * control never reaches have PTX_NONE for their terms and guards. */
struct ptx_ssa {
    struct ptx_value *values;
    int32_t count;
    int32_t *of_term;   /* by term: the value that it reads or writes; PTX_NONE if no register */
    int32_t *of_guard;  /* by instruction; PTX_NONE without a guard */
    int32_t *first_phi; /* block b has the values [first_phi[b], first_phi[b + 1]) */

    int32_t *tree_order; /* the flow's `reached` blocks, in preorder of the dominator tree */
    int32_t *tree_first; /* by block: it dominates those at [tree_first, tree_end) of that order */
    int32_t *tree_end;
    int32_t *inputs;
};

/* Returns 0, -ENOMEM, or -E2BIG if the phis would be out of proportion to the function. It must be
 * freed also after a failure. */
int ptx_ssa_build(struct ptx_ssa *ssa, const struct ptx_function *function,
                  const struct ptx_flow *flow);
void ptx_ssa_free(struct ptx_ssa *ssa);

/* Of two blocks that control reaches. A block dominates itself. */
static inline bool ptx_dominates(const struct ptx_ssa *ssa, int32_t above, int32_t below)
{
    return ssa->tree_first[above] <= ssa->tree_first[below] &&
           ssa->tree_first[below] < ssa->tree_end[above];
}

#endif
