/* Why a launch cannot run, in words. */
#ifndef GPU_OCCUPANCY_REFUSAL_H
#define GPU_OCCUPANCY_REFUSAL_H

#include "base/buf.h"
#include "gpu/occupancy.h"

/* Each resource that allows no block, with what is asked and its limit: "warps: a block has 2048
 * threads, and the limit is 1024". Nothing if the launch can run. */
void occupancy_put_refusal(struct buf *out, const struct gpu_arch *arch,
                           const struct occupancy_demand *demand);

#endif
