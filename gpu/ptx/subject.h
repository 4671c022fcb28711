/* What a check is given. */
#ifndef GPU_PTX_SUBJECT_H
#define GPU_PTX_SUBJECT_H

#include "gpu/arch.h"
#include "gpu/ptx/findings.h"
#include "gpu/ptx/flow.h"

/* Checks spare some extra work for the loops of small kernels. This counts what the modules of one
 * file have taken, so that they cannot each have it all. It starts zeroed. */
struct ptx_spent {
    int64_t on_bounds;
    int64_t on_barriers; /* by functions that were given up */
};

struct ptx_subject {
    const struct ptx_module *module;
    const struct ptx_function *function;
    const struct ptx_flow *flow;
    const struct gpu_arch *arch;
    int32_t block[3];             /* from .reqntid, or else from the user; all 0 if not known */
    int64_t dynamic_shared_bytes; /* from the user, or PTX_NONE */
    struct ptx_spent *spent;      /* or NULL */
};

#endif
