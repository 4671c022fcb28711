/* A value in a trial: a number, and what it came from. */
#ifndef GPU_PTX_BARRIER_SAMPLE_H
#define GPU_PTX_BARRIER_SAMPLE_H

#include "gpu/ptx/arithmetic.h"

enum ptx_trait {
    /* Why it can differ between threads. */
    PTX_FROM_X = 1 << 0,
    PTX_FROM_Y = 1 << 1,
    PTX_FROM_Z = 1 << 2,
    PTX_FROM_LANE = 1 << 3,
    PTX_FROM_WARP = 1 << 4,
    PTX_FROM_LOAD = 1 << 5,
    PTX_FROM_ATOMIC = 1 << 6,
    PTX_FROM_OTHERS = 1 << 7,
    PTX_FROM_BRANCH = 1 << 8,
    PTX_FROM_THREAD = (1 << 9) - 1,

    /* Why the number may be one that no real launch would give. */
    PTX_DOUBT_EXCHANGE = 1 << 9,
    PTX_DOUBT_MEMORY = 1 << 10,
    PTX_DOUBT_CALL = 1 << 11,
    PTX_DOUBT_DIVISOR = 1 << 12,
    PTX_DOUBT_OPERATION = 1 << 13,
    PTX_DOUBTS = (1 << 14) - (1 << 9),

    PTX_USES_INPUT = 1 << 14,       /* an argument, or memory */
    PTX_USES_BLOCK_SIZE = 1 << 15,  /* %ntid */
    PTX_USES_OFFSET = 1 << 16,      /* something was added to what differs between threads */
    PTX_USES_BLOCK_INDEX = 1 << 17, /* %ctaid */
    PTX_USES_WARP = 1 << 18,        /* the same lane of another warp may have another number */
};

struct ptx_sample {
    uint64_t bits;
    uint32_t traits;
};

/* Inputs beyond the formula's count must be zeroed. The second result is setp's opposite. */
void ptx_sample_compute(const struct ptx_formula *formula,
                        const struct ptx_sample in[PTX_INPUTS_MAX], struct ptx_sample out[2]);

/* As a register that is wider than the type holds it. */
uint64_t ptx_sample_extend(uint64_t bits, enum ptx_type type);

#endif
