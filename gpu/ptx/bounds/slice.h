/* The relevant part of a function, decoded so that it can be run for thread after thread. */
#ifndef GPU_PTX_BOUNDS_SLICE_H
#define GPU_PTX_BOUNDS_SLICE_H

#include "gpu/ptx/arithmetic.h"
#include "gpu/ptx/bounds/relevance.h"

/* Cells hold numbers: first these, then the SSA values, then constants. */
enum ptx_cell {
    PTX_CELL_TID,
    PTX_CELL_NTID = PTX_CELL_TID + 3,
    PTX_CELL_CTAID = PTX_CELL_NTID + 3,
    PTX_CELL_LANE = PTX_CELL_CTAID + 3,
    PTX_CELL_DYNAMIC_BYTES,
    PTX_CELL_ZERO,
    PTX_CELL_UNKNOWN,
    PTX_CELL_SINK, /* never read */
    PTX_CELL_VALUES,
};

/* An access has its address as input 0, before the term's offset, and its size as input 1. */
struct ptx_step {
    enum ptx_role role;
    int32_t instruction;
    int32_t inputs[PTX_INPUTS_MAX]; /* cells, as are `results` and `kept` */
    uint8_t inverted;               /* a bit for each input that is a negated predicate */
    int32_t results[2];
    int32_t kept[2];
    union {
        struct ptx_formula formula;
        struct ptx_access access;
    };
};

/* A block's steps and phis end where those of the next one start. */
struct ptx_slice_block {
    size_t first_step;
    size_t first_phi;
    bool stops; /* a thread may get no further */
};

struct ptx_slice {
    const struct ptx_origins *origins;
    struct ptx_relevance relevance;
    struct ptx_slice_block *blocks;
    struct ptx_step *steps;
    size_t step_count;
    int32_t *phis; /* values */
    size_t phi_count;
    struct ptx_number *cells;
    int32_t cell_count;
    bool reads_thread; /* %tid or %laneid */
    bool reads_block;  /* %ctaid */
};

/* As ptx_relevance_find(). */
int ptx_slice_build(struct ptx_slice *slice, const struct ptx_origins *origins, int64_t *work_left);
void ptx_slice_free(struct ptx_slice *slice);

static inline int32_t ptx_cell_of(int32_t value)
{
    return value == PTX_NONE ? PTX_CELL_UNKNOWN : PTX_CELL_VALUES + value;
}

#endif
