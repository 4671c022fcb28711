/* What the daemon is asked from outside. The asking is only noted, since the loop also runs while
 * parts start and stop. The handles last until the loop's are closed. */
#ifndef DAEMON_SIGNALS_H
#define DAEMON_SIGNALS_H

#include <stdbool.h>
#include <uv.h>

#include "base/error.h"

struct signals {
    bool stop;
    bool reload;
    uv_signal_t handles[3];
    uv_poll_t parent;
};

/* SIGTERM and SIGINT ask to stop, and SIGHUP to reload. */
int signals_watch(struct signals *signals, uv_loop_t *loop, struct error *error);

/* Instead, the end of standard input asks to stop. */
int signals_watch_parent(struct signals *signals, uv_loop_t *loop, struct error *error);

#endif
