/* A report's busy share and launch rate over time. */
#ifndef CTL_REPORT_TIMELINE_H
#define CTL_REPORT_TIMELINE_H

#include "ctl/question.h"

/* Sets `timeline` to a new object, or after a failure to NULL. */
int timeline_ask(struct invocation *invocation, const struct filter *filter, json_t **timeline,
                 struct coverage *coverage);

#endif
