/* The decisions that a barrier is control dependent on, and that may depend on the thread. A
 * function without any needs no trial. */
#ifndef GPU_PTX_BARRIER_SUSPECTS_H
#define GPU_PTX_BARRIER_SUSPECTS_H

#include "gpu/ptx/barrier/program.h"

struct ptx_suspect {
    int32_t branch;  /* instructions of the subject; the same one for a guarded barrier */
    int32_t barrier; /* or a call that leads to one */
    uint32_t traits; /* PTX_FROM_*: what it is known to depend on; 0 if it only may */
    bool goes_on;    /* where its paths rejoin, there is work left */
};

struct ptx_suspects {
    struct ptx_suspect *items;
    size_t count;
    size_t capacity;
};

/* Returns 0, -ENOMEM or -E2BIG. `items` is freed with free(), also after a failure. */
int ptx_suspects_find(struct ptx_program *program, struct ptx_routine *routine,
                      struct ptx_suspects *suspects);

#endif
