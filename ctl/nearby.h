/* What to tell someone whose filter selected nothing. */
#ifndef CTL_NEARBY_H
#define CTL_NEARBY_H

#include "ctl/command.h"

/* Says what was searched for and what exists nearby: on the table's stream, and for other formats
 * on its stream for notes. It is only a hint, so a failure leaves it short and is not reported. */
void nearby_say(struct invocation *invocation, const struct filter *filter);

/* The same, always on the stream for notes: after an error, or where the output is a file. */
void nearby_warn(struct invocation *invocation, const struct filter *filter);

/* The same sentences, a line each. They may hold any bytes. */
void nearby_put(struct buf *out, struct invocation *invocation, const struct filter *filter);

#endif
