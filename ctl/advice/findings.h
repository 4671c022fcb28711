/* The advice on what the command line selects, ranked. */
#ifndef CTL_ADVICE_FINDINGS_H
#define CTL_ADVICE_FINDINGS_H

#include "ctl/advice/gather.h"
#include "gpu/advice/advice.h"

/* Returns 0, a negative errno, or more than 0 if the advice lacks that of a --ptx file which could
 * not be read. `list` starts empty, and both must be freed also after a failure. */
int findings_gather(struct advice_list *list, struct gathered *gathered,
                    struct invocation *invocation);

/* NULL when out of memory. */
json_t *findings_row(const struct advice *advice, const struct workload *workload);

#endif
