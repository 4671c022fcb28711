/* Samples, taken again and again on a thread of their own, so that keys never wait for a daemon. */
#ifndef CTL_TOP_FEED_H
#define CTL_TOP_FEED_H

#include "ctl/invocation.h"
#include "ctl/top/sample.h"

struct feed;

struct feed_state {
    bool failing; /* the last attempt did, for the reason in `error` */
    struct error error;

    /* By the steady clock. */
    int64_t sampled_ns; /* when the last sample was asked for */
    int64_t overdue_ns; /* when the next sample is so late that the last no longer counts as live */
};

/* Takes over the invocation's service. The thread calls `notify` whenever it has news. */
int feed_start(struct invocation *invocation, const struct subject *subject, void (*notify)(void),
               struct feed **out);

/* Has the next sample taken at once, and of this subject. */
void feed_ask(struct feed *feed, const struct subject *subject);

/* A sample that has not been handed out yet, which is then the caller's; or NULL. */
struct sample *feed_poll(struct feed *feed, struct feed_state *state);

/* Gives the service back. A thread that is still waiting for a daemon keeps it, and is left to the
 * end of the process. */
void feed_stop(struct feed *feed, struct invocation *invocation);

#endif
