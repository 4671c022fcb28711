/* usage: replay EXPORT.json GPU MINUTES
 *
 * Records one GPU's exported launches over and over at their own pace, for whole minutes in the
 * past. Each duration is off by up to 3%, and by a part of the recording's microsecond. */
#include <jansson.h>
#include <kstat/kstat.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/random.h"

enum {
    FLUSH_EVERY = 20000,
    FLUSH_TIMEOUT_MS = 60000,
};

struct step {
    uint32_t shape;
    int64_t offset_ns;
    int64_t duration_ns;
};

static struct kstat_client *client;

static void must(bool succeeded, const char *what)
{
    if (!succeeded) {
        (void)fprintf(stderr, "replay: cannot %s\n", what);
        exit(1);
    }
}

static int64_t number_in(const json_t *row, const char *key)
{
    const json_t *value = json_object_get(row, key);
    return json_is_integer(value) ? json_integer_value(value) : KSTAT_UNKNOWN;
}

static struct step read_step(const json_t *row, int64_t first_ns)
{
    struct kstat_launch launch = KSTAT_LAUNCH_INIT;
    struct step step = {0, number_in(row, "start_ns") - first_ns, number_in(row, "duration_ns")};
    launch.name = json_string_value(json_object_get(row, "raw_name"));
    launch.shared_bytes = (int32_t)number_in(row, "shared_memory_bytes");
    launch.registers = (int32_t)number_in(row, "register_count");
    for (size_t i = 0; i < 3; i++) {
        launch.grid[i] =
            (uint32_t)json_integer_value(json_array_get(json_object_get(row, "grid_dim"), i));
        launch.block[i] =
            (uint32_t)json_integer_value(json_array_get(json_object_get(row, "block_dim"), i));
    }
    must(step.duration_ns >= 0, "replay a launch without a duration");
    must(kstat_register_shape(client, &launch, &step.shape) == 0, "register a shape");
    return step;
}

static uint32_t register_gpu(const json_t *row, uint64_t *seed)
{
    struct kstat_gpu gpu = KSTAT_GPU_INIT;
    uint32_t handle;
    for (size_t i = 0; i < sizeof(gpu.uuid); i++)
        gpu.uuid[i] = (uint8_t)random_next(seed);
    gpu.name = json_string_value(json_object_get(row, "gpu_name"));
    gpu.arch = json_string_value(json_object_get(row, "gpu_arch"));
    must(kstat_register_gpu(client, &gpu, &handle) == 0, "register a GPU");
    return handle;
}

static int64_t jittered(int64_t duration_ns, uint64_t *seed)
{
    int64_t exact_ns = duration_ns + (duration_ns % NS_PER_US ? 0 : random_below(seed, NS_PER_US));
    return exact_ns * (9700 + random_below(seed, 601)) / 10000;
}

int main(int argc, char **argv)
{
    json_t *rows = argc == 4 ? json_load_file(argv[1], 0, NULL) : NULL;
    size_t count = json_array_size(rows);
    must(count > 0, "read an export");
    struct step *steps = calloc(count, sizeof(*steps));
    must(steps && kstat_open(&client, NULL) == 0, "start");
    for (size_t i = 0; i < count; i++)
        steps[i] =
            read_step(json_array_get(rows, i), number_in(json_array_get(rows, 0), "start_ns"));

    uint64_t seed = strtoull(argv[2], NULL, 10);
    int64_t period_ns = steps[count - 1].offset_ns + steps[count - 1].duration_ns + 1;
    int64_t until_ns = clock_wall_ns() / NS_PER_HOUR * NS_PER_HOUR - NS_PER_HOUR;
    int64_t since_ns = until_ns - strtoll(argv[3], NULL, 10) * NS_PER_MINUTE;
    struct kstat_launch launch = KSTAT_LAUNCH_INIT;
    launch.gpu = register_gpu(json_array_get(rows, 0), &seed);

    for (size_t n = 0;; n++) {
        const struct step *step = &steps[n % count];
        launch.start_ns = since_ns + (int64_t)(n / count) * period_ns + step->offset_ns;
        launch.duration_ns = jittered(step->duration_ns, &seed);
        if (launch.start_ns >= until_ns)
            break;
        must(kstat_record_shape(client, step->shape, &launch) == 0, "record");
        must(n % FLUSH_EVERY || kstat_flush(client, FLUSH_TIMEOUT_MS) == 0, "flush");
    }
    must(kstat_flush(client, FLUSH_TIMEOUT_MS) == 0, "flush");
    kstat_close(client);
    free(steps);
    json_decref(rows);
    return 0;
}
