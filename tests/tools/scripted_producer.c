/* Records the launches that its arguments describe, through libkstat, and prints its pid and how
 * many it dropped.
 *
 * KEY=VALUE sets a field for the launches that follow. record=N records N of them, each `step`
 * after the last plus up to `jitter`, and flood=N does so without waiting for room. pause=1 and
 * pause=0 disable and enable the client, vanish=1 ends the process without a goodbye, and hold=1
 * keeps it alive for five minutes, or until it is killed. A last argument repeat=MS does that too,
 * and plays all the others again that often. */
#include <inttypes.h>
#include <kstat/kstat.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/random.h"

enum {
    FLUSH_TIMEOUT_MS = 60000,
    FLUSH_EVERY = 10000,
    HOLD_SECONDS = 300,
};

static struct kstat_client *client;
static struct kstat_launch launch = KSTAT_LAUNCH_INIT;
static int64_t step_ns = 10000;
static int64_t dropped;
static uint32_t jitter_ns;

static void must(bool succeeded, const char *what)
{
    if (!succeeded) {
        fprintf(stderr, "scripted_producer: %s failed\n", what);
        exit(1);
    }
}

static void record(int64_t count, bool may_drop)
{
    static uint64_t seed = 1;
    for (int64_t i = 1; i <= count; i++) {
        struct kstat_launch moved = launch;
        moved.start_ns += jitter_ns ? random_below(&seed, jitter_ns) : 0;
        dropped += kstat_record(client, &moved) < 0;
        must(may_drop || dropped == 0, "record");
        if (!may_drop && i % FLUSH_EVERY == 0)
            must(kstat_flush(client, FLUSH_TIMEOUT_MS) == 0, "flush");
        if (launch.start_ns != KSTAT_NOW)
            launch.start_ns += step_ns;
    }
}

/* GPU 0 is an H100 with the UUID GPU-a0a0..., and any other an A100, from GPU-a1a1... on. */
static void use_gpu(int32_t index)
{
    struct kstat_gpu gpu = KSTAT_GPU_INIT;
    memset(gpu.uuid, 0xa0 + index, sizeof(gpu.uuid));
    gpu.index = index;
    gpu.name = index ? "NVIDIA A100" : "NVIDIA H100";
    gpu.arch = index ? "sm_80" : "sm_90";
    gpu.sm_count = index ? 108 : 132;
    gpu.warp_size = 32;
    must(kstat_register_gpu(client, &gpu, &launch.gpu) == 0, "register_gpu");
}

static void finish(void)
{
    must(kstat_flush(client, FLUSH_TIMEOUT_MS) == 0, "flush");
    printf("%d %" PRId64 "\n", getpid(), dropped);
    fflush(stdout);
}

static bool set_field(const char *key, const char *value)
{
    int64_t number = strtoll(value, NULL, 10);
    if (strcmp(key, "name") == 0)
        launch.name = value;
    else if (strcmp(key, "start") == 0)
        launch.start_ns = number;
    else if (strcmp(key, "step") == 0)
        step_ns = number;
    else if (strcmp(key, "jitter") == 0)
        jitter_ns = (uint32_t)number;
    else if (strcmp(key, "duration") == 0)
        launch.duration_ns = number;
    else if (strcmp(key, "stream") == 0)
        launch.stream = strtoull(value, NULL, 10);
    else if (strcmp(key, "grid") == 0)
        launch.grid[0] = (uint32_t)number;
    else if (strcmp(key, "grid_yz") == 0)
        launch.grid[1] = launch.grid[2] = (uint32_t)number;
    else if (strcmp(key, "block") == 0)
        launch.block[0] = (uint32_t)number;
    else if (strcmp(key, "registers") == 0)
        launch.registers = (int32_t)number;
    else if (strcmp(key, "shared") == 0)
        launch.shared_bytes = (int32_t)number;
    else if (strcmp(key, "achieved") == 0)
        launch.achieved_occupancy = strtod(value, NULL);
    else
        return false;
    return true;
}

static void act(const char *key, int64_t number)
{
    if (strcmp(key, "gpu") == 0) {
        use_gpu((int32_t)number);
    } else if (strcmp(key, "record") == 0 || strcmp(key, "flood") == 0) {
        record(number, strcmp(key, "flood") == 0);
    } else if (strcmp(key, "pause") == 0) {
        must((number ? kstat_disable(client) : kstat_enable(client)) == 0, key);
    } else if (strcmp(key, "hold") == 0) {
        finish();
        sleep(HOLD_SECONDS);
    } else {
        must(strcmp(key, "vanish") == 0, key);
        finish();
        _exit(0);
    }
}

static void play(char **arguments, int count)
{
    for (int i = 0; i < count; i++) {
        char key[32] = "";
        const char *value = strchr(arguments[i], '=');
        must(value && sscanf(arguments[i], "%31[^=]", key) == 1, arguments[i]);
        if (!set_field(key, value + 1))
            act(key, strtoll(value + 1, NULL, 10));
    }
}

int main(int argc, char **argv)
{
    long period_ms =
        strncmp(argv[argc - 1], "repeat=", 7) == 0 ? strtol(argv[--argc] + 7, NULL, 10) : 0;
    must(kstat_open(&client, NULL) == 0, "open");
    play(argv + 1, argc - 1);
    finish();
    for (long ms = 0; period_ms > 0 && ms < HOLD_SECONDS * 1000L; ms += period_ms) {
        usleep((useconds_t)period_ms * 1000);
        play(argv + 1, argc - 1);
    }
    kstat_close(client);
    return 0;
}
