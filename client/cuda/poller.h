/* The thread that watches one context's launches finish.
 *
 * Each context has its own because of how a context can end. Any use of a destroyed one or of its
 * events is undefined, except that a thread to which it is still current is told so by an error. So
 * the poller keeps it current, and asks for its id before each round. */
#ifndef CLIENT_CUDA_POLLER_H
#define CLIENT_CUDA_POLLER_H

#include "client/cuda/tracker.h"

/* For the launch that added the tracker and still holds it. Waits until the thread has made the
 * context current, since the program may destroy it next. */
void poller_start(struct tracker *tracker);

#endif
