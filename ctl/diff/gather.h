/* Asks for the launches of the two sides. */
#ifndef CTL_DIFF_GATHER_H
#define CTL_DIFF_GATHER_H

#include "ctl/diff/side.h"
#include "ctl/question.h"

struct selections {
    struct filter filters[SIDES];
    struct side sides[SIDES];
    struct coverage coverages[SIDES];
};

/* Either side may come back empty. Free the selections, whatever it returns. */
int selections_gather(struct selections *selections, struct invocation *invocation);
void selections_free(struct selections *selections);

#endif
