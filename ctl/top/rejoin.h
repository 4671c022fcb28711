/* Gives the nodes that are missing more chances. Connecting to one that is down takes seconds, so
 * it is done on a thread of its own, and the others' figures stay live meanwhile. */
#ifndef CTL_TOP_REJOIN_H
#define CTL_TOP_REJOIN_H

#include "ctl/service/service.h"

/* A zeroed one is at rest. It is for one thread. */
struct rejoin {
    struct rejoin_attempt *attempt; /* the one that is under way, or NULL */
    int64_t next_ns;                /* by the steady clock */
    int64_t delay_ns;               /* 0 while no node is missing */
};

/* Call it again and again; it never waits for a node. Returns a service that lacks no more nodes
 * than `current`, for the caller to use in its place; or NULL. What `address` points to must last
 * as long as the process. */
struct service *rejoin_poll(struct rejoin *rejoin, const struct service_address *address,
                            const struct service *current);

/* Puts it at rest. An attempt that is under way cleans up after itself. */
void rejoin_stop(struct rejoin *rejoin);

#endif
