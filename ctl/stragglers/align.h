/* Finding out which collectives of two members are the same, with no common clock. */
#ifndef CTL_STRAGGLERS_ALIGN_H
#define CTL_STRAGGLERS_ALIGN_H

#include "ctl/stragglers/fit.h"

/* Fills `partners` as fitting_try() does. Both have at least FIT_BEATS_MIN collectives. Returns
 * MISMATCH_NONE, why no match could be verified, or -ENOMEM. */
int align_beats(const struct beats *ours, const struct beats *theirs, int32_t *partners);

#endif
