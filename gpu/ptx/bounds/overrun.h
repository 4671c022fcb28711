/* Accesses outside a shared array, and the findings that tell of them. */
#ifndef GPU_PTX_BOUNDS_OVERRUN_H
#define GPU_PTX_BOUNDS_OVERRUN_H

#include "gpu/ptx/bounds/access.h"
#include "gpu/ptx/subject.h"

enum ptx_certainty {
    PTX_NO_OVERRUN,
    PTX_IN_LATER_BLOCK, /* the grid may have only one */
    PTX_IF_REACHED,
    PTX_IF_BLOCK_FITS, /* the block seems to be meant for another kernel */
    PTX_CERTAIN,
};

struct ptx_overrun {
    enum ptx_certainty certainty;
    enum ptx_access_kind kind;
    const struct ptx_instruction *instruction;
    const struct ptx_variable *variable;
    int64_t offset;
    int64_t bytes;
    int32_t thread; /* its linear index, or PTX_NONE for any that gets there */
};

/* PTX_NONE if it is not shared, or its size is not known. */
int64_t ptx_shared_array_bytes(const struct ptx_subject *subject,
                               const struct ptx_variable *variable);

/* One finding for each array, kind of access and source line, since loops are unrolled. `block` is
 * all 0 if not known. Reorders the overruns. Returns 0 or -ENOMEM. */
int ptx_overruns_report(const struct ptx_subject *subject, const int32_t block[3],
                        struct ptx_overrun *overruns, size_t count, struct ptx_findings *findings);

#endif
