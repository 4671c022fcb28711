/* The checks that follow values through a function, which the table in analysis.c lists. Each
 * returns 0, -ENOMEM, or -E2BIG if it gave up to keep its work in proportion to the function. What
 * it has found by then is kept. */
#ifndef GPU_PTX_CHECKS_H
#define GPU_PTX_CHECKS_H

#include "gpu/ptx/subject.h"

typedef int ptx_check_fn(const struct ptx_subject *subject, struct ptx_findings *findings);

ptx_check_fn ptx_check_divergent_barrier;
ptx_check_fn ptx_check_shared_bounds;
ptx_check_fn ptx_check_unguarded_stores;

#endif
