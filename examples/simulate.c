/* One rank of a simulated training job: no GPU is used, and every time is made up.
 *
 *     simulate RANK
 *
 * It records the way a framework would. The GPU and each kernel's shape are registered once, and
 * the hot loop then records by handle, which neither hashes nor copies a name. */
#include <errno.h>
#include <inttypes.h>
#include <kstat/kstat.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    STEPS = 50,
    LAYERS = 12,
    STREAM = 7,
    GAP_NS = 2000, /* between two kernels */
    RANK_MAX = 255,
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

static int train(struct kstat_client *client, int32_t rank)
{
    struct kstat_launch launch = KSTAT_LAUNCH_INIT;
    uint32_t shapes[KERNELS];
    int rc = register_gpu(client, rank, &launch.gpu);
    for (size_t i = 0; i < KERNELS && rc == 0; i++)
        rc = register_shape(client, &layer[i], &shapes[i]);
    if (rc != 0)
        return rc;

    /* The job's half second is not waited out: it is said to have begun in the last whole one. */
    launch.start_ns = (int64_t)(time(NULL) - 1) * 1000000000;
    launch.stream = STREAM;
    uint32_t random = (uint32_t)rank;
    for (size_t i = 0; i < KERNELS * LAYERS * STEPS; i++) {
        launch.duration_ns = made_up_duration(&layer[i % KERNELS], &random);
        launch.correlation_id = (int64_t)i;

        /* With no room the launch is dropped and counted, and a job simply goes on. */
        rc = kstat_record_shape(client, shapes[i % KERNELS], &launch);
        if (rc < 0 && rc != -ENOBUFS)
            return rc;
        launch.start_ns += launch.duration_ns + GAP_NS;
    }
    return kstat_flush(client, 30000);
}

int main(int argc, char **argv)
{
    char *end = NULL;
    long rank = argc == 2 ? strtol(argv[1], &end, 10) : -1;
    if (rank < 0 || rank > RANK_MAX || end == argv[1] || *end) {
        fprintf(stderr, "usage: simulate RANK (0 to %d)\n", RANK_MAX);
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
        rc = train(client, options.rank);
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
