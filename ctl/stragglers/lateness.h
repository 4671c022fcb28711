/* Who arrives late at the collectives of a group, and whether that is beyond chance. */
#ifndef CTL_STRAGGLERS_LATENESS_H
#define CTL_STRAGGLERS_LATENESS_H

#include "ctl/stragglers/member.h"

struct seat {
    struct member *member;
    int32_t *partners; /* for each round of the group, an index in its beats, or NO_PARTNER */
};

/* Sets the `lateness` of two or more members. Returns 0 or -ENOMEM. */
int lateness_judge(const struct seat *seats, size_t count, size_t rounds);

#endif
