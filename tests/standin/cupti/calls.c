/* CUPTI's calls, and the rules on who may make them when. */
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "tests/standin/cupti/state.h"

enum {
    INVALID_OPERATION = 7,
    KIND_KERNEL = 3
};

static const struct release *chosen;
static pid_t started_in;
static atomic_bool ended;
static atomic_bool subscribed;
static atomic_bool registered;
static atomic_bool profiled;
static THREAD_LOCAL bool is_profiler;
static cupti_clock *_Atomic own_clock;
static _Atomic uint64_t kinds;
static atomic_long dumps;
static atomic_bool questioned;

static void log_line(const char *format, uint32_t kind)
{
    const char *path = getenv("STANDIN_CUPTI_LOG");
    FILE *file = path ? fopen(path, "ae") : NULL;
    if (!file)
        return;
    fprintf(file, kind ? "%s %u\n" : "%s\n", format, kind);
    fclose(file);
}

__attribute__((constructor)) static void load(void)
{
    const char *name = getenv("STANDIN_CUPTI");
    for (size_t i = 0; i < ARRAY_LEN(releases); i++)
        if (strcmp(releases[i].name, name ? name : "13.0") == 0)
            chosen = &releases[i];
    if (!chosen)
        standin_violation("the test names the release %s, which is not known", name);
    log_line("loaded", 0);
}

const struct release *release(void)
{
    return chosen;
}

bool is_enabled(uint32_t kind)
{
    return kinds >> kind & 1;
}

static void end(void)
{
    ended = true;
    kinds = 0;
}

static void start(void)
{
    started_in = getpid();
    standin_observe(&observer);
    atexit(end);
}

static uint32_t enter(const char *call)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    if (in_callback)
        standin_violation("%s from a buffer callback", call);
    if (started_in != getpid())
        standin_violation("%s in a child that was forked after cuInit", call);
    if (ended)
        standin_violation("%s after CUPTI's own exit handler", call);
    errno = ENOTTY;

    const char *failing = getenv("STANDIN_CUPTI_FAIL");
    size_t len = strlen(call);
    if (!failing || strncmp(failing, call, len) != 0 || failing[len] != ':')
        return CUPTI_OK;
    long result = strtol(failing + len + 1, NULL, 10);
    if (result < 0)
        for (;;)
            pause();
    return (uint32_t)result;
}

/* For a call that changes what is traced, or for whom. */
static uint32_t enter_to_change(const char *call)
{
    if (profiled && !is_profiler)
        standin_violation("%s after a profiler has taken over", call);
    return enter(call);
}

uint32_t cuptiGetVersion(uint32_t *version)
{
    *version = release()->api_version;
    return CUPTI_OK;
}

uint32_t cuptiGetResultString(uint32_t result, const char **name)
{
    *name = result == CUPTI_NOT_INITIALIZED ? "CUPTI_ERROR_NOT_INITIALIZED" : "CUPTI_ERROR_UNKNOWN";
    return CUPTI_OK;
}

uint32_t cuptiGetTimestamp(uint64_t *ns)
{
    cupti_clock *clock = own_clock;
    *ns = clock ? clock() : (uint64_t)clock_wall_ns();
    return enter(__func__);
}

uint32_t cuptiSubscribe(struct CUpti_Subscriber_st **subscriber, cupti_callback *callback,
                        void *context)
{
    (void)callback;
    (void)context;
    uint32_t result = enter(__func__);
    if (result != CUPTI_OK)
        return result;
    *subscriber = (void *)&subscribed;
    return atomic_exchange(&subscribed, true) ? CUPTI_IN_USE : CUPTI_OK;
}

uint32_t cuptiUnsubscribe(struct CUpti_Subscriber_st *subscriber)
{
    if (subscriber != (void *)&subscribed || !atomic_exchange(&subscribed, false))
        standin_violation("cuptiUnsubscribe without a subscription");
    return enter(__func__);
}

uint32_t cuptiActivityRegisterCallbacks(cupti_buffer_requested *requested,
                                        cupti_buffer_completed *completed)
{
    uint32_t result = enter_to_change(__func__);
    if (result == CUPTI_OK && queue_register(requested, completed))
        profiled = is_profiler = true;
    registered = true;
    return result;
}

uint32_t cuptiActivityRegisterTimestampCallback(cupti_clock *clock)
{
    if (!registered)
        standin_violation("a timestamp callback, which zeroes times from 12.6.2 until 13.1");
    own_clock = clock;
    return enter_to_change(__func__);
}

static uint32_t set_kind(uint32_t result, uint32_t kind, bool on)
{
    if (kind == KIND_KERNEL)
        standin_violation("CUPTI_ACTIVITY_KIND_KERNEL, which serialises kernels");
    if (result != CUPTI_OK || is_enabled(kind) == on)
        return result;
    kinds ^= UINT64_C(1) << kind;
    log_line(on ? "enable" : "disable", kind);
    return CUPTI_OK;
}

uint32_t cuptiActivityEnable(uint32_t kind)
{
    return set_kind(enter_to_change(__func__), kind, true);
}

uint32_t cuptiActivityDisable(uint32_t kind)
{
    return set_kind(enter_to_change(__func__), kind, false);
}

uint32_t cuptiActivityEnableAndDump(uint32_t kind)
{
    bool is_device = kind == CUPTI_KIND_DEVICE;
    uint32_t result = set_kind(is_device ? enter(__func__) : enter_to_change(__func__), kind, true);
    const char *limit = getenv("STANDIN_CUPTI_DUMPS");
    if (result == CUPTI_OK && is_device && dumps++ < (limit ? strtol(limit, NULL, 10) : LONG_MAX))
        describe_devices();
    return result;
}

uint32_t cuptiActivityFlushAll(uint32_t flags)
{
    bool forced = flags & CUPTI_FLUSH_FORCED;
    uint32_t result = forced ? enter_to_change(__func__) : enter(__func__);
    if (result != CUPTI_OK || !registered)
        return result ? result : INVALID_OPERATION;
    const char *delay_ms = getenv("STANDIN_CUPTI_SLOW");
    if (forced && delay_ms)
        usleep((useconds_t)strtoul(delay_ms, NULL, 10) * 1000);
    queue_flush(forced);
    if (dumps > 1 && !atomic_exchange(&questioned, true))
        log_line("questioned", 0);
    return CUPTI_OK;
}

uint32_t cuptiActivityGetNumDroppedRecords(struct CUctx_st *context, uint32_t stream, size_t *count)
{
    (void)context;
    (void)stream;
    *count = atomic_exchange(&dropped, 0);
    return in_callback ? CUPTI_OK : enter(__func__);
}
