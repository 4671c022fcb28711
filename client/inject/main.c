/* libkstat-inject.so. The CUDA driver loads it from CUDA_INJECTION64_PATH and calls it inside
 * cuInit(). Whatever goes wrong, the program runs on and hears nothing: the reason goes to kstatd.
 */
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/array.h"
#include "client/inject/imports.h"
#include "client/inject/tenure.h"
#include "client/inject/tracer.h"
#include "client/setup.h"
#include "proto/environment.h"

int InitializeInjection(void);

/* It runs before the destructors, and so before libkstat's goodbye. */
static void end_at_exit(void)
{
    tracer_end(ENDING_EXIT);
}

static void make_way(void)
{
    int saved_errno = errno;
    tracer_end(ENDING_PROFILER);
    errno = saved_errno;
}

static uint32_t profiler_registers_clock(cupti_clock *clock)
{
    make_way();
    return session.cupti.register_clock(clock);
}

static uint32_t profiler_registers_callbacks(cupti_buffer_requested *requested,
                                             cupti_buffer_completed *completed)
{
    make_way();
    return session.cupti.register_callbacks(requested, completed);
}

/* CUPTI does not tell its user that another is coming, so these two calls have to. */
static void watch_for_profilers(void)
{
    const struct redirection first_calls[] = {
        {"cuptiActivityRegisterTimestampCallback", (void (*)(void))session.cupti.register_clock,
         (void (*)(void))profiler_registers_clock},
        {"cuptiActivityRegisterCallbacks", (void (*)(void))session.cupti.register_callbacks,
         (void (*)(void))profiler_registers_callbacks},
    };
    imports_redirect("libcupti", first_calls, ARRAY_LEN(first_calls));
}

static void ignore_callback(void *context, uint32_t domain, uint32_t id, const void *data)
{
    (void)context;
    (void)domain;
    (void)id;
    (void)data;
}

/* The one subscription is given back at once: torch.profiler needs it, and without it quietly
 * shows no GPU. */
static int take_cupti(struct error *error)
{
    const struct cupti *cupti = &session.cupti;
    struct CUpti_Subscriber_st *subscriber = NULL;
    uint32_t result = cupti->subscribe(&subscriber, ignore_callback, NULL);
    if (result == CUPTI_IN_USE)
        return error_set(
            error, -EBUSY,
            "another tool holds CUPTI: nsys, ncu, cuda-gdb or a profiler in the program");
    if (result == CUPTI_OK) {
        (void)cupti->unsubscribe(subscriber);
        if (tenure_clock_is_changed())
            return error_set(
                error, -EBUSY,
                "CUPTI is not on the wall clock: a profiler changed it, or this is WSL");
        result = cupti->register_callbacks(session_lend, session_receive);
    }
    if (result != CUPTI_OK)
        return error_set(error, -ENOTSUP,
                         "CUPTI does not start (%s): check that the driver is new enough for %s",
                         cupti_result_name(cupti, result), cupti->path);
    return 0;
}

static bool is_switched_off(const struct setup *setup, struct error *error)
{
    const char *socket_path = setup->address.sun_path;
    char path[sizeof(setup->address.sun_path)];
    int folder_len = (int)(strlen(socket_path) - strlen(INGEST_SOCKET_NAME));
    snprintf(path, sizeof(path), "%.*s" OFF_FILE_NAME, folder_len, socket_path);
    error_format(error, "capture is switched off by the file %s", path);
    return access(path, F_OK) == 0;
}

static int prepare(struct error *error)
{
    int rc = cupti_load(&session.cupti, error);
    if (rc < 0)
        return rc;

    session.records.cupti = &session.cupti;
    session.records.client = session.client;
    inject_settings_parse(&session.settings, environment_value("KSTAT_GRAPHS"),
                          environment_value("KSTAT_DUTY"));
    if (buffers_open(&session.buffers) < 0)
        return error_set(error, -ENOMEM, "there is no memory for CUPTI's buffers");
    return take_cupti(error);
}

static void start(void)
{
    struct kstat_options options = KSTAT_OPTIONS_INIT;
    options.source = "cupti";
    struct setup setup;
    if (setup_read(&setup, &options) < 0 || setup.off)
        return;

    /* Switched off with nobody to tell, the program should not even pay for a client. */
    struct error error;
    bool off = is_switched_off(&setup, &error);
    if ((off && access(setup.address.sun_path, F_OK) != 0) ||
        kstat_open(&session.client, &options) < 0)
        return;
    session.pid = getpid();
    session.began_ns = clock_wall_ns();
    session.owned_ns = session.began_ns;

    if (off || prepare(&error) < 0) {
        session_give_up("%s", error.text);
        return;
    }
    tracer_start();

    /* After CUPTI has started, so as to run before the handlers that it registered. */
    if (session.running) {
        (void)atexit(end_at_exit);
        watch_for_profilers();
    }
}

/* Not pthread_once(), which would hang if CUPTI's start led back here. */
int InitializeInjection(void)
{
    static atomic_flag called = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set(&called))
        return 1;
    int saved_errno = errno;
    int cancel_state;
    (void)pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    start();
    (void)pthread_setcancelstate(cancel_state, NULL);
    errno = saved_errno;
    return 1;
}
