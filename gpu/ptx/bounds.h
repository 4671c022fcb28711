/* The checks of where a function reads and writes, as subject.h describes them. */
#ifndef GPU_PTX_BOUNDS_H
#define GPU_PTX_BOUNDS_H

#include "gpu/ptx/subject.h"

/* What it has found before it gives up is kept. */
int ptx_check_shared_bounds(const struct ptx_subject *subject, struct ptx_findings *findings);

int ptx_check_unguarded_stores(const struct ptx_subject *subject, struct ptx_findings *findings);

#endif
