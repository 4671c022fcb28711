/* A lane is what one thread needs to record into one client without sharing a cache line: its
 * block and its counts. When the thread ends, the next new thread carries on in the same lane, so
 * there are only as many lanes as there were threads at one time.
 *
 * A thread finds its lanes through a pthread key. A _Thread_local variable would either call into
 * the dynamic loader or use up static TLS, which makes dlopen() fail in large programs. */
#ifndef CLIENT_LANES_H
#define CLIENT_LANES_H

#include <pthread.h>

#include "client/pool.h"

/* The atomic fields have one writer each, so plain loads and stores suffice. */
struct lane {
    _Alignas(64) struct block *block; /* with room in it, or NULL */
    _Atomic(struct lanes *) owner;    /* NULL once the client is closed: the thread frees it */
    struct lane *next_of_thread;
    _Atomic uint64_t recorded;

    _Atomic uint64_t dropped;
    _Atomic uint64_t reported;     /* how many of those are in a hole; written under the lock */
    _Atomic int64_t drop_first_ns; /* these two span at least the others */
    _Atomic int64_t drop_last_ns;

    struct lane *next; /* these two under the lock */
    bool held;         /* by a thread */
};

/* A zeroed one is empty. */
struct lanes {
    struct lane shared; /* heads the list, and counts the drops of threads that got no lane */
};

struct lane_totals {
    uint64_t recorded;
    uint64_t dropped;
    uint64_t reported;
};

extern pthread_key_t lanes_key;

/* Once, before any other call. Returns 0 or a negative errno. */
int lanes_prepare(void);

/* The calling thread's lane, or NULL if it has none yet. */
static inline struct lane *lanes_find(const struct lanes *lanes)
{
    struct lane *lane = pthread_getspecific(lanes_key);
    while (lane && atomic_load_explicit(&lane->owner, memory_order_relaxed) != lanes)
        lane = lane->next_of_thread;
    return lane;
}

/* Counts a launch as dropped. For the lane's own thread, or for `shared` under the lock. */
void lane_drop(struct lane *lane, int64_t start_ns);

/* The rest need the lock. */

/* Gives the calling thread a lane. NULL when out of memory. */
struct lane *lanes_claim(struct lanes *lanes);

struct lane_totals lanes_total(struct lanes *lanes);

/* The drops since the last call. `dropped` is 0 if there were none. */
struct hole lanes_report_drops(struct lanes *lanes);

/* In a forked child: no lane has a block or a count, and the other threads have ended. */
void lanes_reset(struct lanes *lanes);

void lanes_free(struct lanes *lanes);

#endif
