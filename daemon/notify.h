/* What systemd is told. Without a NOTIFY_SOCKET, or without libsystemd, it is told nothing. */
#ifndef DAEMON_NOTIFY_H
#define DAEMON_NOTIFY_H

#include <uv.h>

#include "daemon/store/writer.h"

struct notify {
    bool wanted;

    /* While starting. */
    struct task_thread extender;
    clockid_t starter_clock;

    /* While serving. */
    struct writer *const *writer;
    uv_timer_t timer;
    int64_t watchdog_ns; /* 0: there is none */
    bool starving;       /* the watchdog */
    struct error serving;
    struct error status; /* as last told */
};

/* From here on the start does not time out, for as long as the calling thread gets work done.
 * `writer` is where the present writer is to be found, or NULL while there is none. */
void notify_starting(struct notify *notify, uv_loop_t *loop, struct writer *const *writer);

/* Also after a reload. From here on the loop feeds the watchdog, unless the writer is stuck, and
 * keeps the status line: the first standing fault, or else `serving`. */
void notify_ready(struct notify *notify, const char *serving);

void notify_reloading(struct notify *notify);

/* `why` is NULL, or what kept the daemon from starting. */
void notify_stopping(struct notify *notify, const char *why);

#endif
