/* The part of a function that decides where it touches shared memory, and whether it gets there. */
#ifndef GPU_PTX_BOUNDS_RELEVANCE_H
#define GPU_PTX_BOUNDS_RELEVANCE_H

#include "gpu/ptx/bounds/access.h"
#include "gpu/ptx/bounds/origins.h"

enum ptx_role {
    PTX_ROLE_NONE,
    PTX_ROLE_COMPUTES, /* as arithmetic.h can */
    PTX_ROLE_ACCESSES, /* as access.h tells */
    PTX_ROLE_MAY_STOP, /* these two are as in fate.h */
    PTX_ROLE_ABORTS,
};

struct ptx_relevance {
    uint8_t *roles; /* by instruction: enum ptx_role */
    bool *values;
    bool *choices; /* by block: which way it is left. Any other can skip to where its ways rejoin */
};

/* Returns 0, -ENOMEM, or -E2BIG when `*work_left` runs out. It must be freed also after a failure.
 */
int ptx_relevance_find(struct ptx_relevance *relevance, const struct ptx_origins *origins,
                       int64_t *work_left);
void ptx_relevance_free(struct ptx_relevance *relevance);

#endif
