/* Whether the nodes' clocks agree. */
#ifndef CTL_NODES_CLOCKS_H
#define CTL_NODES_CLOCKS_H

#include "ctl/nodes/fleet.h"

/* Appends a sentence on the nodes whose clocks are surely a millisecond or more from the middle
 * one's, or nothing. Returns 0 or -ENOMEM. */
int clocks_put_words(struct buf *out, const struct fleet *fleet);

#endif
