/* The thread that flushes CUPTI, and turns tracing off and on for a pause or the duty cycle. */
#ifndef CLIENT_INJECT_TRACER_H
#define CLIENT_INJECT_TRACER_H

#include "client/inject/session.h"

/* Turns tracing on and starts the thread, or gives the session up. */
void tracer_start(void);

/* Any thread. Has the thread deliver what CUPTI holds and end, and waits at most a second for that.
 * Does nothing if it is not running. */
void tracer_end(enum ending ending);

#endif
