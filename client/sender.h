/* The life of a client's sender thread, and how other threads wait for it. What it does meanwhile
 * is in delivery.c. */
#ifndef CLIENT_SENDER_H
#define CLIENT_SENDER_H

#include <pthread.h>

#include "client/bell.h"
#include "proto/wire.h"

/* How long a closing client tries. With a channel's slice, it stays under the promised second. */
#define SENDER_FINISH_NS (850 * NS_PER_MS)

struct kstat_client;

enum sender_state {
    SENDER_NOT_STARTED,
    SENDER_RUNNING,
    SENDER_ENDED,
};

/* A zeroed one is not started. */
struct sender {
    atomic_int state; /* enum sender_state */
    pthread_t thread;
    bool joinable; /* under the lock */

    struct bell work;               /* for the sender */
    struct bell progress;           /* from it: a batch is stored, or it has ended */
    _Atomic uint64_t flushes_asked; /* a flush is served once this many are */
    _Atomic uint64_t flushes_served;
    _Atomic int64_t finish_by_ns; /* steady; 0 until the client closes */
    enum wire_goodbye goodbye;    /* set before that; 0: none */
};

/* Starts the thread, unless it was started before. Returns 0 or a negative errno; keeps errno. */
int sender_start(struct kstat_client *client);

/* Waits for the next progress after `peeked`, at most until the steady clock's `until_ns`. Returns
 * 0, -ETIMEDOUT, -ESHUTDOWN or an import's failure, which its patience running out also is. */
int sender_await(struct kstat_client *client, unsigned peeked, int64_t until_ns);

/* Returns 0 once all that was recorded before the call is stored; otherwise as above. */
int sender_flush(struct kstat_client *client, int64_t until_ns);

/* Under the lock: tells the thread to send what is left, say goodbye and end. */
void sender_finish(struct kstat_client *client, enum wire_goodbye goodbye);

/* After that, without the lock: waits until the thread is gone. */
void sender_join(struct kstat_client *client);

/* Waits until every sender of the process has ended, at most until `until_ns`. */
void sender_await_all(int64_t until_ns);

/* In a forked child: no sender is running. */
void sender_forget_all(void);

/* Whether the program's own threads have all ended, so that only senders keep the process alive. */
bool sender_is_left_behind(void);

#endif
