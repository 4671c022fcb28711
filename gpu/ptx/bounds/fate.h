/* Whether a thread comes back from a call. */
#ifndef GPU_PTX_BOUNDS_FATE_H
#define GPU_PTX_BOUNDS_FATE_H

#include "gpu/ptx/module.h"

enum ptx_fate {
    PTX_FATE_RETURNS,  /* also any instruction that is neither a call nor a trap */
    PTX_FATE_MAY_STOP, /* the callee can exit or trap, or is too much to look through */
    PTX_FATE_ABORTS,   /* a trap or a failed assertion, which end the whole launch */
};

/* Takes the instructions that it looks at, a few thousand at most, from `*work_left`. */
enum ptx_fate ptx_fate_of(const struct ptx_module *module, const struct ptx_function *function,
                          const struct ptx_instruction *instruction, int64_t *work_left);

bool ptx_aborts(const struct ptx_module *module, const struct ptx_function *function,
                const struct ptx_instruction *instruction);

#endif
