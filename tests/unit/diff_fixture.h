/* Made-up sides for the tests of `diff`. */
#ifndef TESTS_UNIT_DIFF_FIXTURE_H
#define TESTS_UNIT_DIFF_FIXTURE_H

#include <string.h>

#include "ctl/diff/comparison.h"
#include "tests/unit/unit.h"

#define SPAN_NS 1000000000

struct trial {
    struct side sides[SIDES];
    struct comparison comparison;
};

static inline struct trial trial_begin(void)
{
    struct trial trial = {.sides = {SIDE_EMPTY, SIDE_EMPTY}};
    trial.sides[SIDE_RUN].processes = trial.sides[SIDE_BASELINE].processes = 1;
    return trial;
}

static inline void trial_compare(struct trial *trial)
{
    comparison_free(&trial->comparison);
    assert_int_equal(comparison_make(&trial->comparison, trial->sides, NULL), 0);
}

static inline void trial_end(struct trial *trial)
{
    comparison_free(&trial->comparison);
    side_free(&trial->sides[SIDE_RUN]);
    side_free(&trial->sides[SIDE_BASELINE]);
}

static inline const struct change *trial_find(const struct trial *trial, const char *raw_name)
{
    for (size_t i = 0; i < trial->comparison.count; i++)
        if (strcmp(pair_kernel(&trial->comparison.changes[i].pair)->raw_name, raw_name) == 0)
            return &trial->comparison.changes[i];
    fail_msg("no row for %s", raw_name);
    return trial->comparison.changes;
}

static inline struct traits traits_with(int64_t grid, int64_t registers)
{
    return (struct traits){{{grid, 1, 1}, {128, 1, 1}, {UNKNOWN}, {registers}, {0}, {UNKNOWN}}};
}

/* Launches that all take as long, spread over the whole run. */
static inline void stats_add_many(struct stats *stats, int64_t count, int64_t duration_ns)
{
    struct histogram_entry entry = {histogram_bin(duration_ns), count};
    struct stats many = {.launches = count,
                         .end_ns = SPAN_NS,
                         .timed = count,
                         .total_ns = count * duration_ns,
                         .min_ns = duration_ns,
                         .max_ns = duration_ns,
                         .durations = {&entry, 1, 1}};
    assert_int_equal(stats_merge(stats, &many), 0);
}

/* Frees the statistics. */
static inline void side_take(struct side *side, const char *name, struct traits traits,
                             struct stats *stats)
{
    assert_int_equal(side_add(side, name, name, &traits, stats), 0);
    stats_free(stats);
}

#endif
