/* Adding up several daemons' histories, choosing a step, and finding a shift. */
#include "base/array.h"
#include "base/clock.h"
#include "base/random.h"
#include "ctl/history/merge.h"
#include "ctl/history/shift.h"
#include "ctl/history/step.h"
#include "tests/unit/unit.h"

enum {
    VALUES = 60,
    TRIALS = 500,
};

/* The text has ' for ". */
static int feed(struct merge *merge, const char *node, bool first, const char *text)
{
    char json[512] = "";
    for (size_t i = 0; text[i]; i++)
        json[i] = (char)(text[i] == '\'' ? '"' : text[i]);
    struct page page = {.head = json_loads(json, 0, NULL), .node = node, .first = first};
    struct error error;
    assert_non_null(page.head);
    int rc = merge_page(merge, &page, &error);
    json_decref(page.head);
    return rc;
}

static void daemons_whose_windows_differ_add_up(void **state)
{
    (void)state;
    struct series series = {.step_ns = 100};
    struct merge merge = merge_begin(&series, &(struct series_request){.by_gpu = true});
    assert_int_equal(feed(&merge, "n10", true,
                          "{'since_ns': 1200, 'until_ns': 1350, 'rows': [{'uuid': 'a', "
                          "'start_ns': 1200, 'buckets': [[4, 100, 50, 0]]}]}"),
                     0);
    assert_int_equal(
        feed(&merge, "n10", false,
             "{'rows': [{'uuid': 'a', 'start_ns': 1300, 'buckets': [[1, 25, 25, 0]]}]}"),
        0);
    assert_int_equal(feed(&merge, "n5", true, "{'since_ns': 0, 'until_ns': 0, 'rows': []}"), 0);
    assert_int_equal(feed(&merge, "n9", true,
                          "{'since_ns': 1010, 'until_ns': 1300, 'rows': [{'uuid': 'a', "
                          "'start_ns': 1000, 'buckets': [[null, null, null, 0], [0, 0, 0, 8], "
                          "[3, 100, 100, 0]]}]}"),
                     0);
    merge_end(&merge);

    const struct series_point *points = series.points;
    assert_int_equal(series.count, 4);
    assert_int_equal(series.gpus_used, 2);
    assert_int_equal(series_start_ns(&series, 0), 1000);
    assert_int_equal(series_span_ns(&series, 0), 90);
    assert_true(points[0].launches == UNKNOWN && points[0].rate == UNKNOWN);
    assert_true(points[1].holes == 1 << HOLE_PAUSE && points[1].busy_share == UNKNOWN);
    assert_true(points[2].launches == 7 && points[2].busy_ns == 200 &&
                points[2].busy_share == 0.75);
    assert_true(points[3].rate == 2e7 && points[3].busy_share == 0.25);

    assert_int_equal(series.gpu_count, 2);
    assert_string_equal(series.gpus[1].node, "n10");
    assert_true(series.gpus[1].points[0].launches == 0 &&
                series.gpus[1].points[2].busy_share == 0.5);
    series_free(&series);
}

static void a_reply_that_leaves_its_window_is_refused(void **state)
{
    (void)state;
    static const char *const replies[] = {
        "{'since_ns': 200, 'until_ns': 100, 'rows': []}",
        "{'since_ns': 100, 'until_ns': 200}",
        "{'since_ns': 100, 'until_ns': 200, 'rows': [{'uuid': null, 'start_ns': 0, "
        "'buckets': [[1, 1, 1, 0]]}]}",
        "{'since_ns': 100, 'until_ns': 200, 'rows': [{'uuid': null, 'start_ns': 100, "
        "'buckets': [[1, 1, 1, 0], [1, 1, 1, 0]]}]}",
        "{'since_ns': 100, 'until_ns': 200, 'rows': [{'uuid': null, 'start_ns': 100, "
        "'buckets': [7]}]}",
        "{'since_ns': 100, 'until_ns': 9000000000000000000, 'rows': []}",
    };
    for (size_t i = 0; i < ARRAY_LEN(replies); i++) {
        struct series series = {.step_ns = 100};
        struct merge merge = merge_begin(&series, &(struct series_request){.by_gpu = true});
        assert_true(feed(&merge, "n", true, replies[i]) < 0);
        merge_end(&merge);
        series_free(&series);
    }
}

static void steps_are_round_from_a_trace_to_all_of_time(void **state)
{
    (void)state;
    assert_int_equal(step_fitting(7, 7 + 50 * NS_PER_MS, 70, 1), NS_PER_MS);
    assert_int_equal(step_fitting(7, 7 + 50 * NS_PER_MS, 70, NS_PER_MINUTE), NS_PER_MINUTE);
    assert_int_equal(step_fitting(7, 15 * NS_PER_MINUTE, 70, 1), 15 * NS_PER_SECOND);
    assert_int_equal(step_fitting(7, NS_PER_DAY, 70, 1), 30 * NS_PER_MINUTE);
    assert_int_equal(step_fitting(7, 90 * NS_PER_DAY, 70, 1), 2 * NS_PER_DAY);
    assert_true(step_fitting(0, INT64_MAX, 1, 1) > INT64_MAX / 2);
}

/* Around 100, with a standard deviation of about 1. */
static void fill_with_noise(double *values, uint64_t *seed)
{
    for (size_t i = 0; i < VALUES; i++) {
        values[i] = 94;
        for (int j = 0; j < 12; j++)
            values[i] += random_below(seed, 1001) / 1000.0;
    }
}

static void a_step_is_found_past_spikes_and_unknown_values(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int trial = 0; trial < TRIALS; trial++) {
        double values[VALUES];
        size_t at = 20 + random_below(&seed, 36);
        struct shift shift;
        fill_with_noise(values, &seed);
        for (size_t i = at; i < VALUES; i++)
            values[i] += 10;
        values[3] = values[4] = values[at - 2] = UNKNOWN;
        values[9] = 5000;
        assert_int_equal(shift_find(values, VALUES, &shift), 1);
        assert_in_range(shift.at, at - 1, at + 1);
        assert_in_range(shift.after - shift.before, 7, 12);
    }
}

static void noise_a_drift_and_a_dip_are_no_shift(void **state)
{
    (void)state;
    uint64_t seed = 2;
    double values[VALUES];
    struct shift shift;
    int found = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        fill_with_noise(values, &seed);
        found += shift_find(values, VALUES, &shift);
    }
    assert_in_range(found, 0, TRIALS / 100);

    for (size_t i = 0; i < VALUES; i++)
        values[i] = 100 + (double)i;
    assert_int_equal(shift_find(values, VALUES, &shift), 0);
    for (size_t i = 0; i < VALUES; i++)
        values[i] = i / 20 == 1 ? 50 : 100;
    assert_int_equal(shift_find(values, VALUES, &shift), 0);
    assert_int_equal(shift_find(values, 0, &shift), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(daemons_whose_windows_differ_add_up),
        cmocka_unit_test(a_reply_that_leaves_its_window_is_refused),
        cmocka_unit_test(steps_are_round_from_a_trace_to_all_of_time),
        cmocka_unit_test(a_step_is_found_past_spikes_and_unknown_values),
        cmocka_unit_test(noise_a_drift_and_a_dip_are_no_shift),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
