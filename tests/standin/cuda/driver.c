/* The driver as a whole: its start and end, finding its calls, and what every call goes through. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "tests/standin/cuda/state.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic pid_t initialized_in;
static atomic_bool deinitialized;
static unsigned init_result;

static struct call {
    const char *name;
    void *address;
    int version;
    unsigned failure;
    atomic_long count;
} calls[] = {
#define X(call, since, ...) {.name = #call, .address = (void *)(call), .version = (since)},
    CUDA_CALLS(X)
#undef X
};

void standin_violation(const char *format, ...)
{
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof(text), format, arguments);
    va_end(arguments);
    fprintf(stderr, "stand-in: BROKEN RULE: %s\n", text);
    const char *path = getenv("STANDIN_VIOLATIONS");
    FILE *file = path ? fopen(path, "ae") : NULL;
    if (file) {
        fprintf(file, "%s\n", text);
        fclose(file);
    }
    abort();
}

void *standin_new(size_t size)
{
    static void **newest; /* a chain, by which the leak check reaches them all */
    void **block = calloc(1, 2 * sizeof(void *) + size);
    if (!block)
        abort();
    *block = newest;
    newest = block;
    return block + 2;
}

int64_t standin_setting(const char *name, int64_t otherwise)
{
    const char *text = getenv(name);
    return text && *text ? strtoll(text, NULL, 10) : otherwise;
}

static struct call *find_call(const char *name)
{
    for (size_t i = 0; i < ARRAY_LEN(calls); i++)
        if (strcmp(calls[i].name, name) == 0)
            return &calls[i];
    return NULL;
}

long standin_calls(const char *name)
{
    struct call *call = find_call(name);
    if (!call)
        standin_violation("the test names %s, which is not counted", name);
    return call->count;
}

void standin_fail(const char *name, unsigned result)
{
    struct call *call = find_call(name);
    if (!call)
        standin_violation("the test names %s, which cannot be made to fail", name);
    pthread_mutex_lock(&lock);
    call->failure = result;
    pthread_mutex_unlock(&lock);
}

unsigned call_enter(const char *name)
{
    struct call *call = find_call(name);
    if (call)
        call->count++;
    errno = ENOTTY; /* a driver makes system calls */
    pid_t owner = initialized_in;
    if (owner && owner != getpid() && strncmp(name, "cuEvent", strlen("cuEvent")) == 0)
        standin_violation("%s in a child that was forked after cuInit", name);
    if (owner != getpid())
        return CUDA_NOT_INITIALIZED;
    if (deinitialized)
        return CUDA_DEINITIALIZED;

    pthread_mutex_lock(&lock);
    unsigned result = call ? call->failure : CUDA_OK;
    if (result != CUDA_OK)
        pthread_mutex_unlock(&lock);
    return result;
}

void call_leave(const unsigned *entered)
{
    if (*entered == CUDA_OK)
        pthread_mutex_unlock(&lock);
}

static void deinitialize(void)
{
    deinitialized = true;
}

static void inject(void)
{
    const char *path = getenv("CUDA_INJECTION64_PATH");
    void *library = path && *path ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : NULL;
    int (*initialize)(void) = library ? (int (*)(void))dlsym(library, "InitializeInjection") : NULL;
    if (initialize)
        (void)initialize();
}

static _Thread_local bool initializing;

static void initialize(void)
{
    const char *how = getenv("STANDIN_INIT");
    while (how && strcmp(how, "hang") == 0)
        pause();
    if (how && strcmp(how, "crash") == 0) {
        signal(SIGSEGV, SIG_DFL); /* past a sanitizer's handler */
        raise(SIGSEGV);
    }
    init_result =
        (unsigned)standin_setting("STANDIN_INIT", standin_device_count() ? 0 : CUDA_NO_DEVICE);
    if (init_result != CUDA_OK)
        return;

    char name[64];
    const char *failing = getenv("STANDIN_FAIL");
    if (failing && sscanf(failing, "%63[^:]", name) == 1 && strchr(failing, ':'))
        standin_fail(name, (unsigned)strtoul(strchr(failing, ':') + 1, NULL, 10));
    atexit(deinitialize);

    /* The driver is not usable yet while the injection starts. */
    initializing = true;
    inject();
    initializing = false;
    initialized_in = getpid();
}

unsigned cuInit(unsigned flags)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (initializing)
        standin_violation("cuInit from InitializeInjection, which runs inside cuInit");
    if (flags)
        return CUDA_INVALID_VALUE;
    pthread_once(&once, initialize);
    return init_result || initialized_in == getpid() ? init_result : CUDA_NOT_INITIALIZED;
}

unsigned cuDriverGetVersion(int *version)
{
    *version = (int)standin_setting("STANDIN_VERSION", 13000);
    return CUDA_OK;
}

unsigned cuGetProcAddress(const char *name, void **address, int version, uint64_t flags)
{
    int driver_version;
    (void)cuDriverGetVersion(&driver_version);
    const struct call *call = find_call(name);
    *address = NULL;
    if (version > driver_version)
        return CUDA_INVALID_VALUE;
    if (!call)
        return CUDA_OK;

#define X(symbol, since)                                                                           \
    if (flags == CUDA_FIND_PER_THREAD && strcmp(name, #symbol) == 0 && version == (since))         \
        *address = (void *)symbol##_ptsz;
    CUDA_PER_THREAD_CALLS(X)
#undef X
    if (*address)
        return CUDA_OK;
    if (version != call->version)
        standin_violation("%s asked for at version %d, not that of its signature", name, version);
    *address = call->address;
    return CUDA_OK;
}

unsigned cuGetErrorName(unsigned result, const char **name)
{
    static const struct {
        const char *name;
        unsigned value;
    } constants[] = {
#define X(ours, theirs, value) {#theirs, value},
        CUDA_CONSTANTS(X)
#undef X
    };
    for (size_t i = 0; i < ARRAY_LEN(constants); i++) {
        *name = constants[i].name;
        if (constants[i].value == result && strncmp(*name, "CUDA_", strlen("CUDA_")) == 0)
            return CUDA_OK;
    }
    *name = NULL;
    return CUDA_INVALID_VALUE;
}

unsigned cuGetErrorString(unsigned result, const char **text)
{
    unsigned known = cuGetErrorName(result, text);
    if (known == CUDA_OK)
        *text = result == CUDA_OK ? "no error" : "an error of the stand-in";
    return known;
}
