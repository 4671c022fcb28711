/* The top kernels of all time and of one second, from kstatctl and from sqlite3 on a row per
 * launch. Each is timed from the start of the program to its exit. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/arith.h"
#include "base/array.h"
#include "base/clock.h"
#include "bench/bench.h"
#include "bench/cost.h"
#include "bench/daemon.h"
#include "bench/producers.h"
#include "bench/rows.h"

#define TOP "20"

enum {
    TARGET_ALL = 100,
    TARGET_SECOND = 20,
    RUNS = 21,
    TIME_SIZE = 32,
};

/* It groups by the integer first, and joins only the sums to the names. */
#define PEER_SQL                                                                                   \
    "SELECT raw_name, sum(launches) AS launches, sum(total_ns) AS total_ns,"                       \
    " min(min_ns) AS min_ns, max(max_ns) AS max_ns FROM"                                           \
    " (SELECT shape, count(*) AS launches, sum(duration_ns) AS total_ns,"                          \
    "  min(duration_ns) AS min_ns, max(duration_ns) AS max_ns FROM launch %s GROUP BY shape)"      \
    " JOIN name USING (shape) GROUP BY raw_name ORDER BY total_ns DESC LIMIT " TOP

static const char peer_settings[] = ".output /dev/null\n"
                                    "PRAGMA mmap_size = 8000000000;\n"
                                    "PRAGMA cache_size = -262144;\n"
                                    "PRAGMA threads = 2;\n"
                                    ".output\n";

/* Both ends are 0 for all time. */
struct span {
    int64_t since_ns;
    int64_t until_ns;
};

static void spell_time(char text[TIME_SIZE], int64_t time_ns)
{
    snprintf(text, TIME_SIZE, "@%" PRId64 ".%09" PRId64, time_ns / NS_PER_SECOND,
             time_ns % NS_PER_SECOND);
}

static int64_t ask_kstat(struct span span)
{
    char since[TIME_SIZE];
    char until[TIME_SIZE];
    spell_time(since, span.since_ns);
    spell_time(until, span.until_ns);
    const char *const argv[] = {"kstatctl",
                                "--socket-dir",
                                DAEMON_SOCKET_DIR,
                                "kernels",
                                "--format=json",
                                "--limit",
                                TOP,
                                span.until_ns ? "--since" : NULL,
                                since,
                                "--until",
                                until,
                                NULL};
    return cost_of_running(argv, "kstat.json").wall_ns;
}

static int64_t ask_peer(struct span span)
{
    char where[128] = "";
    if (span.until_ns)
        snprintf(where, sizeof(where), "WHERE start_ns >= %" PRId64 " AND start_ns < %" PRId64,
                 span.since_ns, span.until_ns);
    FILE *script = fopen("peer.sql", "w");
    if (!script || fprintf(script, "%s" PEER_SQL ";\n", peer_settings, where) < 0 ||
        fclose(script) != 0)
        bench_fail("cannot write peer.sql");

    const char *const argv[] = {"sqlite3", "-init", "/dev/null",      "-batch", "-bail",
                                "-json",   ROWS_DB, ".read peer.sql", NULL};
    return cost_of_running(argv, "peer.json").wall_ns;
}

/* Every value that the peer printed must be in kstat's row of the same place. */
static void compare_answers(void)
{
    json_t *ours = json_load_file("kstat.json", 0, NULL);
    json_t *theirs = json_load_file("peer.json", 0, NULL);
    json_t *rows = json_object_get(ours, "rows");
    if (json_array_size(rows) == 0 || json_array_size(rows) != json_array_size(theirs))
        bench_fail("kstat has %zu rows, and the peer %zu", json_array_size(rows),
                   json_array_size(theirs));

    for (size_t i = 0; i < json_array_size(rows); i++) {
        const char *key;
        json_t *value;
        json_object_foreach(
            json_array_get(theirs, i), key,
            value) if (!json_equal(value, json_object_get(json_array_get(rows, i), key)))
            bench_fail("kstat and the peer differ in \"%s\" of row %zu", key, i + 1);
    }
    json_decref(ours);
    json_decref(theirs);
}

static int by_value(const void *a, const void *b)
{
    return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

static double report_median(const char *label, int64_t *times_ns, size_t count)
{
    qsort(times_ns, count, sizeof(*times_ns), by_value);
    int64_t median_ns = times_ns[count / 2];
    bench_report(label, (double)median_ns / NS_PER_MS, "ms");
    return (double)median_ns;
}

/* The peer is asked once, since it takes long enough for that to be steady. */
static void measure_all_time(bool has_peer)
{
    int64_t ours_ns[RUNS];
    for (size_t i = 0; i < RUNS; i++)
        ours_ns[i] = ask_kstat((struct span){0});
    double ours = report_median("all time, kstatctl", ours_ns, RUNS);
    if (!has_peer)
        return;

    int64_t theirs_ns = ask_peer((struct span){0});
    compare_answers();
    double theirs = report_median("all time, sqlite3", &theirs_ns, 1);
    bench_report_at_least("all time, kstat over rows", theirs / ours, "times", TARGET_ALL);
}

/* Each run asks about another second, so that nothing is kept from the one before. */
static void measure_seconds(pid_t daemon, bool has_peer)
{
    int64_t first_ns = daemon_ask("status", "first_ns");
    int64_t last_ns = daemon_ask("status", "last_ns");
    int64_t cpu_before_ns = cost_so_far(daemon).cpu_ns;
    int64_t ours_ns[RUNS];
    int64_t theirs_ns[RUNS];
    int64_t stride_ns = max_i64(last_ns - NS_PER_SECOND - first_ns, 0) / RUNS;
    for (size_t i = 0; i < RUNS; i++, first_ns += stride_ns) {
        struct span second = {first_ns, first_ns + NS_PER_SECOND};
        ours_ns[i] = ask_kstat(second);
        if (has_peer) {
            theirs_ns[i] = ask_peer(second);
            compare_answers();
        }
    }
    double ours = report_median("one second, kstatctl", ours_ns, RUNS);
    bench_report("of that, kstatd's CPU",
                 (double)(cost_so_far(daemon).cpu_ns - cpu_before_ns) / RUNS / NS_PER_MS, "ms");
    if (has_peer)
        bench_report_at_least("one second, kstat over rows",
                              report_median("one second, sqlite3", theirs_ns, RUNS) / ours, "times",
                              TARGET_SECOND);
}

static void measure_start(const char *label, const char *program)
{
    int64_t times_ns[RUNS];
    for (size_t i = 0; i < RUNS; i++)
        times_ns[i] =
            cost_of_running((const char *const[]){program, "--version", NULL}, "/dev/null").wall_ns;
    report_median(label, times_ns, RUNS);
}

void bench_top_kernels(const struct bench_options *options)
{
    static struct workload workload;
    workload_init(&workload, options->stored);
    printf("  %" PRId64 " launches, %d shapes, %d producers\n", options->stored, WORKLOAD_SHAPES,
           WORKLOAD_PRODUCERS);

    pid_t daemon = daemon_start();
    producers_run(&workload);
    daemon_settle();
    daemon_verify(options->stored, workload_total_ns(&workload));

    bool has_peer = bench_has_program("sqlite3");
    if (has_peer) {
        rows_insert(&workload);
        rows_add_names(&workload);
    } else {
        puts("  no peer: install the package sqlite3");
    }
    measure_all_time(has_peer);
    measure_seconds(daemon, has_peer);
    measure_start("starting kstatctl", "kstatctl");
    if (has_peer)
        measure_start("starting sqlite3", "sqlite3");
    daemon_stop(daemon);
}
