/* Finding the kernels that ran among PTX, by name. */
#ifndef CTL_ADVICE_MATCHING_H
#define CTL_ADVICE_MATCHING_H

#include "ctl/advice/gather.h"
#include "gpu/advice/advice.h"

/* Appends the findings in the code that --ptx names, and marks the kernels that use tensor cores.
 * Returns how many failures to read there were, which are said on standard error, or -ENOMEM. */
int matching_add_advice(struct advice_list *list, struct gathered *gathered,
                        const struct options *options, struct error *error);

#endif
