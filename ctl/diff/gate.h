/* --fail-over: whether a run is so much slower than its baseline that a check in CI must fail. */
#ifndef CTL_DIFF_GATE_H
#define CTL_DIFF_GATE_H

#include "base/error.h"
#include "ctl/diff/comparison.h"

/* `limit` is a fraction. Returns 0, -ERANGE if the run is over it, or -EINVAL if the comparison
 * cannot tell. */
int gate_check(const struct comparison *comparison, double limit, struct error *error);

#endif
