/* What a kernel's name tells of who wrote it and what it is for. */
#ifndef GPU_ADVICE_TRAITS_H
#define GPU_ADVICE_TRAITS_H

#include "gpu/advice/workload.h"

/* A kernel with none of these is taken for the user's own. */
enum kernel_trait {
    TRAIT_LIBRARY = 1 << 0, /* its caller chooses the problem, and not the block or the code */
    TRAIT_TRITON = 1 << 1,
    TRAIT_COMMUNICATION = 1 << 2, /* takes few SMs on purpose, and its time is mostly waiting */
    TRAIT_TILED = 1 << 3,      /* trades occupancy for large tiles in registers and shared memory */
    TRAIT_PERSISTENT = 1 << 4, /* its blocks fetch work, so the grid is not the problem's size */
    TRAIT_ATTENTION = 1 << 5,
    TRAIT_CONVOLUTION = 1 << 6,
    TRAIT_MATMUL = 1 << 7,
    TRAIT_REDUCTION = 1 << 8,
    TRAIT_FUSIBLE = 1 << 9, /* one pointwise operation, copy or reduction of eager PyTorch */
    TRAIT_COPY = 1 << 10,
    TRAIT_TRANSPOSE = 1 << 11,    /* cuDNN's, between NCHW and NHWC */
    TRAIT_UNALIGNED = 1 << 12,    /* a tensor-core GEMM that cannot use 16-byte loads */
    TRAIT_UNVECTORISED = 1 << 13, /* PyTorch's way for strided, broadcast or mixed operands */
    TRAIT_PER_CHANNEL = 1 << 14,  /* cuDNN's NCHW batch norm, with a block for each channel */
    TRAIT_PLAIN_NAME = 1 << 15,   /* extern "C", or written in Triton */
};

/* Low occupancy is the design. */
#define TRAITS_BY_DESIGN (TRAIT_TILED | TRAIT_PERSISTENT | TRAIT_COMMUNICATION)

/* A set of enum kernel_trait, from the demangled name or else the raw one. */
unsigned kernel_traits(const char *name);

/* What the resources of a launch add to those. */
unsigned launch_traits(const struct workload_launch *launch);

#endif
