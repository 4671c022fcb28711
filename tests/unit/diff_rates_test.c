/* How often `diff` cries wolf, and how often it finds a slowdown, over many seeds. It prints the
 * rates that docs/methods.md gives. */
#include <math.h>
#include <stdio.h>

#include "base/random.h"
#include "tests/unit/diff_fixture.h"

enum {
    SEEDS = 500,
    KERNELS = 20,
};

enum noise {
    STEADY,    /* 3% of jitter */
    STALLS,    /* the same, and one launch in 100 takes up to 100 times as long */
    WAITING,   /* log-normal, with a deviation larger than the mean */
    TWO_MODES, /* one launch in 10 does 10 times the work, with the same shape */
    TRAFFIC,   /* steady, but kernels and shapes are drawn at random, as requests come */
};

struct job {
    enum noise noise;
    int steps[SIDES];
    double slowdown; /* of kernel 0 */
};

static double uniform(uint64_t *seed)
{
    return ((double)(random_next(seed) >> 11) + 0.5) / 0x1p53;
}

static double normal(uint64_t *seed)
{
    double radius = sqrt(-2 * log(uniform(seed)));
    return radius * cos(2 * M_PI * uniform(seed));
}

static double factor_of(enum noise noise, uint64_t *seed)
{
    if (noise == WAITING)
        return exp(1.2 * normal(seed));
    double factor = 1 + 0.03 * normal(seed);
    if (noise == STALLS && random_below(seed, 100) == 0)
        factor *= pow(100, uniform(seed));
    return noise == TWO_MODES && random_below(seed, 10) == 0 ? 10 * factor : factor;
}

/* A step launches each kernel once with each of two shapes. */
static void simulate(struct side *side, const struct job *job, size_t name, uint64_t *seed)
{
    struct stats stats[2 * KERNELS] = {0};
    for (int i = 0; i < job->steps[name] * 2 * KERNELS; i++) {
        int slot = job->noise == TRAFFIC ? (int)random_below(seed, 2 * KERNELS) : i % (2 * KERNELS);
        double ns = 20000.0 * (1 + slot) * factor_of(job->noise, seed);
        if (slot < 2 && name == SIDE_RUN)
            ns *= 1 + job->slowdown;
        stats_add_many(&stats[slot], 1, (int64_t)ns);
    }
    for (int slot = 0; slot < 2 * KERNELS; slot++) {
        char kernel[16];
        (void)snprintf(kernel, sizeof(kernel), "%d", slot / 2);
        side_take(side, kernel, traits_with(1 + slot % 2, 32), &stats[slot]);
    }
}

/* In how many seeds kernel 0 is found slower, or with no slowdown anything is significant. */
static int count_alarms(const char *label, struct job job)
{
    int alarms = 0;
    for (uint64_t round = 0, seed = 1; round < SEEDS; round++) {
        struct trial trial = trial_begin();
        for (size_t side = 0; side < SIDES; side++)
            simulate(&trial.sides[side], &job, side, &seed);
        trial_compare(&trial);
        alarms += job.slowdown > 0 ? trial_find(&trial, "0")->time.significant_ns > 0
                                   : trial.comparison.significant > 0;
        trial_end(&trial);
    }
    printf("# %s, %d steps against %d, %g%% slower: %d of %d\n", label, job.steps[SIDE_RUN],
           job.steps[SIDE_BASELINE], 100 * job.slowdown, alarms, SEEDS);
    return alarms;
}

static void at_most_one_healthy_pair_in_100_has_a_significant_row(void **state)
{
    (void)state;
    static const char *const labels[] = {"steady", "stalls", "waiting", "two modes", "traffic"};
    for (enum noise noise = STEADY; noise <= TRAFFIC; noise++) {
        assert_in_range(count_alarms(labels[noise], (struct job){noise, {30, 40}, 0}), 0, 5);
        assert_in_range(count_alarms(labels[noise], (struct job){noise, {3, 60}, 0}), 0, 5);
    }
}

static void a_slowdown_of_5_percent_is_found(void **state)
{
    (void)state;
    assert_in_range(count_alarms("steady", (struct job){STEADY, {30, 40}, 0.05}), 490, SEEDS);
    assert_in_range(count_alarms("stalls", (struct job){STALLS, {30, 40}, 0.05}), 475, SEEDS);
    assert_in_range(count_alarms("traffic", (struct job){TRAFFIC, {30, 40}, 0.05}), 475, SEEDS);
}

static void a_few_launches_show_a_large_slowdown(void **state)
{
    (void)state;
    assert_in_range(count_alarms("steady", (struct job){STEADY, {5, 5}, 0.2}), 490, SEEDS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(at_most_one_healthy_pair_in_100_has_a_significant_row),
        cmocka_unit_test(a_slowdown_of_5_percent_is_found),
        cmocka_unit_test(a_few_launches_show_a_large_slowdown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
