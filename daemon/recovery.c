#include "daemon/recovery.h"

#include <errno.h>
#include <stdlib.h>

#include "base/clock.h"
#include "daemon/chore.h"
#include "daemon/faults.h"
#include "daemon/log.h"
#include "daemon/store/aside.h"
#include "daemon/task.h"

enum {
    PERIOD_MS = 1000,

    /* An attempt that leads nowhere is followed by a rest of so many times its length, since a
     * check can read the whole file. */
    REST_FACTOR = 20,
};

struct recovery {
    struct store *store;
    uv_timer_t timer;
    uv_work_t work;
    atomic_bool interrupted;
    bool working;
    bool due;
    bool doubt_logged;
    int64_t began_ns;
    int64_t rest_until_ns;

    int result; /* the worker's */
    struct error error;
};

static void end_attempt(struct recovery *recovery, bool due)
{
    int64_t now_ns = clock_steady_ns();
    recovery->rest_until_ns = now_ns + (now_ns - recovery->began_ns) * REST_FACTOR;
    recovery->working = false;
    recovery->due = due;
}

static void examine(uv_work_t *work)
{
    struct recovery *recovery = CONTAINER_OF(work, struct recovery, work);
    recovery->result = store_examine(recovery->store, &recovery->interrupted, &recovery->error);
}

static void after_examining(uv_work_t *work, int status)
{
    struct recovery *recovery = CONTAINER_OF(work, struct recovery, work);
    (void)status;
    end_attempt(recovery, recovery->result == -EUCLEAN);
    if (recovery->due || recovery->interrupted || recovery->doubt_logged)
        return;

    recovery->doubt_logged = true;
    log_line(LOG_LEVEL_WARNING, "%s seemed damaged, but stays in use: %s; check the disk",
             store_path(recovery->store),
             recovery->result == 0 ? "a second look found it whole" : recovery->error.text);
}

static void retry(uv_work_t *work)
{
    struct recovery *recovery = CONTAINER_OF(work, struct recovery, work);
    recovery->result = store_retry(recovery->store);
}

static void after_retrying(uv_work_t *work, int status)
{
    struct recovery *recovery = CONTAINER_OF(work, struct recovery, work);
    (void)status;
    end_attempt(recovery, recovery->result == 0);
}

static void attempt(struct recovery *recovery, uv_work_cb work, uv_after_work_cb after)
{
    recovery->began_ns = clock_steady_ns();
    recovery->working = uv_queue_work(recovery->timer.loop, &recovery->work, work, after) == 0;
}

static void on_tick(uv_timer_t *timer)
{
    struct recovery *recovery = CONTAINER_OF(timer, struct recovery, timer);
    struct aside aside;

    chore_schedule(timer, on_tick, PERIOD_MS);
    if (fault_get(FAULT_DAMAGED_DATABASE, NULL) && !aside_find(store_path(recovery->store), &aside))
        fault_clear(FAULT_DAMAGED_DATABASE, "the damaged database has been taken away");

    if (recovery->working || recovery->due || clock_steady_ns() < recovery->rest_until_ns)
        return;
    if (store_is_suspect(recovery->store))
        attempt(recovery, examine, after_examining);
    else if (!store_writing(recovery->store))
        attempt(recovery, retry, after_retrying);
}

int recovery_start(uv_loop_t *loop, struct store *store, struct recovery **out)
{
    struct recovery *recovery = calloc(1, sizeof(*recovery));
    if (!recovery)
        return -ENOMEM;
    recovery->store = store;
    uv_timer_init(loop, &recovery->timer);
    chore_schedule(&recovery->timer, on_tick, PERIOD_MS);
    *out = recovery;
    return 0;
}

bool recovery_is_due(const struct recovery *recovery)
{
    return recovery->due;
}

bool recovery_blames_damage(struct recovery *recovery)
{
    if (recovery->working || !store_is_suspect(recovery->store))
        return false;
    examine(&recovery->work);
    return recovery->result == -EUCLEAN;
}

static void free_recovery(uv_handle_t *timer)
{
    free(CONTAINER_OF(timer, struct recovery, timer));
}

void recovery_stop(struct recovery *recovery)
{
    recovery->interrupted = true;
    uv_timer_stop(&recovery->timer);
    while (recovery->working)
        uv_run(recovery->timer.loop, UV_RUN_ONCE);
    uv_close((uv_handle_t *)&recovery->timer, free_recovery);
}
