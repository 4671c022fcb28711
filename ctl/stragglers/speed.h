/* Whose GPU takes longer over the same work. This needs no matched collectives. */
#ifndef CTL_STRAGGLERS_SPEED_H
#define CTL_STRAGGLERS_SPEED_H

#include "ctl/stragglers/member.h"

#define SPEED_SLOW 0.1 /* a slowdown that healthy GPUs of one model stay well within */

/* Whether the two do the same work. */
bool speed_is_comparable(const struct chores *a, const struct chores *b);

/* Sets the `speed` and `overall_speed` of each. Returns 0 or -ENOMEM. */
int speed_judge(struct member *const *members, size_t count);

#endif
