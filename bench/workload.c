#include "bench/workload.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/random.h"

enum {
    KERNELS = 250,
    JITTER_PERCENT = 3,
    STREAM = 7,
};

static const struct kstat_launch *real_shapes;

/* In one of `doublings` doublings from `least` on. */
static uint32_t spread(uint64_t *seed, uint32_t least, uint32_t doublings)
{
    uint32_t low = least << random_below(seed, doublings);
    return low + random_below(seed, low);
}

static uint32_t jitter(uint64_t *seed, uint32_t typical)
{
    uint32_t reach = typical * JITTER_PERCENT / 100;
    return typical - reach + random_below(seed, 2 * reach + 1);
}

void workload_init(struct workload *workload, int64_t launches)
{
    workload_init_step(workload, launches / WORKLOAD_PRODUCERS, WORKLOAD_SHAPES);
}

void workload_init_step(struct workload *workload, int64_t launches_each, uint32_t shape_count)
{
    uint64_t seed = 0;
    int64_t step_ns = 0;
    for (size_t i = 0; i < shape_count; i++) {
        struct workload_shape *shape = &workload->shapes[i];
        shape->duration_ns = spread(&seed, 2000, 8);
        shape->gap_ns = spread(&seed, 1000, 4);
        shape->api_calls = spread(&seed, 1, 4);
        step_ns += shape->duration_ns + shape->gap_ns;
    }
    workload->launches_each = launches_each;
    workload->shape_count = shape_count;
    int64_t steps = launches_each / shape_count + 1;
    workload->span_ns = steps * step_ns;
    workload_end_at(workload, clock_wall_ns() - NS_PER_MINUTE);
}

void workload_use_shapes(const struct kstat_launch *shapes)
{
    real_shapes = shapes;
}

struct kstat_launch workload_describe(uint32_t shape, char name[WORKLOAD_NAME_SIZE])
{
    if (real_shapes) {
        struct kstat_launch launch = real_shapes[shape];
        snprintf(name, WORKLOAD_NAME_SIZE, "%s", launch.name);
        launch.name = name;
        return launch;
    }

    uint32_t kernel = shape % KERNELS;
    snprintf(name, WORKLOAD_NAME_SIZE,
             "_ZN9benchmark29vectorized_elementwise_kernelILi%" PRIu32 "ENS_13BinaryFunctorIfff"
             "NS_15binary_internal10MulFunctorIfEEEENS_6detail5ArrayIPcLi3EEEEEviT0_T1_",
             kernel);

    struct kstat_launch launch = KSTAT_LAUNCH_INIT;
    launch.name = name;
    launch.grid[0] = 64U << shape / KERNELS;
    launch.block[0] = 128U << kernel % 3;
    launch.registers = (int32_t)(16 + kernel % 96);
    launch.static_shared_bytes = (int32_t)(kernel % 8 * 1024);
    launch.dynamic_shared_bytes = 0;
    return launch;
}

struct workload_cursor workload_start(const struct workload *workload, int producer)
{
    struct workload_cursor cursor = {
        .workload = workload,
        .seed = (uint64_t)producer + 1,
        .shape = workload->shape_count - 1,
        .launch = KSTAT_LAUNCH_INIT,
    };
    cursor.launch.stream = STREAM;
    cursor.launch.start_ns = workload->first_ns;
    cursor.launch.duration_ns = 0;
    cursor.launch.correlation_id = 0;
    return cursor;
}

void workload_next(struct workload_cursor *cursor)
{
    cursor->shape = cursor->shape + 1 < cursor->workload->shape_count ? cursor->shape + 1 : 0;
    const struct workload_shape *shape = &cursor->workload->shapes[cursor->shape];
    cursor->launch.start_ns += cursor->launch.duration_ns + jitter(&cursor->seed, shape->gap_ns);
    cursor->launch.duration_ns = jitter(&cursor->seed, shape->duration_ns);
    cursor->launch.correlation_id += shape->api_calls;
}

int64_t workload_total_ns(const struct workload *workload)
{
    int64_t total_ns = 0;
    for (int producer = 0; producer < WORKLOAD_PRODUCERS; producer++) {
        struct workload_cursor cursor = workload_start(workload, producer);
        for (int64_t i = 0; i < workload->launches_each; i++) {
            workload_next(&cursor);
            total_ns += cursor.launch.duration_ns;
        }
    }
    return total_ns;
}
