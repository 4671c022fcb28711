/* The demangler's child. It ends when its socket closes, so it never outlives its parent by more
 * than the time that one name may take. */
#include "demangler/demangler.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include "demangler/pipe.h"

/* Far above what real names take. */
enum {
    CPU_MAX_US = 100 * 1000,
    STACK_MAX = 2 * 1024 * 1024,
    GROWTH_MAX = 64 * 1024 * 1024,
};

enum {
    CXA_NO_MEMORY = -1,
};

typedef char *demangle_fn(const char *name, char *buffer, size_t *size, int *status);
extern demangle_fn __cxa_demangle;

/* GNU's demangler spells names as profilers do, but refuses those above 1,024 bytes, which CUTLASS
 * kernels often are. LLVM's takes them, where it is installed. */
static demangle_fn *load_llvm_demangler(void)
{
    demangle_fn *demangle = NULL;
    void *library = dlopen("libc++abi.so.1", RTLD_NOW | RTLD_LOCAL);
    void *symbol = library ? dlsym(library, "__cxa_demangle") : NULL;
    memcpy(&demangle, &symbol, sizeof(demangle));
    return demangle;
}

/* Not every library that the parent uses marks its descriptors close-on-exec in time. */
static void close_inherited(void)
{
#ifdef SYS_close_range
    if (syscall(SYS_close_range, STDERR_FILENO + 1, ~0U, 0) == 0)
        return;
#endif
    for (long fd = sysconf(_SC_OPEN_MAX) - 1; fd > STDERR_FILENO; fd--)
        close((int)fd);
}

static int lower_limit(unsigned resource, rlim_t most)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) < 0)
        return -errno;
    if (most < limit.rlim_cur)
        limit.rlim_cur = most;
    limit.rlim_max = limit.rlim_cur;
    return setrlimit(resource, &limit) < 0 ? -errno : 0;
}

/* The limit is on growth, since a sanitizer starts out with terabytes of address space. */
static int limit_memory(void)
{
    char sizes[64];
    FILE *file = fopen("/proc/self/statm", "re");
    if (!file)
        return -errno;
    bool has_sizes = fgets(sizes, sizeof(sizes), file) != NULL;
    fclose(file);
    if (!has_sizes)
        return -EIO;
    rlim_t pages = strtoull(sizes, NULL, 10);
    return lower_limit(RLIMIT_AS, pages * (rlim_t)sysconf(_SC_PAGESIZE) + GROWTH_MAX);
}

static int confine(void)
{
    /* A sanitizer's handler would report the stack limit as a bug. */
    signal(SIGSEGV, SIG_DFL);
    prctl(PR_SET_NAME, "kstat-demangler", 0, 0, 0);

    /* RLIMIT_CORE does not hold where cores are piped to a program. */
    if (prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) < 0)
        return -errno;
    int status = lower_limit(RLIMIT_STACK, STACK_MAX);
    return status < 0 ? status : limit_memory();
}

/* SIGVTALRM ends the process. It counts only our own instructions, so load cannot set it off. */
static void set_cpu_alarm(suseconds_t microseconds)
{
    struct itimerval timer = {.it_value.tv_usec = microseconds};
    setitimer(ITIMER_VIRTUAL, &timer, NULL);
}

static int answer(const char *name, demangle_fn *fallback)
{
    int status = 0;
    set_cpu_alarm(CPU_MAX_US);
    char *text = __cxa_demangle(name, NULL, NULL, &status);
    if (!text && status != CXA_NO_MEMORY && fallback)
        text = fallback(name, NULL, NULL, &status);
    set_cpu_alarm(0);

    size_t len = text ? strlen(text) : 0;
    int sent;
    if (len > DEMANGLED_MAX || status == CXA_NO_MEMORY)
        sent = demangler_pipe_send(STDIN_FILENO, -E2BIG, NULL, 0);
    else
        sent = demangler_pipe_send(STDIN_FILENO, len ? 0 : -EINVAL, text, len);
    free(text);
    return sent;
}

int demangler_serve(void)
{
    close_inherited();
    demangle_fn *fallback = load_llvm_demangler();
    int32_t status = confine();
    if (demangler_pipe_send(STDIN_FILENO, status, NULL, 0) < 0 || status < 0)
        return EXIT_FAILURE;

    struct buf name = {0};
    while (demangler_pipe_receive(STDIN_FILENO, &status, &name) == 0)
        if (answer(buf_text(&name), fallback) < 0)
            break;
    buf_free(&name);
    return EXIT_SUCCESS;
}
