#include "bench/lttng.h"

#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/clock.h"
#include "bench/bench.h"
#include "bench/daemon.h"
#include "config.h"

/* It lies beside libkstat.so, and is found as that is. */
#define PROBES "lttng-probes.so"

#define RUN(...) daemon_run((const char *const[]){__VA_ARGS__, NULL})
#define LTTNG(...) RUN("lttng", "--no-sessiond", __VA_ARGS__)

static pid_t session_daemon;
static void *probes;

static bool is_installed(void)
{
#ifdef HAVE_LTTNG_UST
    return bench_has_program("lttng") && bench_has_program("babeltrace2");
#else
    return false;
#endif
}

static bool map_to_itself(const char *path, unsigned id)
{
    FILE *file = fopen(path, "w");
    return file && (fprintf(file, "%u %u 1\n", id, id) > 0) + (fclose(file) == 0) == 2;
}

static bool enter_user_namespace(void)
{
    uid_t uid = geteuid();
    gid_t gid = getegid();
    if (unshare(CLONE_NEWUSER) < 0)
        return false;
    FILE *groups = fopen("/proc/self/setgroups", "w");
    return groups && (fputs("deny", groups) >= 0) + (fclose(groups) == 0) == 2 &&
           map_to_itself("/proc/self/uid_map", uid) && map_to_itself("/proc/self/gid_map", gid);
}

/* LTTNG_HOME is not enough: root's daemon ignores it, and every traced program also registers with
 * the system's. They meet in these two folders, and agents on a TCP port. */
static bool isolate(void)
{
    return (geteuid() == 0 || enter_user_namespace()) && unshare(CLONE_NEWNS | CLONE_NEWNET) == 0 &&
           mount("none", "/", "none", MS_REC | MS_PRIVATE, NULL) == 0 &&
           mount("none", "/run", "tmpfs", 0, "mode=0700") == 0 &&
           mount("none", "/dev/shm", "tmpfs", 0, "mode=0700") == 0 &&
           setenv("LTTNG_HOME", "/run", 1) == 0;
}

static void start_session_daemon(void)
{
    sigset_t ready;
    sigemptyset(&ready);
    sigaddset(&ready, SIGUSR1);
    sigprocmask(SIG_BLOCK, &ready, NULL);
    session_daemon = bench_fork();
    if (session_daemon == 0) {
        sigprocmask(SIG_UNBLOCK, &ready, NULL);
        prctl(PR_SET_PDEATHSIG, SIGTERM); /* a SIGKILL would leave its own children running */
        /* With a folder to load from, it leaves the system's saved sessions alone. */
        execlp("lttng-sessiond", "lttng-sessiond", "--no-kernel", "--quiet", "--sig-parent",
               "--load=/dev/shm", NULL);
        bench_fail("cannot run lttng-sessiond: %s", strerror(errno));
    }
    if (sigtimedwait(&ready, NULL, &(struct timespec){.tv_sec = 60}) < 0)
        bench_fail("lttng-sessiond did not start");
    sigprocmask(SIG_UNBLOCK, &ready, NULL);
}

bool lttng_start(void)
{
    if (!is_installed()) {
        puts("  no peer: install liblttng-ust-dev, lttng-tools and babeltrace2, and configure "
             "again");
        return false;
    }
    if (!isolate()) {
        printf("  no peer: LTTng needs namespaces of its own: %s\n", strerror(errno));
        return false;
    }
    start_session_daemon();
    setenv("LTTNG_UST_ALLOW_BLOCKING", "1", 1);
    setenv("LTTNG_UST_REGISTER_TIMEOUT", "60000", 1);
    probes = dlopen(PROBES, RTLD_NOW);
    if (!probes)
        bench_fail("%s", dlerror());
    return true;
}

void lttng_stop(void)
{
    kill(session_daemon, SIGTERM);
    bench_wait(session_daemon, "lttng-sessiond");
}

/* The counter prints a line such as "12 Event messages" for each kind. */
static void verify_trace(int64_t launches)
{
    /* NOLINTNEXTLINE(cert-env33-c): a fixed command */
    FILE *counts = popen("babeltrace2 trace --component=sink.utils.counter --params=step=+0", "r");
    int64_t events = 0;
    int64_t losses = 0;
    for (char line[128], *kind; counts && fgets(line, sizeof(line), counts);) {
        int64_t count = strtoll(line, &kind, 10);
        events += strstr(kind, " Event message") ? count : 0;
        losses += strstr(kind, " Discarded ") ? count : 0;
    }
    if (!counts || pclose(counts) != 0)
        bench_fail("babeltrace2 cannot read LTTng's trace");
    if (events != launches || losses != 0)
        bench_fail("LTTng's trace has %" PRId64 " of %" PRId64 " events, and %" PRId64 " gaps",
                   events, launches, losses);
}

void lttng_measure(struct calls *calls, const char *tracer)
{
    const struct tracer *found = dlsym(probes, tracer);
    if (!found)
        bench_fail("%s", dlerror());

    /* A caller that finds the buffer full sleeps, which is not timed. LTTng still discards if the
     * buffer wraps around to a thread that was preempted in a tracepoint, so it is a large one. */
    LTTNG("create", "peer", "--output=trace");
    LTTNG("enable-channel", "--userspace", "--buffers-uid", "--subbuf-size=4M", "--num-subbuf=16",
          "--blocking-timeout=inf", "launches");
    LTTNG("enable-event", "--userspace", "--channel=launches", "peer:*");
    LTTNG("start");
    calls_run(calls, found);
    LTTNG("destroy");
    verify_trace(calls->launches);
    RUN("rm", "-r", "trace");
}
