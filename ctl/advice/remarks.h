/* The words around the findings, the same on a terminal and on a page. */
#ifndef CTL_ADVICE_REMARKS_H
#define CTL_ADVICE_REMARKS_H

#include "ctl/advice/gather.h"
#include "gpu/advice/advice.h"

/* "12.0 ms (3.5% of kernel time) and 4.10 ms of gaps" */
void remarks_put_extent(struct buf *out, const struct advice *advice,
                        const struct workload *workload);

/* Sentences on what was left out or could not be judged, if anything. */
void remarks_put_limits(struct buf *out, const struct advice_list *list,
                        const struct gathered *gathered);

/* A sentence for a workload that has no findings. */
const char *remarks_why_nothing(const struct workload *workload);

#endif
