#include "daemon/signals.h"

#include <signal.h>
#include <unistd.h>

#include "base/array.h"

static void on_signal(uv_signal_t *handle, int number)
{
    struct signals *signals = handle->data;
    if (number == SIGHUP)
        signals->reload = true;
    else
        signals->stop = true;
}

int signals_watch(struct signals *signals, uv_loop_t *loop, struct error *error)
{
    static const int numbers[ARRAY_LEN(signals->handles)] = {SIGTERM, SIGINT, SIGHUP};
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < ARRAY_LEN(numbers); i++) {
        rc = uv_signal_init(loop, &signals->handles[i]);
        signals->handles[i].data = signals;
        if (rc == 0)
            rc = uv_signal_start(&signals->handles[i], on_signal, numbers[i]);
    }
    return rc < 0 ? error_set(error, rc, "cannot watch for signals: %s", uv_strerror(rc)) : 0;
}

static void on_parent_gone(uv_poll_t *parent, int status, int events)
{
    (void)status;
    (void)events;
    uv_poll_stop(parent);
    ((struct signals *)parent->data)->stop = true;
}

/* A scheduler signals every process of a job, to warn it or to end it. A private daemon must
 * outlast that, to take the job's last launches, so only its parent ends it. */
int signals_watch_parent(struct signals *signals, uv_loop_t *loop, struct error *error)
{
    static const int ignored[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    for (size_t i = 0; i < ARRAY_LEN(ignored); i++)
        (void)signal(ignored[i], SIG_IGN);

    signals->parent.data = signals;
    if (uv_poll_init(loop, &signals->parent, STDIN_FILENO) < 0 ||
        uv_poll_start(&signals->parent, UV_READABLE | UV_DISCONNECT, on_parent_gone) < 0)
        return error_set(error, -EINVAL, "--private needs a pipe as its standard input");
    return 0;
}
