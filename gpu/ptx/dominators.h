/* Dominators of any graph, by Lengauer and Tarjan's method, in O(edges log nodes) whatever its
 * shape. On a reversed graph they are post-dominators. */
#ifndef GPU_PTX_DOMINATORS_H
#define GPU_PTX_DOMINATORS_H

#include "gpu/ptx/flow.h"

/* A node's successors, or its predecessors. */
typedef struct ptx_edges ptx_edges_fn(const void *graph, int32_t node, bool forward);

/* Both arrays are freed with free(). */
struct ptx_dominators {
    int32_t *immediate; /* by node; PTX_NONE for the root and those that it does not reach */
    int32_t *order;     /* the nodes that it reaches, in reverse postorder */
    int32_t reached;
};

/* Returns 0 or -ENOMEM. */
int ptx_dominators_find(struct ptx_dominators *out, ptx_edges_fn *edges, const void *graph,
                        int32_t count, int32_t root);

#endif
