/* Lists the node's GPUs once, in a child: kstatd itself never loads the driver. Nothing waits for
 * the child, so a driver that hangs or crashes costs only the list. */
#ifndef DAEMON_PROBE_PROBE_H
#define DAEMON_PROBE_PROBE_H

#include <stdatomic.h>
#include <uv.h>

#include "driver/survey.h"

#define PROBE_ARGUMENT "--probe-gpus"

enum probe_state {
    PROBE_OFF, /* a zeroed probe */
    PROBE_RUNNING,
    PROBE_DONE,
};

struct probe {
    _Atomic enum probe_state state;
    struct survey survey; /* never changes once the state is PROBE_DONE */
    uv_process_t child;
    uv_timer_t deadline;
    int socket;
};

/* The probe must stay in place until the loop's handles are closed. */
void probe_start(struct probe *probe, uv_loop_t *loop, int64_t timeout_ns);

/* Kills a child that is still running. */
void probe_stop(struct probe *probe);

/* Any thread. NULL until the probe is done. */
static inline const struct survey *probe_survey(const struct probe *probe)
{
    return probe->state == PROBE_DONE ? &probe->survey : NULL;
}

/* Any thread. Returns "off", "running", "found", "no_driver", "no_gpu" or "failed", and sets
 * `survey` to the result, or to NULL for the first two. */
const char *probe_outcome(const struct probe *probe, const struct survey **survey);

/* The child's main(). */
_Noreturn void probe_serve(void);

#endif
