/* One sample, printed for a pipe or a file. */
#ifndef CTL_TOP_ONCE_H
#define CTL_TOP_ONCE_H

#include "ctl/invocation.h"
#include "ctl/top/subject.h"

/* Text has the three panes. The rows of JSON and CSV are the kernels, and JSON has "gpus" and
 * "processes" beside them. */
int once_print(struct invocation *invocation, enum top_window window);

#endif
