/* The loop's regular timers. They all run on the beat of the steady clock, which quiet producers
 * keep too, so that an idle daemon wakes once for all of them. */
#ifndef DAEMON_CHORE_H
#define DAEMON_CHORE_H

#include <uv.h>

/* For the next beat only, since libuv's own repeats drift: `run` calls this again. */
static inline void chore_schedule(uv_timer_t *timer, uv_timer_cb run, uint64_t period_ms)
{
    uv_timer_start(timer, run, period_ms - uv_now(timer->loop) % period_ms, 0);
}

#endif
