/* How fast launches are stored, and in how many bytes, beside a row per launch. */
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "bench/bench.h"
#include "bench/daemon.h"
#include "bench/producers.h"
#include "bench/rows.h"

enum {
    TARGET_TIMES_ROWS = 10,
    TARGET_TIMES_ROWS_ROLLED_UP = 5,
    TARGET_BYTES = 6,
};

struct result {
    int64_t acknowledged_ns;
    int64_t settled_ns;
    int64_t chunk_bytes;
    int64_t file_bytes;
};

static struct result measure_kstat(const struct workload *workload, int64_t launches,
                                   int64_t total_ns)
{
    struct result result;
    pid_t daemon = daemon_start();
    int64_t began_ns = clock_steady_ns();
    producers_run(workload);
    result.acknowledged_ns = clock_steady_ns() - began_ns;
    daemon_settle();
    result.settled_ns = clock_steady_ns() - began_ns;

    daemon_verify(launches, total_ns);
    result.chunk_bytes = daemon_ask("status", "chunk_bytes");
    daemon_stop(daemon);
    result.file_bytes = daemon_file_bytes();
    return result;
}

static double ratio(int64_t a, int64_t b)
{
    return (double)a / (double)b;
}

static void report_rate(const char *label, int64_t launches, int64_t elapsed_ns)
{
    bench_report(label, ratio(launches * NS_PER_US, elapsed_ns), "million launches a second");
}

void bench_ingest(const struct bench_options *options)
{
    static struct workload workload;
    int64_t launches = options->launches;
    workload_init(&workload, launches);
    int64_t total_ns = workload_total_ns(&workload);
    printf("  %" PRId64 " launches, %d shapes, %d producers, %ld cores\n", launches,
           WORKLOAD_SHAPES, WORKLOAD_PRODUCERS, sysconf(_SC_NPROCESSORS_ONLN));

    struct result kstat = measure_kstat(&workload, launches, total_ns);
    report_rate("kstat, to acknowledged", launches, kstat.acknowledged_ns);
    report_rate("kstat, until rolled up", launches, kstat.settled_ns);

    int64_t rows_ns = rows_insert(&workload);
    bench_verify("the count of rows", rows_ask("count(*)"), launches);
    bench_verify("the total time in rows", rows_ask("sum(duration_ns)"), total_ns);
    report_rate("rows, to committed", launches, rows_ns);
    bench_report_at_least("kstat to acknowledged, over rows", ratio(rows_ns, kstat.acknowledged_ns),
                          "times", TARGET_TIMES_ROWS);
    bench_report_at_least("kstat until rolled up, over rows", ratio(rows_ns, kstat.settled_ns),
                          "times", TARGET_TIMES_ROWS_ROLLED_UP);

    bench_report_at_most("kstat, whole database", ratio(kstat.file_bytes, launches),
                         "bytes a launch", TARGET_BYTES);
    bench_report("kstat, chunks alone", ratio(kstat.chunk_bytes, launches), "bytes a launch");
    bench_report("rows, whole database", ratio(bench_file_bytes(ROWS_DB), launches),
                 "bytes a launch");
}
