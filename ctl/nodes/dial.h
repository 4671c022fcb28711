/* A TCP connection to a node, by a deadline. Any thread. */
#ifndef CTL_NODES_DIAL_H
#define CTL_NODES_DIAL_H

#include "base/address.h"

/* Tries each address of the host. Returns a descriptor that does not block, or a negative errno
 * with the error set to a clause such as "nothing listens on its port". The deadline is
 * clock_steady_ns()'s. */
int dial_node(const struct address *address, int64_t deadline_ns, struct error *error);

#endif
