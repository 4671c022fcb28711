/* How many registers hold a value that is still needed, at the worst place in a function. */
#ifndef GPU_PTX_LIVENESS_H
#define GPU_PTX_LIVENESS_H

#include "gpu/ptx/flow.h"
#include "gpu/ptx/registers.h"

/* A register is live before an instruction if a write can have reached it there and a read can
 * follow. A guarded write, or one of a part, does not end the life of the value before it.
 *
 * Sets the peak in `registers`. Returns 0, -ENOMEM, or -E2BIG if very many registers live through
 * very many blocks. */
int ptx_find_peak(const struct ptx_function *function, const struct ptx_flow *flow,
                  struct ptx_registers *registers);

#endif
