/* The import of a Kineto trace beside Python's json.load, and the export of a Chrome trace. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/arith.h"
#include "base/clock.h"
#include "bench/bench.h"
#include "bench/cost.h"
#include "bench/daemon.h"
#include "bench/kineto_trace.h"
#include "bench/producers.h"
#include "ctl/import/decimal.h"

#define TRACE "trace.json"
#define MIB (1024.0 * 1024.0)

enum {
    /* The sizes follow --launches. */
    TRACE_BYTES_A_LAUNCH = 32,
    EXPORTED_SHARE = 16,

    IMPORT_TARGET_TIMES = 3,
    IMPORT_TARGET_MIB = 100,
    EXPORT_TARGET_MILLIONS = 1,
    EXPORT_TARGET_MIB = 50,
};

/* Only the call is timed, and the collector, which would find nothing, is off. */
static const char peer_script[] =
    "import gc, json, os, time\n"
    "gc.disable()\n"
    "began = time.monotonic_ns()\n"
    "events = json.load(open('" TRACE "', encoding='utf-8'))['traceEvents']\n"
    "print(json.dumps([time.monotonic_ns() - began, len(events)]), flush=True)\n"
    "os._exit(0)\n";

static double seconds(int64_t ns)
{
    return (double)ns / NS_PER_SECOND;
}

static void report_costs(struct cost ctl, struct cost daemon, double target_mib)
{
    bench_report("kstatctl's CPU time", seconds(ctl.cpu_ns), "s");
    bench_report("kstatd's CPU time", seconds(daemon.cpu_ns), "s");
    bench_report("kstatctl's peak memory", (double)ctl.peak_bytes / MIB, "MiB");
    bench_report("kstatd's peak memory", (double)daemon.peak_bytes / MIB, "MiB");
    bench_report_at_most("both together", (double)(ctl.peak_bytes + daemon.peak_bytes) / MIB, "MiB",
                         target_mib);
}

static void compare_with_python(int64_t events, int64_t kstat_ns)
{
    if (!bench_has_program("python3")) {
        puts("  no peer: install python3");
        return;
    }
    struct cost python =
        cost_of_running((const char *const[]){"python3", "-c", peer_script, NULL}, "peer.json");
    json_t *answer = json_load_file("peer.json", 0, NULL);
    json_int_t load_ns;
    json_int_t loaded;
    if (json_unpack(answer, "[II]", &load_ns, &loaded) < 0)
        bench_fail("python3 gave no answer");
    json_decref(answer);
    bench_verify("the count of events in Python", loaded, events);

    bench_report("json.load", seconds(load_ns), "s");
    bench_report("Python's CPU time", seconds(python.cpu_ns), "s");
    bench_report("Python's peak memory", (double)python.peak_bytes / MIB, "MiB");
    bench_report_at_least("kstat is faster by", (double)load_ns / (double)kstat_ns, "times",
                          IMPORT_TARGET_TIMES);
}

void bench_import(const struct bench_options *options)
{
    struct kineto_trace trace = kineto_trace_write(TRACE, options->launches * TRACE_BYTES_A_LAUNCH);
    printf("  %" PRId64 " bytes, %" PRId64 " events, %" PRId64 " kernels\n",
           bench_file_bytes(TRACE), trace.events, trace.launches);

    pid_t daemon = daemon_start();
    struct cost ctl = cost_of_running(
        (const char *const[]){"kstatctl", "--socket-dir", DAEMON_SOCKET_DIR, "import", TRACE, NULL},
        "import.txt");
    daemon_settle();
    struct cost stored = cost_so_far(daemon);
    daemon_verify(trace.launches, trace.total_ns);
    daemon_stop(daemon);

    bench_report("kstatctl import, until stored", seconds(ctl.wall_ns), "s");
    report_costs(ctl, stored, IMPORT_TARGET_MIB);
    compare_with_python(trace.events, ctl.wall_ns);
}

/* Each event has a line. */
static void verify_export(int64_t launches, int64_t total_ns)
{
    static const char kernel[] = "{\"ph\":\"X\",\"cat\":\"kernel\"";
    static const char key[] = "\"dur\":";
    FILE *file = fopen(TRACE, "r");
    char *line = NULL;
    size_t capacity = 0;
    int64_t count = 0;
    int64_t sum_ns = 0;

    while (file && getline(&line, &capacity, file) > 0) {
        const char *at = strncmp(line, kernel, strlen(kernel)) == 0 ? strstr(line, key) : NULL;
        int64_t duration_ns;
        if (at && decimal_parse_i64(at + strlen(key), strcspn(at + strlen(key), ","), 3,
                                    &duration_ns) == 0) {
            count++;
            sum_ns += duration_ns;
        }
    }
    free(line);
    if (file)
        fclose(file);
    bench_verify("the count of exported kernels", count, launches);
    bench_verify("their total time", sum_ns, total_ns);
}

static void report_export(const char *label, int64_t launches, struct cost cost)
{
    bench_report_at_least(label, (double)launches / seconds(cost.wall_ns) / 1e6,
                          "million launches a second", EXPORT_TARGET_MILLIONS);
}

/* What the file system alone takes for that much. */
static struct cost write_zeros(int64_t bytes)
{
    char count[32];
    snprintf(count, sizeof(count), "count=%" PRId64, bytes / (int64_t)MIB + 1);
    struct cost cost = cost_of_running(
        (const char *const[]){"dd", "if=/dev/zero", "bs=1M", count, "status=none", NULL}, "zeros");
    unlink("zeros");
    return cost;
}

void bench_export(const struct bench_options *options)
{
    static struct workload workload;
    int64_t each = max_i64(options->launches / EXPORTED_SHARE / WORKLOAD_PRODUCERS, 1);
    int64_t launches = each * WORKLOAD_PRODUCERS;
    workload_init(&workload, launches);
    pid_t daemon = daemon_start();
    producers_run(&workload);
    daemon_settle();
    daemon_stop(daemon);

    daemon = daemon_start(); /* so that its peak is the export's */
    const char *const argv[] = {"kstatctl", "--socket-dir",    DAEMON_SOCKET_DIR,
                                "export",   "--format=chrome", NULL};
    struct cost ctl = cost_of_running(argv, TRACE);
    struct cost served = cost_so_far(daemon);
    verify_export(launches, workload_total_ns(&workload));
    int64_t bytes = bench_file_bytes(TRACE);
    struct cost plain = write_zeros(bytes);
    unlink(TRACE); /* or writing it to the disk would slow what follows */
    struct cost discarded = cost_of_running(argv, "/dev/null");
    daemon_stop(daemon);

    printf("  %" PRId64 " launches, %" PRId64 " bytes\n", launches, bytes);
    report_export("into /dev/null", launches, discarded);
    report_export("into a file", launches, ctl);
    bench_report("dd of as many zeros", seconds(plain.wall_ns), "s");
    report_costs(ctl, served, EXPORT_TARGET_MIB);
}
