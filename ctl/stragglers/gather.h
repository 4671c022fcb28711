/* Asking the daemons about a job's members: two questions, however many ranks there are. */
#ifndef CTL_STRAGGLERS_GATHER_H
#define CTL_STRAGGLERS_GATHER_H

#include "base/dict.h"
#include "ctl/question.h"
#include "ctl/stragglers/member.h"

struct roster {
    struct dict members; /* of struct member: all that have a rank and launches */
    struct dict jobs;    /* of the first member of each, by uid and job */
    int64_t selected;    /* launches, also of processes with no rank */

    /* Those whose standing is STANDING_COMPARED, by rising rank. Only for a single job. */
    struct member **compared;
    size_t count;
};

/* Free the roster also after a failure. */
int roster_gather(struct roster *roster, struct invocation *invocation, const struct filter *filter,
                  struct coverage *coverage);
void roster_free(struct roster *roster);

#endif
