/* How soon kstatd is of use again on a full database. */
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/arith.h"
#include "base/clock.h"
#include "bench/bench.h"
#include "bench/daemon.h"
#include "bench/full_database.h"
#include "bench/producers.h"

enum {
    TARGET_SECONDS = 2,
    MODEL_LAUNCHES = 10 * 1000 * 1000, /* two minutes of the workload, so one is whole */
    PATIENCE_MS = 60 * 1000,
    MIB = 1024 * 1024,
    FLAG_SIZE = 64,
};

/* As after a reboot: none of the file is in memory. */
static void evict(const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return;
    if (fdatasync(file) < 0 || posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED) != 0)
        bench_fail("cannot drop %s from the page cache", path);
    close(file);
}

static void record_one(const char *job)
{
    struct kstat_options options = KSTAT_OPTIONS_INIT;
    options.socket_dir = DAEMON_SOCKET_DIR;
    options.job = job;
    struct kstat_launch launch = KSTAT_LAUNCH_INIT;
    launch.name = "first_kernel";
    launch.start_ns = clock_wall_ns();
    launch.duration_ns = NS_PER_US;

    struct kstat_client *client;
    if (kstat_open(&client, &options) < 0 || kstat_record(client, &launch) < 0 ||
        kstat_flush(client, PATIENCE_MS) < 0)
        bench_fail("kstatd does not acknowledge a launch");
    kstat_close(client);
}

static void expect_launches(const char *option, const char *value, int64_t expected)
{
    json_t *answer =
        daemon_run_json((const char *const[]){"kstatctl", "--socket-dir", DAEMON_SOCKET_DIR,
                                              "--format=json", "kernels", option, value, NULL});
    const json_t *rows = json_object_get(answer, "rows");
    int64_t launches = 0;
    for (size_t i = 0; i < json_array_size(rows); i++)
        launches += json_integer_value(json_object_get(json_array_get(rows, i), "launches"));
    bench_verify("the count of a selection", launches, expected);
    json_decref(answer);
}

static void report_since(const char *after, const char *what, int64_t began_ns)
{
    char label[FLAG_SIZE];
    snprintf(label, sizeof(label), "%s, %s", after, what);
    bench_report_at_most(label, (double)(clock_steady_ns() - began_ns) / NS_PER_SECOND, "s",
                         TARGET_SECONDS);
}

static pid_t start_timed(const char *after, const char *cap)
{
    evict(DAEMON_DB);
    evict(DAEMON_DB "-wal");
    int64_t began_ns = clock_steady_ns();
    pid_t daemon = daemon_start_with((const char *const[]){cap, NULL});
    report_since(after, "status", began_ns);
    record_one(after);
    report_since(after, "first acknowledged", began_ns);
    expect_launches("--job", after, 1);
    report_since(after, "kernels shows it", began_ns);
    return daemon;
}

static void check_oldest_hour(const struct full_database *full)
{
    char until[FLAG_SIZE];
    snprintf(until, sizeof(until), "@%" PRId64, (full->first_ns + NS_PER_HOUR) / NS_PER_SECOND);
    expect_launches("--until", until, full->launches_a_minute * (NS_PER_HOUR / NS_PER_MINUTE));
}

void bench_startup(const struct bench_options *options)
{
    static struct workload workload;
    workload_init(&workload, min_i64(options->launches, MODEL_LAUNCHES));
    pid_t daemon = daemon_start();
    producers_run(&workload);
    daemon_settle();
    daemon_stop(daemon);

    char cap[FLAG_SIZE];
    snprintf(cap, sizeof(cap), "--max-size=%" PRId64, options->cap_mib * MIB);
    struct full_database full = full_database_grow(options->cap_mib * MIB);
    printf("  %" PRId64 " MiB under a cap of %" PRId64 ": %" PRId64 " hours, %" PRId64
           " cells, %" PRId64 " processes\n",
           bench_file_bytes(DAEMON_DB) / MIB, options->cap_mib, full.hours, full.cells,
           full.processes);

    daemon = start_timed("clean stop", cap);
    check_oldest_hour(&full);

    /* It dies with a WAL to recover, launches to roll up and room to make. */
    workload_init(&workload, min_i64(options->launches, MODEL_LAUNCHES));
    producers_run(&workload);
    kill(daemon, SIGKILL);
    waitpid(daemon, NULL, 0);
    bench_report("WAL at SIGKILL", (double)bench_file_bytes(DAEMON_DB "-wal") / MIB, "MiB");

    daemon = start_timed("SIGKILL", cap);
    expect_launches("--job", "clean stop", 1);
    check_oldest_hour(&full);
    daemon_stop(daemon);
}
