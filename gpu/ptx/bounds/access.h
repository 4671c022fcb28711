/* Which bytes of shared memory an instruction touches. */
#ifndef GPU_PTX_BOUNDS_ACCESS_H
#define GPU_PTX_BOUNDS_ACCESS_H

#include "gpu/ptx/module.h"

enum ptx_access_kind {
    PTX_READS,
    PTX_WRITES,
    PTX_UPDATES,
};

struct ptx_access {
    enum ptx_access_kind kind;
    const struct ptx_term *address;
    const struct ptx_term *size; /* the operand that gives the bytes, or NULL for `bytes` */
    int32_t bytes;
    int32_t lanes; /* only this many of a warp's threads give an address */
    bool generic;  /* the address may be of any space */
};

/* False if it touches none, or its extent is not known. */
bool ptx_access_of(const struct ptx_function *function, const struct ptx_instruction *instruction,
                   struct ptx_access *access);

#endif
