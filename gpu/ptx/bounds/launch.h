/* Whether a block suits a kernel. The user gives one for a whole file. */
#ifndef GPU_PTX_BOUNDS_LAUNCH_H
#define GPU_PTX_BOUNDS_LAUNCH_H

#include "gpu/ptx/subject.h"

enum ptx_block_fit {
    PTX_BLOCK_UNKNOWN,  /* there is none, this is no kernel, or it cannot be launched with it */
    PTX_BLOCK_TOO_FLAT, /* the kernel works along a dimension in which the block has one thread */
    PTX_BLOCK_FITS,
};

enum ptx_block_fit ptx_block_fit_of(const struct ptx_subject *subject);

#endif
