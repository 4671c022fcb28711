/* How CPU time and memory grow when there is ten times as much of one thing. */
#include <inttypes.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/arith.h"
#include "base/array.h"
#include "base/clock.h"
#include "bench/bench.h"
#include "bench/cost.h"
#include "bench/daemon.h"
#include "bench/memory_load.h"
#include "bench/producers.h"

enum {
    FACTOR = 10,
    SHAPE_PROCESSES = 5,
    MIB = 1024 * 1024,
};

/* Each stores a load of that size, and returns how many launches it had. */
static int64_t store_launches(int64_t count)
{
    static struct workload workload;
    workload_init(&workload, count);
    producers_run(&workload);
    return workload.launches_each * WORKLOAD_PRODUCERS;
}

static int64_t store_kernels(int64_t count)
{
    load_distinct(count, true, 1);
    return count;
}

static int64_t store_shapes(int64_t count)
{
    load_distinct(count, false, SHAPE_PROCESSES);
    return count;
}

/* A child of its own waits for them, since the daemon is a child of this process too. */
static int64_t store_processes(int64_t count)
{
    pid_t child = bench_fork();
    if (child == 0) {
        close(load_crowd((int)count));
        while (wait(NULL) > 0)
            continue;
        _exit(0);
    }
    bench_wait(child, "the crowd");
    return count * CROWD_LAUNCHES_EACH;
}

static const struct step {
    const char *label;
    const char *words[2]; /* for kstatctl */
} steps[] = {
    {"ingest", {NULL}},
    {"kernels", {"kernels"}},
    {"kernels --by shape", {"kernels", "--by=shape"}},
    {"processes", {"processes"}},
    {"export", {"export"}},
};

struct costs {
    struct cost daemon;
    struct cost ctl;
};

/* Each step has a new daemon, so that a peak is its own. */
static void measure(int64_t (*store)(int64_t), int64_t size, struct costs *costs)
{
    pid_t daemon = daemon_start();
    int64_t launches = store(size);
    daemon_settle();
    costs[0] = (struct costs){.daemon = cost_so_far(daemon)};
    bench_verify("the count in the summary", daemon_ask("summary", "launches"), launches);
    daemon_stop(daemon);

    for (size_t i = 1; i < ARRAY_LEN(steps); i++) {
        const char *const argv[] = {
            "kstatctl",     "--socket-dir",    DAEMON_SOCKET_DIR, "--timeout=10m",
            "--format=csv", steps[i].words[0], steps[i].words[1], NULL};
        daemon = daemon_start();
        costs[i].ctl = cost_of_running(argv, "/dev/null");
        costs[i].daemon = cost_so_far(daemon);
        daemon_stop(daemon);
    }
    unlink(DAEMON_DB);
}

static void print_pair(int64_t small, int64_t large, double unit, double *worst)
{
    if (small == 0)
        return;
    double growth = (double)large / (double)small;
    printf(" %7.0f %6.0f %5.1f", (double)small / unit, (double)large / unit, growth);
    *worst = growth > *worst ? growth : *worst;
}

static void compare(const char *what, int64_t (*store)(int64_t), int64_t small_size)
{
    struct costs small[ARRAY_LEN(steps)];
    struct costs large[ARRAY_LEN(steps)];
    measure(store, small_size, small);
    measure(store, small_size * FACTOR, large);

    double time = 0;
    double memory = 0;
    printf("  %" PRId64 " and %" PRId64 " %s\n  %-18s %20s %20s %20s %20s\n", small_size,
           small_size * FACTOR, what, "", "kstatd, CPU ms", "kstatd, MiB", "kstatctl, CPU ms",
           "kstatctl, MiB");
    for (size_t i = 0; i < ARRAY_LEN(steps); i++) {
        printf("  %-18s", steps[i].label);
        print_pair(small[i].daemon.cpu_ns, large[i].daemon.cpu_ns, NS_PER_MS, &time);
        print_pair(small[i].daemon.peak_bytes, large[i].daemon.peak_bytes, MIB, &memory);
        print_pair(small[i].ctl.cpu_ns, large[i].ctl.cpu_ns, NS_PER_MS, &time);
        print_pair(small[i].ctl.peak_bytes, large[i].ctl.peak_bytes, MIB, &memory);
        putchar('\n');
    }
    bench_report_at_most("steepest growth of CPU time", time, "times", FACTOR);
    bench_report_at_most("steepest growth of memory", memory, "times", FACTOR);
}

/* The larger loads of kernels and shapes stay within what a process and a user may define, since
 * folding would spare kstatd the work. */
void bench_growth(const struct bench_options *options)
{
    compare("launches", store_launches, max_i64(options->launches / 80, WORKLOAD_PRODUCERS));
    compare("kernels", store_kernels, options->distinct / 60);
    compare("shapes", store_shapes, options->distinct / 20);
    compare("processes", store_processes, max_i64(options->distinct / 20000, 1));
}
