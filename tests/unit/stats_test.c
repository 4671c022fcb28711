#include <errno.h>

#include "base/array.h"
#include "base/random.h"
#include "proto/query.h"
#include "tests/unit/unit.h"

static void add(struct stats *stats, int64_t start_ns, int64_t duration_ns, int32_t achieved)
{
    struct launch launch = {.start_ns = start_ns, .duration_ns = duration_ns, .achieved = achieved};
    assert_int_equal(stats_add(stats, &launch), 0);
}

static json_t *parse(const char *text)
{
    json_t *object = json_loads(text, 0, NULL);
    assert_non_null(object);
    return object;
}

static void assert_is(const struct stats *stats, json_t *expected)
{
    json_t *actual = stats_to_json(stats);
    assert_true(json_equal(actual, expected));
    json_decref(actual);
    json_decref(expected);
}

static const char example[] =
    "{\"launches\": 3, \"first_ns\": 100, \"end_ns\": 1700, \"timed\": 2, \"total_ns\": 1511,"
    " \"min_ns\": 11, \"max_ns\": 1500, \"histogram\": [11, 1, 349, 1], \"achieved_launches\": 2,"
    " \"achieved_sum\": 750000, \"theoretical_launches\": 0, \"theoretical_sum\": 0.0}";

static void means_are_over_the_launches_that_have_the_value(void **state)
{
    (void)state;
    struct stats stats = {0};
    add(&stats, 200, 1500, 500000);
    add(&stats, 100, UNKNOWN, 250000);
    add(&stats, 300, 11, UNKNOWN);
    assert_is(&stats, parse(example));
    assert_int_equal(stats_total_ns(&stats), 1511);
    assert_int_equal(stats_mean_ns(&stats), 756);
    assert_int_equal(stats_min_ns(&stats), 11);
    assert_int_equal(stats_max_ns(&stats), 1500);
    assert_true(stats_achieved_occupancy(&stats) == 0.375);
    stats_free(&stats);
}

static void what_no_launch_has_is_unknown_and_not_zero(void **state)
{
    (void)state;
    struct stats stats = {0};
    assert_int_equal(stats_total_ns(&stats), 0);
    add(&stats, 100, UNKNOWN, UNKNOWN);
    assert_int_equal(stats_total_ns(&stats), UNKNOWN);
    assert_int_equal(stats_mean_ns(&stats), UNKNOWN);
    assert_int_equal(stats_min_ns(&stats), UNKNOWN);
    assert_int_equal(stats_max_ns(&stats), UNKNOWN);
    assert_int_equal(stats_percentile_ns(&stats, 50), UNKNOWN);
    assert_true(stats_achieved_occupancy(&stats) == UNKNOWN);
    assert_true(stats_theoretical_occupancy(&stats) == UNKNOWN);
    stats_free(&stats);
}

static void percentiles_stay_between_the_least_and_the_most(void **state)
{
    (void)state;
    static const int64_t both_ends_of_a_bin[] = {1488, 1503};
    for (size_t i = 0; i < ARRAY_LEN(both_ends_of_a_bin); i++) {
        struct stats stats = {0};
        add(&stats, 0, both_ends_of_a_bin[i], UNKNOWN);
        assert_int_equal(stats_percentile_ns(&stats, 50), both_ends_of_a_bin[i]);
        stats_free(&stats);
    }
}

static void a_total_that_overflows_is_unknown(void **state)
{
    (void)state;
    struct stats stats = {0};
    for (int i = 0; i < 300; i++)
        add(&stats, 0, DURATION_MAX_NS, UNKNOWN);
    assert_int_equal(stats_total_ns(&stats), UNKNOWN);
    assert_int_equal(stats_mean_ns(&stats), UNKNOWN);
    assert_int_equal(stats_max_ns(&stats), DURATION_MAX_NS);
    stats_free(&stats);
}

static void any_split_merges_into_the_whole_directly_and_through_json(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int launches = 0; launches < 200; launches++) {
        struct stats parts[5] = {0};
        struct stats whole = {0};
        for (int i = 0; i < launches; i++) {
            int64_t start_ns = random_magnitude(&seed, 62);
            int64_t duration_ns = random_below(&seed, 3) ? random_magnitude(&seed, 40) : UNKNOWN;
            int32_t achieved = i % 2 ? (int32_t)random_below(&seed, OCCUPANCY_ONE) : UNKNOWN;
            add(&parts[random_below(&seed, ARRAY_LEN(parts))], start_ns, duration_ns, achieved);
            add(&whole, start_ns, duration_ns, achieved);
        }

        struct stats merged = {0};
        struct stats sent = {0};
        for (size_t i = 0; i < ARRAY_LEN(parts); i++) {
            json_t *object = stats_to_json(&parts[i]);
            assert_int_equal(stats_merge_json(&sent, object), 0);
            assert_int_equal(stats_merge(&merged, &parts[i]), 0);
            json_decref(object);
            stats_free(&parts[i]);
        }
        assert_is(&merged, stats_to_json(&whole));
        assert_is(&sent, stats_to_json(&whole));
        stats_free(&merged);
        stats_free(&sent);
        stats_free(&whole);
    }
}

static void theoretical_occupancy_is_weighted_by_launches(void **state)
{
    (void)state;
    struct stats stats = {.theoretical_launches = 3, .theoretical_sum = 3};
    json_t *other =
        stats_to_json(&(struct stats){.theoretical_launches = 1, .theoretical_sum = .5});
    assert_int_equal(stats_merge_json(&stats, other), 0);
    assert_true(stats_theoretical_occupancy(&stats) == 0.875);
    json_decref(other);
}

static void malformed_json_is_refused_and_merges_nothing(void **state)
{
    (void)state;
    static const char *const damage[] = {
        "{\"launches\": -1}",    "{\"timed\": null}",         "{\"total_ns\": 1.5}",
        "{\"histogram\": [11]}", "{\"histogram\": [11, -1]}", "{\"histogram\": [3712, 1]}",
    };
    for (size_t i = 0; i < ARRAY_LEN(damage); i++) {
        json_t *object = parse(example);
        struct stats stats = {0};
        assert_int_equal(json_object_update_new(object, parse(damage[i])), 0);
        assert_int_equal(stats_merge_json(&stats, object), -EBADMSG);
        assert_is(&stats, stats_to_json(&(struct stats){0}));
        json_decref(object);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(means_are_over_the_launches_that_have_the_value),
        cmocka_unit_test(what_no_launch_has_is_unknown_and_not_zero),
        cmocka_unit_test(percentiles_stay_between_the_least_and_the_most),
        cmocka_unit_test(a_total_that_overflows_is_unknown),
        cmocka_unit_test(any_split_merges_into_the_whole_directly_and_through_json),
        cmocka_unit_test(theoretical_occupancy_is_weighted_by_launches),
        cmocka_unit_test(malformed_json_is_refused_and_merges_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
