/* The library's one lock. It guards what is rare: a new thread, a new shape, a hole, a new socket.
 * Nobody waits for anything while holding it, and fork() takes it, so a child finds all of that
 * whole. */
#ifndef CLIENT_LOCK_H
#define CLIENT_LOCK_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

void library_lock(void);
void library_unlock(void);

/* Gives up at the steady clock's `until_ns`. The second is the same for another mutex. */
bool library_lock_until(int64_t until_ns);
bool mutex_lock_until(pthread_mutex_t *any, int64_t until_ns);

#endif
