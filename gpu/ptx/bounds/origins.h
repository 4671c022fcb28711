/* What each value of a function has to do with the thread and block indices. It follows values
 * forwards once, so what only comes round a loop is missed: it tells what is likely, and nothing
 * critical rests on it. */
#ifndef GPU_PTX_BOUNDS_ORIGINS_H
#define GPU_PTX_BOUNDS_ORIGINS_H

#include "gpu/ptx/ssa.h"
#include "gpu/ptx/subject.h"

/* Sets of indices have x, y and z of %tid in bits 0 to 2, and those of %ctaid in bits 3 to 5. */
enum {
    PTX_THREAD_INDICES = 007,
    PTX_BLOCK_INDICES = 070,
    PTX_BLOCK_SHIFT = 3,
};

struct ptx_origin {
    uint8_t depends; /* the indices that it depends on in any way, also through memory */
    uint8_t made_of; /* those that it is computed from */
    uint8_t grows;   /* the same, with nothing to clamp it */
    uint8_t tests;   /* it is the outcome of a comparison that may bound these */
    bool shared : 1; /* it is computed from the address of a shared variable */
    bool local : 1;
};

struct ptx_origins {
    const struct ptx_subject *subject;
    struct ptx_ssa ssa;
    int32_t *rejoin; /* as from ptx_flow_rejoins() */
    struct ptx_origin *of_value;
};

/* Returns 0, -ENOMEM or -E2BIG. They must be freed also after a failure. */
int ptx_origins_find(struct ptx_origins *origins, const struct ptx_subject *subject);
void ptx_origins_free(struct ptx_origins *origins);

struct ptx_origin ptx_term_origin(const struct ptx_origins *origins, const struct ptx_term *term);
struct ptx_origin ptx_guard_origin(const struct ptx_origins *origins, int32_t instruction);

/* Of what chooses the way out of the block. */
struct ptx_origin ptx_choice_origin(const struct ptx_origins *origins, int32_t block);

#endif
