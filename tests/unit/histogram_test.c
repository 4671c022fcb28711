#include <stdlib.h>

#include "base/arith.h"
#include "base/array.h"
#include "base/histogram.h"
#include "base/random.h"
#include "tests/unit/unit.h"

static void add(struct histogram *histogram, int64_t value, int64_t count)
{
    assert_int_equal(histogram_add(histogram, histogram_bin(value), count), 0);
}

static void assert_within_bound(int64_t estimate, int64_t value)
{
    assert_in_range(llabs(estimate - value), 0, value / 128);
}

static void assert_alone_within_bound(int64_t value)
{
    struct histogram histogram = {0};
    add(&histogram, value, 1);
    assert_within_bound(histogram_percentile(&histogram, 50), value);
    histogram_free(&histogram);
}

static int compare_values(const void *a, const void *b)
{
    return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

static void bins_have_their_documented_numbers(void **state)
{
    (void)state;
    for (int64_t value = 0; value < 128; value++)
        assert_int_equal(histogram_bin(value), value);
    assert_int_equal(histogram_bin(128), 128);
    assert_int_equal(histogram_bin(129), 128);
    assert_int_equal(histogram_bin(130), 129);
    assert_int_equal(histogram_bin(1500), 64 * 4 + (1500 >> 4));
    assert_int_equal(histogram_bin(1000000000), 64 * 23 + (1000000000 >> 23));
    assert_int_equal(histogram_bin(INT64_MAX), HISTOGRAM_BINS - 1);
}

static void a_bin_starts_at_the_least_value_in_it(void **state)
{
    (void)state;
    assert_int_equal(histogram_bin_start(0), 0);
    for (uint32_t bin = 1; bin < HISTOGRAM_BINS; bin++) {
        assert_int_equal(histogram_bin(histogram_bin_start(bin)), bin);
        assert_int_equal(histogram_bin(histogram_bin_start(bin) - 1), bin - 1);
    }
    assert_int_equal(histogram_bin_start(HISTOGRAM_BINS), INT64_MAX);
}

static void both_ends_of_every_bin_are_within_the_error_bound(void **state)
{
    (void)state;
    uint32_t bin = 0;
    for (uint64_t low = 0, width = 1; low <= INT64_MAX; low += width, bin++) {
        if (low == 128 * width)
            width *= 2;
        int64_t high = (int64_t)(low + width - 1);
        assert_int_equal(histogram_bin((int64_t)low), bin);
        assert_int_equal(histogram_bin(high), bin);
        assert_alone_within_bound((int64_t)low);
        assert_alone_within_bound(high);
    }
    assert_int_equal(bin, HISTOGRAM_BINS);
}

static void percentiles_follow_the_nearest_rank_of_the_sorted_values(void **state)
{
    (void)state;
    static int64_t values[1000];
    uint64_t seed = 1;
    for (size_t count = 1; count <= ARRAY_LEN(values); count += 1 + count / 8) {
        struct histogram histogram = {0};
        for (size_t i = 0; i < count; i++) {
            values[i] = random_magnitude(&seed, 63);
            add(&histogram, values[i], 1);
        }
        qsort(values, count, sizeof(*values), compare_values);
        for (size_t percent = 1; percent <= 100; percent++)
            assert_within_bound(histogram_percentile(&histogram, (int)percent),
                                values[(count * percent + 99) / 100 - 1]);
        histogram_free(&histogram);
    }
}

static void merging_adds_the_counts_bin_by_bin(void **state)
{
    (void)state;
    int64_t model[HISTOGRAM_BINS] = {0};
    struct histogram parts[2] = {0};
    uint64_t seed = 2;
    for (int i = 0; i < 3000; i++) {
        int64_t value = random_magnitude(&seed, 40);
        add(&parts[i % 2], value, 1 + i % 3);
        model[histogram_bin(value)] += 1 + i % 3;
    }
    assert_int_equal(histogram_merge(&parts[0], &parts[1]), 0);

    size_t at = 0;
    for (uint32_t bin = 0; bin < HISTOGRAM_BINS; bin++) {
        if (!model[bin])
            continue;
        assert_true(at < parts[0].count);
        assert_int_equal(parts[0].entries[at].bin, bin);
        assert_int_equal(parts[0].entries[at++].count, model[bin]);
    }
    assert_int_equal(parts[0].count, at);
    histogram_free(&parts[0]);
    histogram_free(&parts[1]);
}

static void an_empty_histogram_has_no_percentile(void **state)
{
    (void)state;
    assert_int_equal(histogram_percentile(&(struct histogram){0}, 50), -1);
}

static void huge_counts_saturate(void **state)
{
    (void)state;
    struct histogram histogram = {0};
    add(&histogram, 10, INT64_MAX);
    add(&histogram, 10, INT64_MAX);
    add(&histogram, 20, 1);
    assert_int_equal(histogram.entries[0].count, INT64_MAX);
    assert_int_equal(histogram_percentile(&histogram, 99), 10);
    histogram_free(&histogram);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bins_have_their_documented_numbers),
        cmocka_unit_test(a_bin_starts_at_the_least_value_in_it),
        cmocka_unit_test(both_ends_of_every_bin_are_within_the_error_bound),
        cmocka_unit_test(percentiles_follow_the_nearest_rank_of_the_sorted_values),
        cmocka_unit_test(merging_adds_the_counts_bin_by_bin),
        cmocka_unit_test(an_empty_histogram_has_no_percentile),
        cmocka_unit_test(huge_counts_saturate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
