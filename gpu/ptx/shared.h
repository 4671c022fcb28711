/* The static shared memory of each function, laid out as ptxas does for a whole program. ptxas does
 * not document that; tests/ptx/make-layouts writes modules that test these rules. */
#ifndef GPU_PTX_SHARED_H
#define GPU_PTX_SHARED_H

#include "gpu/ptx/module.h"

struct ptx_shared {
    int64_t bytes;   /* PTX_NONE if the module's calls are too intricate to follow */
    int32_t largest; /* of the variables in it, or PTX_NONE */
    bool dynamic;    /* it also uses an array whose size the launch gives */
};

static inline bool ptx_is_dynamic_shared(const struct ptx_variable *variable)
{
    return variable->space == PTX_SPACE_SHARED && variable->bytes == 0;
}

/* Fills one for each of the module's functions. Returns 0 or -ENOMEM. */
int ptx_shared_find(const struct ptx_module *module, struct ptx_shared *shared);

#endif
