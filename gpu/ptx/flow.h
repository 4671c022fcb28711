/* A function's control-flow graph. */
#ifndef GPU_PTX_FLOW_H
#define GPU_PTX_FLOW_H

#include "gpu/ptx/module.h"

struct ptx_edges {
    int32_t *blocks;
    int32_t count;
};

/* A block ends with a branch, ret, exit or trap, guarded or not, or before a label that is branched
 * to. A call goes on in its block, unless the callee never returns. */
struct ptx_block {
    int32_t first; /* its instructions are [first, end) */
    int32_t end;
    struct ptx_edges next; /* after a guarded ending, the last is where control falls through */
    struct ptx_edges previous;
    int32_t rank;      /* its place in `order`; PTX_NONE if control never comes here */
    int32_t dominator; /* the immediate one; PTX_NONE for the entry and those not reached */
};

/* Block 0 is the entry. The last is the exit, which has no instructions. Branches through a
 * register, whose targets are not known, lead there, and clear `complete`. */
struct ptx_flow {
    struct ptx_block *blocks;
    int32_t count;
    int32_t *order; /* the blocks that are reached, in reverse postorder */
    int32_t reached;
    int32_t *block_of; /* by instruction, and one past the last */
    bool complete;
    int32_t *edges;
};

/* Returns 0, -ENOMEM, or -E2BIG for a graph with far more edges than the text has words. The flow
 * must be freed also after a failure. */
int ptx_flow_build(struct ptx_flow *flow, const struct ptx_module *module,
                   const struct ptx_function *function);
void ptx_flow_free(struct ptx_flow *flow);

/* By block: where the paths from it rejoin, which is its immediate post-dominator, or PTX_NONE if
 * it leads to no exit. Freed with free(); NULL when out of memory. */
int32_t *ptx_flow_rejoins(const struct ptx_flow *flow);

#endif
