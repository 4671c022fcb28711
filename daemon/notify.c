#include "config.h"

#include "daemon/notify.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#ifdef HAVE_LIBSYSTEMD
#include <systemd/sd-daemon.h>
#endif

#include "base/arith.h"
#include "base/clock.h"
#include "base/text.h"
#include "daemon/faults.h"
#include "daemon/log.h"

#define PERIOD_NS NS_PER_SECOND
#define EXTENSION_NS (2 * NS_PER_MINUTE)

__attribute__((format(printf, 1, 2))) static void tell(const char *format, ...)
{
    char message[2 * sizeof(struct error)];
    va_list args;
    va_start(args, format);
    (void)vsnprintf(message, sizeof(message), format, args);
    va_end(args);
#ifdef HAVE_LIBSYSTEMD
    (void)sd_notify(0, message);
#endif
}

/* Returns whether anyone listens. */
static bool find_manager(struct notify *notify)
{
    if (!getenv("NOTIFY_SOCKET"))
        return false;
#ifdef HAVE_LIBSYSTEMD
    uint64_t us = 0;
    if (sd_watchdog_enabled(0, &us) > 0)
        notify->watchdog_ns = us < NS_PER_DAY / NS_PER_US ? (int64_t)us * NS_PER_US : NS_PER_DAY;
    return true;
#else
    (void)notify;
    log_line(LOG_LEVEL_WARNING, "this kstatd was built without libsystemd and cannot say that it "
                                "is ready: give its unit Type=exec and no WatchdogSec");
    return false;
#endif
}

/* A path in the text must not begin another assignment, and systemd drops what is not UTF-8. */
static void tell_status(struct notify *notify, const char *with, const char *text)
{
    struct buf shown = {0};
    text_put_printable(&shown, text, strlen(text));
    tell("%sSTATUS=%s", with, buf_text(&shown));
    buf_free(&shown);
    error_format(&notify->status, "%s", text);
}

/* Migrating or recovering a large database takes as long as it takes. On a disk that hangs, the
 * thread uses no processor time, and the start does time out. */
static void *extend_while_working(void *argument)
{
    struct notify *notify = argument;
    struct task *none;
    int64_t worked_ns = 0;
    do {
        int64_t now_ns = clock_read_ns(notify->starter_clock);
        if (now_ns > worked_ns)
            tell("EXTEND_TIMEOUT_USEC=%" PRId64, EXTENSION_NS / NS_PER_US);
        worked_ns = now_ns;
    } while (task_queue_take(&notify->extender.queue, PERIOD_NS / 2, &none));
    return NULL;
}

void notify_starting(struct notify *notify, uv_loop_t *loop, struct writer *const *writer)
{
    notify->wanted = find_manager(notify);
    if (!notify->wanted)
        return;
    notify->writer = writer;
    uv_timer_init(loop, &notify->timer);
    tell_status(notify, "", "Opening the database");
    if (pthread_getcpuclockid(pthread_self(), &notify->starter_clock) == 0)
        (void)task_thread_start(&notify->extender, "starting", extend_while_working, notify);
}

static struct error present_status(const struct notify *notify)
{
    struct fault fault;
    for (enum fault_kind kind = 0; kind < FAULT_KINDS; kind++)
        if (fault_get(kind, &fault))
            return fault.first;
    return notify->serving;
}

/* A writer whose transactions fail is not stuck, and a restart would not make room on its disk. */
static void feed_watchdog(struct notify *notify)
{
    bool stuck = *notify->writer && writer_is_stuck(*notify->writer, notify->watchdog_ns / 2);
    if (stuck != notify->starving)
        log_line(stuck ? LOG_LEVEL_ERROR : LOG_LEVEL_INFO, "%s",
                 stuck ? "the writer is stuck; unless it goes on, systemd's watchdog ends kstatd"
                       : "the writer goes on");
    notify->starving = stuck;
    if (!stuck)
        tell("WATCHDOG=1");
}

static void on_tick(uv_timer_t *timer)
{
    struct notify *notify = CONTAINER_OF(timer, struct notify, timer);
    if (notify->watchdog_ns)
        feed_watchdog(notify);
    struct error status = present_status(notify);
    if (strcmp(status.text, notify->status.text) != 0)
        tell_status(notify, "", status.text);
}

void notify_ready(struct notify *notify, const char *serving)
{
    if (!notify->wanted)
        return;
    task_thread_stop(&notify->extender);
    error_format(&notify->serving, "%s", serving);
    struct error status = present_status(notify);
    tell_status(notify, "READY=1\n", status.text);

    int64_t period_ns =
        notify->watchdog_ns ? min_i64(notify->watchdog_ns / 4, PERIOD_NS) : PERIOD_NS;
    uv_timer_start(&notify->timer, on_tick, 0, (uint64_t)max_i64(period_ns / NS_PER_MS, 1));
}

void notify_reloading(struct notify *notify)
{
    /* Type=notify-reload, from systemd 253 on, needs the time. */
    if (notify->wanted)
        tell("RELOADING=1\nMONOTONIC_USEC=%" PRId64, clock_steady_ns() / NS_PER_US);
}

void notify_stopping(struct notify *notify, const char *why)
{
    if (!notify->wanted)
        return;
    task_thread_stop(&notify->extender);
    uv_timer_stop(&notify->timer);
    tell_status(notify, why ? "" : "STOPPING=1\n", why ? why : "Stopping");
}
