/* kstat's own threads in somebody else's process. */
#ifndef CLIENT_THREAD_H
#define CLIENT_THREAD_H

#include <pthread.h>
#include <stdbool.h>

/* The threads know each other by name, since a process can hold two copies of libkstat. */
#define THREAD_SENDER "kstat"
#define THREAD_SOURCE "kstat:source" /* one that feeds a client */

/* The thread never gets a signal that was meant for the program. Returns 0 or a negative errno. */
int thread_create(pthread_t *thread, void *(*run)(void *), void *argument);

/* Whether the main thread has called pthread_exit(). It needs no descriptor. */
bool thread_main_has_ended(void);

/* Whether the program's threads have all ended, so that only kstat's keep the process alive. For a
 * sender the sources must have ended too, as they have their last launches to hand in. */
bool thread_is_left_behind(bool is_sender);

#endif
