/* Sorts members into groups whose collectives match, and judges the arrivals within each. */
#ifndef CTL_STRAGGLERS_GROUPS_H
#define CTL_STRAGGLERS_GROUPS_H

#include "ctl/stragglers/member.h"

/* The members come by rising rank. Sets the `group` and `lateness`, or the `mismatch`, of each.
 * Returns the number of groups, or -ENOMEM. */
int groups_find(struct member *const *members, size_t count);

#endif
