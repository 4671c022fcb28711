/* One rank of a simulated training job: no GPU is used, and every time is made up.
 *
 *     simulate RANK            half a second of it, at once
 *     simulate RANK SECONDS    in real time, to watch with 'kstatctl top'
 *
 * It records the way a framework would. The GPU and each kernel's shape are registered once, and
 * the hot loop then records by handle, which neither hashes nor copies a name. */
#include <errno.h>
#include <inttypes.h>
#include <kstat/kstat.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define NS_PER_S INT64_C(1000000000)

enum {
    STEPS = 50,
    LAYERS = 12,
    STREAM = 7,
    GAP_NS = 2000, /* between two kernels */
    RANK_MAX = 255,
    SECONDS_MAX = 86400,
    CHECKPOINT_EVERY_S = 20,
    CHECKPOINT_S = 3,
};

static const struct kernel {
    const char *name; /* as a compiler names it; kstatd demangles */
    uint32_t blocks;
    uint32_t threads;
    int32_t registers;
    int32_t shared_bytes;
    int64_t typical_ns;
} layer[] = {
    {"_ZN9simulated10layer_normIfEEvPT_i", 4096, 256, 32, 128, 18000},
    {"_ZN9simulated4gemmILi128ELi256EEEvPKfS2_Pf", 528, 384, 168, 196608, 410000},
    {"_ZN9simulated9attentionILi64EEEvPKfPf", 1024, 128, 232, 65536, 260000},
    {"_ZN9simulated4geluIfEEvPT_i", 16384, 128, 24, 0, 31000},
    {"_ZN9simulated10all_reduceEPfm", 24, 640, 96, 0, 150000},
    {"_ZN9simulated9adam_stepEPfPKfi", 320, 512, 48, 0, 55000},
};

#define KERNELS (sizeof(layer) / sizeof(layer[0]))

/* The architecture is all that kstatd needs to compute theoretical occupancy. */
static int register_gpu(struct kstat_client *client, int32_t index, uint32_t *handle)
{
    struct kstat_gpu gpu = KSTAT_GPU_INIT;
    gpu.name = "Simulated GPU";
    gpu.arch = "sm_90";
    gpu.index = index;
    return kstat_register_gpu(client, &gpu, handle);
}

static int register_shape(struct kstat_client *client, const struct kernel *kernel,
                          uint32_t *handle)
{
    struct kstat_launch shape = KSTAT_LAUNCH_INIT;
    shape.name = kernel->name;
    shape.grid[0] = kernel->blocks;
    shape.block[0] = kernel->threads;
    shape.registers = kernel->registers;
    shape.static_shared_bytes = 0;
    shape.dynamic_shared_bytes = kernel->shared_bytes;
    return kstat_register_shape(client, &shape, handle);
}

/* Within 5% of the typical time, by a generator that is good enough for made-up numbers. */
static int64_t made_up_duration(const struct kernel *kernel, uint32_t *random)
{
    *random = *random * 1664525 + 1013904223;
    return kernel->typical_ns * (9500 + (*random >> 16) % 1001) / 10000;
}

struct job {
    struct kstat_client *client;
    uint32_t shapes[KERNELS];
    struct kstat_launch launch; /* the next one */
    uint32_t random;
};

static int take_step(struct job *job)
{
    struct kstat_launch *launch = &job->launch;
    for (size_t i = 0; i < KERNELS * LAYERS; i++) {
        launch->duration_ns = made_up_duration(&layer[i % KERNELS], &job->random);

        /* With no room the launch is dropped and counted, and a job simply goes on. */
        int rc = kstat_record_shape(job->client, job->shapes[i % KERNELS], launch);
        if (rc < 0 && rc != -ENOBUFS)
            return rc;
        launch->start_ns += launch->duration_ns + GAP_NS;
        launch->correlation_id++;
    }
    return 0;
}

/* Between steps the GPU waits for data, longer in some seconds than in others, and now and then for
 * a checkpoint. */
static void wait_for_host(struct kstat_launch *launch, int32_t rank)
{
    int64_t second = launch->start_ns / NS_PER_S;
    if (second % CHECKPOINT_EVERY_S == 0)
        launch->start_ns += CHECKPOINT_S * NS_PER_S;
    else
        launch->start_ns += (second * second + rank) % 13 * (second + rank) % 7 * 600000;
    struct timespec until = {launch->start_ns / NS_PER_S, launch->start_ns % NS_PER_S};
    clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &until, NULL);
}

static int train(struct kstat_client *client, int32_t rank, long seconds)
{
    struct job job = {.client = client, .launch = KSTAT_LAUNCH_INIT, .random = (uint32_t)rank};
    int rc = register_gpu(client, rank, &job.launch.gpu);
    for (size_t i = 0; i < KERNELS && rc == 0; i++)
        rc = register_shape(client, &layer[i], &job.shapes[i]);

    /* The short job is not waited out: it is said to have begun in the last whole second. */
    job.launch.start_ns = (time(NULL) - 1) * NS_PER_S;
    job.launch.stream = STREAM;
    job.launch.correlation_id = 0;
    for (int step = 0; rc == 0 && !seconds && step < STEPS; step++)
        rc = take_step(&job);
    for (time_t end = time(NULL) + seconds; rc == 0 && time(NULL) < end;) {
        rc = take_step(&job);
        wait_for_host(&job.launch, rank);
    }
    return rc == 0 ? kstat_flush(client, 30000) : rc;
}

static bool read_number(const char *text, long most, long *number)
{
    char *end;
    *number = strtol(text, &end, 10);
    return end != text && !*end && *number >= 0 && *number <= most;
}

int main(int argc, char **argv)
{
    long rank;
    long seconds = 0;
    if (argc < 2 || argc > 3 || !read_number(argv[1], RANK_MAX, &rank) ||
        (argc == 3 && !read_number(argv[2], SECONDS_MAX, &seconds))) {
        fprintf(stderr, "usage: simulate RANK (0 to %d) [SECONDS (up to %d)]\n", RANK_MAX,
                SECONDS_MAX);
        return 2;
    }

    struct kstat_options options = KSTAT_OPTIONS_INIT;
    options.job = "simulated-training";
    options.source = "simulation";
    options.rank = (int32_t)rank;

    struct kstat_client *client;
    struct kstat_counters counters = KSTAT_COUNTERS_INIT;
    int rc = kstat_open(&client, &options);
    if (rc == 0) {
        rc = train(client, options.rank, seconds);
        kstat_get_counters(client, &counters);
        kstat_close(client);
    }
    if (rc < 0) {
        fprintf(stderr, "simulate: rank %ld: %s\n", rank, strerror(-rc));
        return 1;
    }
    printf("rank %ld: %" PRIu64 " simulated launches stored, %" PRIu64 " dropped\n", rank,
           counters.stored, counters.dropped);
    return 0;
}
