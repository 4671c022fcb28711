/* One process of the soak: records until so many launches are accepted, waits until kstatd has
 * them, and prints "ACCEPTED TOTAL_NS DROPPED". Its number seeds its times and picks its habits. */
#include <errno.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bench/bench.h"
#include "bench/workload.h"

enum {
    SHAPES = 200,
    GPUS = 8,

    /* A patient process keeps its backlog within the default buffer. A hasty one overruns its own.
     */
    BACKLOG_MAX = 100 * 1000,
    LAUNCHES_PER_LOOK = 10 * 1000,
    HASTY_BUFFER_BYTES = 256 * 1024,
    WAIT_US = 5 * 1000,
    PATIENCE_MS = 120 * 1000,
};

struct producer {
    struct kstat_client *client;
    bool hasty;
    uint32_t handles[SHAPES];
    int64_t accepted;
    int64_t total_ns;
    int64_t dropped;
    int waited_us; /* since a launch was last accepted */
};

static void check(int rc, const char *call)
{
    if (rc < 0)
        bench_fail("%s: %s", call, strerror(-rc));
}

static void wait_a_moment(struct producer *producer)
{
    producer->waited_us += WAIT_US;
    if (producer->waited_us > PATIENCE_MS * 1000)
        bench_fail("kstatd has stopped acknowledging");
    usleep(WAIT_US);
}

static uint64_t backlog(struct producer *producer)
{
    struct kstat_counters counters = KSTAT_COUNTERS_INIT;
    check(kstat_get_counters(producer->client, &counters), "kstat_get_counters");
    return counters.recorded - counters.stored;
}

static void record(struct producer *producer, const struct workload_cursor *cursor)
{
    if (!producer->hasty && producer->accepted % LAUNCHES_PER_LOOK == 0)
        while (backlog(producer) > BACKLOG_MAX)
            wait_a_moment(producer);

    int rc =
        kstat_record_shape(producer->client, producer->handles[cursor->shape], &cursor->launch);
    if (rc == -ENOBUFS) {
        producer->dropped++;
        wait_a_moment(producer);
        return;
    }
    check(rc, "kstat_record_shape");
    producer->accepted++;
    producer->total_ns += cursor->launch.duration_ns;
    producer->waited_us = 0;
}

/* Returns the GPU's handle. A twentieth of the shapes are this process's alone, as when a batch
 * size changes. */
static uint32_t open_client(struct producer *producer, int number)
{
    struct kstat_options options = KSTAT_OPTIONS_INIT;
    options.rank = number % GPUS;
    options.buffer_bytes = producer->hasty ? HASTY_BUFFER_BYTES : 0;
    check(kstat_open(&producer->client, &options), "kstat_open");

    for (uint32_t i = 0; i < SHAPES; i++) {
        char name[WORKLOAD_NAME_SIZE];
        struct kstat_launch shape = workload_describe(i, name);
        shape.grid[1] = i % 20 ? 1 : (uint32_t)number + 1;
        check(kstat_register_shape(producer->client, &shape, &producer->handles[i]),
              "kstat_register_shape");
    }

    struct kstat_gpu gpu = KSTAT_GPU_INIT;
    uint32_t handle;
    gpu.name = "Simulated GPU";
    gpu.arch = "sm_90";
    gpu.index = options.rank;
    gpu.uuid[0] = (uint8_t)(1 + gpu.index);
    check(kstat_register_gpu(producer->client, &gpu, &handle), "kstat_register_gpu");
    return handle;
}

int main(int argc, char **argv)
{
    static struct workload workload;
    if (argc != 3)
        bench_fail("usage: soak-producer NUMBER LAUNCHES");
    int number = (int)strtol(argv[1], NULL, 10);
    int64_t launches = strtoll(argv[2], NULL, 10);

    struct producer producer = {.hasty = number % 8 == 1};
    workload_init_step(&workload, launches, SHAPES);
    struct workload_cursor cursor = workload_start(&workload, number);
    cursor.launch.gpu = open_client(&producer, number);
    while (producer.accepted < launches) {
        workload_next(&cursor);
        record(&producer, &cursor);
    }
    check(kstat_flush(producer.client, PATIENCE_MS), "kstat_flush");
    printf("%" PRId64 " %" PRId64 " %" PRId64 "\n", producer.accepted, producer.total_ns,
           producer.dropped);
    fflush(stdout);

    /* It vanishes, closes, or leaves the goodbye to exit(). */
    if (number % 5 == 0)
        _exit(0);
    if (number % 5 != 1)
        kstat_close(producer.client);
    return 0;
}
