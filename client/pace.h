/* When the sender next looks at the pool, after it has drained it.
 *
 * Recording makes no system call, so nobody tells the sender of a launch: it naps for as long as a
 * sixteenth of the pool takes to fill at the latest rate. Only when a burst fills a quarter during
 * a long nap does a recording thread ring, once, and the naps are short from then on.
 *
 * The longest naps end on a beat of the steady clock, which all processes share. Their batches then
 * reach kstatd together, and share its wake-ups and its commits. */
#ifndef CLIENT_PACE_H
#define CLIENT_PACE_H

#include "client/pool.h"

/* With the time to send it, no launch waits longer than 250 ms. */
#define PACE_NAP_MAX_NS (240 * NS_PER_MS)

static inline int64_t pace_next_beat_ns(int64_t steady_ns, int64_t period_ns)
{
    return steady_ns - steady_ns % period_ns + period_ns;
}

/* Zeroed before the first drain. */
struct pace {
    int64_t drained_ns; /* steady */
    uint64_t takes;     /* the pool's, at that time */
    int64_t nap_ns;
};

/* All that the pool held at `now_ns` is in a batch. */
void pace_drained(struct pace *pace, struct pool *pool, int64_t now_ns);

/* Sleeps until the nap is over, the steady clock shows `latest_ns`, or the pool's bell rings. */
void pace_nap(const struct pace *pace, struct pool *pool, unsigned peeked, int64_t latest_ns);

#endif
