/* kstatd's peak resident memory under each load, while it stores, rolls up and answers. */
#include <inttypes.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/array.h"
#include "bench/bench.h"
#include "bench/cost.h"
#include "bench/daemon.h"
#include "bench/memory_load.h"
#include "bench/producers.h"

enum {
    BUSY_TARGET_MIB = 64,
    TARGET_MIB = 256,
    MANY_PROCESSES = 100,
    DISTINCT_FOR_A_CONNECTION = 1000,
};

static void ask_and_discard(const char *command, const char *option, const char *value)
{
    pid_t child = bench_fork();
    if (child == 0 && freopen("/dev/null", "w", stdout))
        execlp("kstatctl", "kstatctl", "--socket-dir", DAEMON_SOCKET_DIR, "--timeout", "10m",
               "--format", "csv", command, option, value, NULL);
    if (child == 0)
        bench_fail("cannot run kstatctl");
    bench_wait(child, command);
}

static void clear_away(pid_t daemon)
{
    daemon_stop(daemon);
    unlink(DAEMON_DB);
}

/* Asks, and checks the totals. */
static void measure(pid_t daemon, const char *label, int64_t launches, int64_t total_ns,
                    double target_mib)
{
    ask_and_discard("kernels", NULL, NULL);
    daemon_settle();
    ask_and_discard("kernels", "--by", "shape");
    ask_and_discard("processes", NULL, NULL);
    ask_and_discard("export", "--limit", "2000000");
    if (daemon_ask("summary", "launches") != launches ||
        daemon_ask("summary", "total_ns") != total_ns)
        bench_fail("%s: the totals are not those of the %" PRId64 " launches", label, launches);

    bench_report_at_most(label, (double)cost_so_far(daemon).peak_bytes / (1024 * 1024), "MiB",
                         target_mib);
}

static void measure_busy(int64_t launches)
{
    static struct workload workload;
    workload_init(&workload, launches);
    pid_t daemon = daemon_start();
    producers_run(&workload);
    measure(daemon, "8 busy producers", launches, workload_total_ns(&workload), BUSY_TARGET_MIB);
    clear_away(daemon);
}

static void measure_crowd(int processes)
{
    char label[64];
    int64_t launches = (int64_t)processes * CROWD_LAUNCHES_EACH;
    snprintf(label, sizeof(label), "%d connected processes", processes);

    pid_t daemon = daemon_start();
    int stay = load_crowd(processes);
    if (daemon_ask("status", "clients") != processes)
        bench_fail("not all processes are connected");
    measure(daemon, label, launches, launches * LOAD_DURATION_NS, TARGET_MIB);
    close(stay);
    clear_away(daemon);

    /* One that is still ending would be taken in by the next daemon. */
    while (wait(NULL) > 0)
        continue;
}

static void measure_distinct(int64_t count, bool names, int processes)
{
    char label[64];
    snprintf(label, sizeof(label), "%" PRId64 " %s from %d", count, names ? "names" : "shapes",
             processes);
    pid_t daemon = daemon_start();
    load_distinct(count, names, processes);
    measure(daemon, label, count, count * LOAD_DURATION_NS, TARGET_MIB);
    clear_away(daemon);
}

void bench_memory(const struct bench_options *options)
{
    static const int processes[] = {1, MANY_PROCESSES};
    measure_busy(options->launches);
    measure_crowd((int)(options->distinct / DISTINCT_FOR_A_CONNECTION));
    for (size_t i = 0; i < ARRAY_LEN(processes); i++) {
        measure_distinct(options->distinct, true, processes[i]);
        measure_distinct(options->distinct, false, processes[i]);
    }
}
