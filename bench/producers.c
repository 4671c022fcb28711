#include "bench/producers.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "bench/bench.h"
#include "bench/daemon.h"

enum {
    /* With a look every so many launches, the backlog stays within libkstat's default buffer. */
    BACKLOG_MAX = 200 * 1000,
    LAUNCHES_PER_LOOK = 10 * 1000,
    WAIT_US = 5 * 1000,
    PATIENCE_MS = 60 * 1000,
    LAUNCHES_PER_BURST = 100, /* at a pace */
};

static void check(int rc, const char *call)
{
    if (rc < 0)
        bench_fail("%s: %s", call, strerror(-rc));
}

void producers_wait_for_room(struct kstat_client *client)
{
    for (int waited_us = 0; waited_us < PATIENCE_MS * 1000; waited_us += WAIT_US) {
        struct kstat_counters counters = KSTAT_COUNTERS_INIT;
        check(kstat_get_counters(client, &counters), "kstat_get_counters");
        if (counters.recorded - counters.stored <= BACKLOG_MAX)
            return;
        usleep(WAIT_US);
    }
    bench_fail("kstatd has stopped acknowledging");
}

static void wait_until(int64_t steady_ns)
{
    struct timespec until = {steady_ns / NS_PER_SECOND, steady_ns % NS_PER_SECOND};
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
}

static struct kstat_client *open_client(int producer)
{
    unsetenv("KSTAT_DISABLE");
    unsetenv("KSTAT_BUFFER_SIZE");

    struct kstat_options options = KSTAT_OPTIONS_INIT;
    options.socket_dir = DAEMON_SOCKET_DIR;
    options.job = "benchmark";
    options.rank = producer;
    struct kstat_client *client = NULL;
    check(kstat_open(&client, &options), "kstat_open");
    return client;
}

struct kstat_client *producer_open_quiet(int producer)
{
    struct kstat_client *client = open_client(producer);
    char name[WORKLOAD_NAME_SIZE];
    struct kstat_launch launch = workload_describe(0, name);
    check(kstat_record(client, &launch), "kstat_record");
    check(kstat_flush(client, PATIENCE_MS), "kstat_flush");
    return client;
}

static void produce(const struct workload *workload, int producer, int64_t pace)
{
    struct kstat_client *client = open_client(producer);
    struct workload_cursor cursor = workload_start(workload, producer);
    struct kstat_gpu gpu = KSTAT_GPU_INIT;
    gpu.name = "Simulated GPU";
    gpu.arch = "sm_90";
    gpu.index = producer;
    check(kstat_register_gpu(client, &gpu, &cursor.launch.gpu), "kstat_register_gpu");

    uint32_t handles[WORKLOAD_SHAPES];
    for (uint32_t i = 0; i < workload->shape_count; i++) {
        char name[WORKLOAD_NAME_SIZE];
        struct kstat_launch shape = workload_describe(i, name);
        check(kstat_register_shape(client, &shape, &handles[i]), "kstat_register_shape");
    }

    int64_t began_ns = clock_steady_ns();
    for (int64_t i = 0; i < workload->launches_each; i++) {
        if (!pace && i % LAUNCHES_PER_LOOK == 0)
            producers_wait_for_room(client);
        if (pace && i % LAUNCHES_PER_BURST == 0)
            wait_until(began_ns + (i + LAUNCHES_PER_BURST) * NS_PER_SECOND / pace);
        workload_next(&cursor);
        int rc = kstat_record_shape(client, handles[cursor.shape], &cursor.launch);
        check(pace && rc == -ENOBUFS ? 0 : rc, "kstat_record_shape");
    }
    check(kstat_flush(client, PATIENCE_MS), "kstat_flush");
    kstat_close(client);
}

struct producer_group producers_start(const struct workload *workload, int64_t pace)
{
    struct producer_group group;
    for (int producer = 0; producer < WORKLOAD_PRODUCERS; producer++) {
        group.pids[producer] = bench_fork();
        if (group.pids[producer] == 0) {
            produce(workload, producer, pace);
            exit(0);
        }
    }
    return group;
}

void producers_wait(struct producer_group group)
{
    for (int producer = 0; producer < WORKLOAD_PRODUCERS; producer++)
        bench_wait(group.pids[producer], "a producer");
}

void producers_run(const struct workload *workload)
{
    producers_wait(producers_start(workload, 0));
}
