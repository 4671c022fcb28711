/* When the selected processes launched. To ask costs little, however much is stored. */
#ifndef CTL_EXTENT_H
#define CTL_EXTENT_H

#include "ctl/question.h"

/* The earliest and the latest start, as finely as the request "extents" tells: it knows whole
 * minutes of a window, and no kernels. Both are UNKNOWN if there are no launches. */
struct extent {
    int64_t first_ns;
    int64_t last_ns;
};

#define EXTENT_EMPTY ((struct extent){UNKNOWN, UNKNOWN})

/* Widens it by a row of that request. Returns false if the row has no times. */
bool extent_add(struct extent *extent, const json_t *row);

int extent_ask(struct invocation *invocation, const struct filter *filter, struct extent *extent);

/* Whether the processes behind `rows`, which the filter selected and which have "first_ns", began
 * at time 0, as an import with no start times does. It asks only if the rows leave that open. */
int extent_ask_epoch(struct invocation *invocation, const struct filter *filter, const json_t *rows,
                     bool *from_epoch);

/* The sentences that an answer with a busy share then needs, if any. NULL when out of memory. */
json_t *extent_notes(bool from_epoch);

#endif
