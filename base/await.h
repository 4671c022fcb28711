/* Waiting for one descriptor. */
#ifndef BASE_AWAIT_H
#define BASE_AWAIT_H

#include <errno.h>
#include <poll.h>
#include <stdbool.h>

#include "base/clock.h"

/* Whether it became ready, or failed, before the deadline by clock_steady_ns(). It looks once even
 * if that has passed, so that a while in which we were suspended is not held against the peer. */
static inline bool await_fd(int fd, short events, int64_t deadline_ns)
{
    for (;;) {
        int64_t left_ns = deadline_ns - clock_steady_ns();
        struct timespec left = {0};
        if (left_ns > 0)
            left = (struct timespec){left_ns / NS_PER_SECOND, left_ns % NS_PER_SECOND};
        int ready = ppoll(&(struct pollfd){fd, events, 0}, 1, &left, NULL);
        if (ready >= 0 || errno != EINTR)
            return ready > 0;
    }
}

#endif
