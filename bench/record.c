/* What a call that records costs its caller, beside an LTTng-UST tracepoint. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/arith.h"
#include "base/array.h"
#include "bench/bench.h"
#include "bench/daemon.h"
#include "bench/lttng.h"
#include "bench/producers.h"

enum {
    LAUNCHES_SHARE = 8, /* of --launches, for each run */
    PATIENCE_MS = 60 * 1000,
};

static void record_by_handle(void *client, const struct step *step)
{
    for (size_t i = 0; i < WORKLOAD_SHAPES; i++)
        (void)kstat_record_shape(client, step->handles[i], &step->launches[i]);
}

static void record_by_name(void *client, const struct step *step)
{
    for (size_t i = 0; i < WORKLOAD_SHAPES; i++)
        (void)kstat_record(client, &step->launches[i]);
}

static const struct way {
    const char *name;
    void (*record)(void *client, const struct step *step);
    const char *peer;
    double target;
} ways[] = {
    {"handle", record_by_handle, "lttng_by_handle", 8},
    {"name", record_by_name, "lttng_by_name", 3},
};

static uint32_t get_handle(void *client, const struct kstat_launch *shape)
{
    uint32_t handle = 0;
    if (kstat_register_shape(client, shape, &handle) < 0)
        bench_fail("cannot register a shape of %s", shape->name);
    return handle;
}

static void wait_for_room(void *client)
{
    producers_wait_for_room(client);
}

/* `stored` adds up what all runs have given kstatd. */
static void measure_kstat(struct calls *calls, const struct way *way, struct calls *stored)
{
    struct kstat_options options = KSTAT_OPTIONS_INIT;
    options.socket_dir = DAEMON_SOCKET_DIR;
    struct kstat_client *client;
    if (kstat_open(&client, &options) < 0)
        bench_fail("kstat_open failed");
    calls_run(calls, &(struct tracer){way->record, get_handle, wait_for_room, client});
    if (kstat_flush(client, PATIENCE_MS) < 0)
        bench_fail("kstat_flush failed");
    kstat_close(client);

    stored->launches += calls->launches;
    stored->total_ns += calls->total_ns;
    daemon_verify(stored->launches, stored->total_ns);
    daemon_settle();
}

static void compare(const struct way *way, struct calls calls, bool has_peer, struct calls *stored)
{
    printf("  by %s, from %d thread%s\n", way->name, calls.threads, calls.threads > 1 ? "s" : "");
    measure_kstat(&calls, way, stored);
    double kstat_ns = calls.call_ns;
    bench_report("  kstat", kstat_ns, "ns a call");
    if (!has_peer)
        return;
    lttng_measure(&calls, way->peer);
    bench_report("  LTTng-UST", calls.call_ns, "ns a call");
    bench_report_at_least("  kstat is faster by", calls.call_ns / kstat_ns, "times", way->target);
}

void bench_record(const struct bench_options *options)
{
    int64_t steps_each = options->launches / LAUNCHES_SHARE / WORKLOAD_SHAPES / CALLS_THREADS_MAX;
    steps_each = max_i64(steps_each, 1);
    int64_t steps = steps_each * CALLS_THREADS_MAX;
    printf("  %" PRId64 " calls a run, %d shapes in turn, names of %d bytes\n",
           steps * WORKLOAD_SHAPES, WORKLOAD_SHAPES, CALLS_NAME_BYTES);
    unsetenv("KSTAT_DISABLE");
    unsetenv("KSTAT_BUFFER_SIZE");

    pid_t daemon = daemon_start();
    bool has_peer = lttng_start();
    struct calls stored = {0};
    for (size_t i = 0; i < ARRAY_LEN(ways); i++) {
        compare(&ways[i], (struct calls){.threads = 1, .steps_each = steps}, has_peer, &stored);
        compare(&ways[i], (struct calls){.threads = CALLS_THREADS_MAX, .steps_each = steps_each},
                has_peer, &stored);
    }
    if (has_peer)
        lttng_stop();
    daemon_stop(daemon);
}
