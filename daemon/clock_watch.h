/* Notices when the wall clock is set, by its distance from the time since boot. Neither slewing nor
 * a suspended machine changes that distance. */
#ifndef DAEMON_CLOCK_WATCH_H
#define DAEMON_CLOCK_WATCH_H

#include <stdint.h>
#include <uv.h>

struct clock_watch {
    uv_timer_t timer;
    int64_t boot_wall_ns;
    int64_t stepped_ns; /* since boot */
};

/* It lasts until the loop's handles are closed. */
void clock_watch_start(struct clock_watch *watch, uv_loop_t *loop);

#endif
