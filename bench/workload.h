/* A made-up training job. Each producer repeats one step of 2,000 launches, all of different
 * shapes, on one stream. Typical durations run from 2 to 512 us and gaps from 1 to 16 us, as many
 * in each doubling, and every duration and gap is off by up to 3% either way. Times are whole
 * nanoseconds, and correlation ids rise unevenly, as other API calls make them. */
#ifndef BENCH_WORKLOAD_H
#define BENCH_WORKLOAD_H

#include <kstat/kstat.h>

enum {
    WORKLOAD_PRODUCERS = 8,
    WORKLOAD_SHAPES = 2000,
    WORKLOAD_NAME_SIZE = 4096,
};

struct workload {
    int64_t launches_each;
    uint32_t shape_count;
    int64_t first_ns; /* so early that the job is over by now */
    int64_t span_ns;  /* no less than the job takes */
    struct workload_shape {
        uint32_t duration_ns;
        uint32_t gap_ns;
        uint32_t api_calls;
    } shapes[WORKLOAD_SHAPES];
};

/* One producer's place in the job. The same producer always gets the same launches. */
struct workload_cursor {
    const struct workload *workload;
    uint64_t seed;
    uint32_t shape; /* of `launch`, from 0 */
    struct kstat_launch launch;
};

void workload_init(struct workload *workload, int64_t launches);

/* The same job with a step of only its first shapes. */
void workload_init_step(struct workload *workload, int64_t launches_each, uint32_t shape_count);

/* Moves the job in time. */
static inline void workload_end_at(struct workload *workload, int64_t end_ns)
{
    workload->first_ns = end_ns - workload->span_ns;
}

/* Real names and shapes for the made-up ones: WORKLOAD_SHAPES, all different, that last. */
void workload_use_shapes(const struct kstat_launch *shapes);

/* What kstat_register_shape() reads. The result points to `name`. */
struct kstat_launch workload_describe(uint32_t shape, char name[WORKLOAD_NAME_SIZE]);

/* A cursor before the first launch, and the step to the next. */
struct workload_cursor workload_start(const struct workload *workload, int producer);
void workload_next(struct workload_cursor *cursor);

/* The sum of all producers' durations. */
int64_t workload_total_ns(const struct workload *workload);

#endif
