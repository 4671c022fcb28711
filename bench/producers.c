#include "bench/producers.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bench/bench.h"
#include "bench/daemon.h"

enum {
    /* With a look every so many launches, the backlog stays within libkstat's default buffer. */
    BACKLOG_MAX = 200 * 1000,
    LAUNCHES_PER_LOOK = 10 * 1000,
    WAIT_US = 5 * 1000,
    PATIENCE_MS = 60 * 1000,
};

static void check(int rc, const char *call)
{
    if (rc < 0)
        bench_fail("%s: %s", call, strerror(-rc));
}

/* Sleeps, so that the cores go to kstatd and no launch is ever dropped. */
static void wait_for_room(struct kstat_client *client)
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

static void produce(const struct workload *workload, int producer)
{
    struct kstat_options options = KSTAT_OPTIONS_INIT;
    options.socket_dir = DAEMON_SOCKET_DIR;
    options.job = "benchmark";
    options.rank = producer;
    struct kstat_client *client = NULL;
    check(kstat_open(&client, &options), "kstat_open");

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

    for (int64_t i = 0; i < workload->launches_each; i++) {
        if (i % LAUNCHES_PER_LOOK == 0)
            wait_for_room(client);
        workload_next(&cursor);
        check(kstat_record_shape(client, handles[cursor.shape], &cursor.launch),
              "kstat_record_shape");
    }
    check(kstat_flush(client, PATIENCE_MS), "kstat_flush");
    kstat_close(client);
}

void producers_run(const struct workload *workload)
{
    unsetenv("KSTAT_DISABLE");
    unsetenv("KSTAT_BUFFER_SIZE");

    pid_t children[WORKLOAD_PRODUCERS];
    for (int producer = 0; producer < WORKLOAD_PRODUCERS; producer++) {
        children[producer] = bench_fork();
        if (children[producer] == 0) {
            produce(workload, producer);
            exit(0);
        }
    }
    for (int producer = 0; producer < WORKLOAD_PRODUCERS; producer++)
        bench_wait(children[producer], "a producer");
}
