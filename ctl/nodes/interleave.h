/* One listing or export out of those of many nodes, by rising start. The nodes write every byte of
 * it but the coverage, so nothing here knows a format. */
#ifndef CTL_NODES_INTERLEAVE_H
#define CTL_NODES_INTERLEAVE_H

#include "ctl/nodes/fleet.h"
#include "ctl/output/coverage.h"

/* For answers that were gathered in parts. It hands `on_page` what one daemon with all the launches
 * would have sent: pages of text, with "launches" in each head and "total" in the first. */
int interleave_parts(const struct fleet *fleet, int64_t limit, const struct coverage *coverage,
                     page_fn *on_page, void *context, struct error *error);

#endif
