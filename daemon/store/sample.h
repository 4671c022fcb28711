/* Unbroken stretches of launches, spread evenly over a selection, at a bounded cost. */
#ifndef DAEMON_STORE_SAMPLE_H
#define DAEMON_STORE_SAMPLE_H

#include "daemon/store/entries.h"
#include "daemon/store/selection.h"

/* Is given consecutive launches of one track, of all kernels, by rising start. `continued` says
 * that they follow those of the last call. Returns 0, SAMPLE_ENOUGH or a failure. */
#define SAMPLE_ENOUGH 1
typedef int sample_fn(void *context, const struct entries *stretch, bool continued);

/* Reads about `budget` of the launches that are still in chunks, and sets `partial` if it passed
 * any over. */
int sample_selection(struct reader *reader, const struct selection *selection, int64_t budget,
                     sample_fn *each, void *context, bool *partial);

#endif
