#include "daemon/clock_watch.h"

#include "base/clock.h"
#include "daemon/chore.h"
#include "daemon/faults.h"
#include "daemon/task.h"

#define STEP_NS (500 * NS_PER_MS)
#define SHARP_NS (50 * NS_PER_MS)
#define FAULT_LASTS_NS NS_PER_HOUR

enum {
    PERIOD_MS = 1000,
};

/* When the machine booted, by the wall clock. Being descheduled between two readings is no step. */
static int64_t read_boot_wall_ns(void)
{
    for (;;) {
        int64_t before_ns = clock_read_ns(CLOCK_BOOTTIME);
        int64_t wall_ns = clock_wall_ns();
        if (clock_read_ns(CLOCK_BOOTTIME) - before_ns < SHARP_NS)
            return wall_ns - before_ns;
    }
}

static void look(uv_timer_t *timer)
{
    struct clock_watch *watch = CONTAINER_OF(timer, struct clock_watch, timer);
    int64_t step_ns = read_boot_wall_ns() - watch->boot_wall_ns;
    int64_t now_ns = clock_read_ns(CLOCK_BOOTTIME);
    double seconds = (double)step_ns / NS_PER_SECOND;
    watch->boot_wall_ns += step_ns;
    chore_schedule(timer, look, PERIOD_MS);

    if (step_ns >= STEP_NS) {
        watch->stepped_ns = now_ns;
        fault_raise(FAULT_CLOCK_FORWARD,
                    "the clock stepped forward by %.1f s; launches keep their times, so that much "
                    "time looks idle",
                    seconds);
    } else if (step_ns <= -STEP_NS) {
        watch->stepped_ns = now_ns;
        fault_raise(FAULT_CLOCK_BACK,
                    "the clock stepped back by %.1f s; launches keep their times, so that much "
                    "time is recorded twice",
                    -seconds);
    } else if (now_ns - watch->stepped_ns >= FAULT_LASTS_NS) {
        fault_clear(FAULT_CLOCK_FORWARD, "the clock has not jumped ahead for an hour");
        fault_clear(FAULT_CLOCK_BACK, "the clock has not jumped back for an hour");
    }
}

void clock_watch_start(struct clock_watch *watch, uv_loop_t *loop)
{
    watch->boot_wall_ns = read_boot_wall_ns();
    uv_timer_init(loop, &watch->timer);
    chore_schedule(&watch->timer, look, PERIOD_MS);
}
