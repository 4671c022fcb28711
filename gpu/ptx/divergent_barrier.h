/* The check for a block-wide barrier that only some live threads reach.
 *
 * Dependence alone cannot tell a fault from a condition that mentions the thread and is the same
 * for all, so it only names the suspects (barrier/suspects.h). A critical finding takes a witness:
 * two threads of a made-up launch, of which one waits and the other goes past (barrier/trial.h),
 * on grounds that nothing casts doubt on (barrier/verdict.h). */
#ifndef GPU_PTX_DIVERGENT_BARRIER_H
#define GPU_PTX_DIVERGENT_BARRIER_H

#include "gpu/ptx/subject.h"

int ptx_check_divergent_barrier(const struct ptx_subject *subject, struct ptx_findings *findings);

#endif
