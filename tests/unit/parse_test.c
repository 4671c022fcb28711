#include <errno.h>

#include "base/array.h"
#include "base/parse.h"
#include "tests/unit/unit.h"

static void integers_reach_both_ends_of_their_range(void **state)
{
    (void)state;
    uint64_t u = 0;
    int64_t i = 0;
    assert_int_equal(parse_u64("18446744073709551615", &u), 0);
    assert_true(u == UINT64_MAX);
    assert_int_equal(parse_i64("-9223372036854775808", &i), 0);
    assert_true(i == INT64_MIN);
    assert_int_equal(parse_i64("+9223372036854775807", &i), 0);
    assert_true(i == INT64_MAX);

    assert_int_equal(parse_u64("18446744073709551616", &u), -ERANGE);
    assert_int_equal(parse_i64("9223372036854775808", &i), -ERANGE);
    assert_int_equal(parse_i64("-9223372036854775809", &i), -ERANGE);
    assert_true(u == UINT64_MAX && i == INT64_MAX);
}

static void anything_around_an_integer_is_refused(void **state)
{
    (void)state;
    static const char *const texts[] = {"", "-", " 1", "1 ", "1x", "0x10", "1.0", "--1", "+-1"};
    uint64_t u;
    int64_t i;
    for (size_t n = 0; n < ARRAY_LEN(texts); n++) {
        assert_int_equal(parse_u64(texts[n], &u), -EINVAL);
        assert_int_equal(parse_i64(texts[n], &i), -EINVAL);
    }
    assert_int_equal(parse_u64("-1", &u), -EINVAL);
}

static void sizes_take_binary_units(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        uint64_t bytes;
    } cases[] = {
        {"0", 0},           {"4096", 4096},         {"12B", 12},   {"64M", 64 << 20},
        {"64mb", 64 << 20}, {"1.5GiB", 3ULL << 29}, {"0.1K", 102}, {"2T", 2ULL << 40},
    };
    for (size_t n = 0; n < ARRAY_LEN(cases); n++) {
        uint64_t bytes = 1;
        assert_int_equal(parse_size(cases[n].text, &bytes), 0);
        assert_int_equal(bytes, cases[n].bytes);
    }
}

static void impossible_sizes_are_refused(void **state)
{
    (void)state;
    static const char *const texts[] = {"", "M", "-1M", "1.5", "1.M", ".5M", "1X", "1MBs", "1iB"};
    uint64_t bytes;
    for (size_t n = 0; n < ARRAY_LEN(texts); n++)
        assert_int_equal(parse_size(texts[n], &bytes), -EINVAL);
    assert_int_equal(parse_size("16777216T", &bytes), -ERANGE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_reach_both_ends_of_their_range),
        cmocka_unit_test(anything_around_an_integer_is_refused),
        cmocka_unit_test(sizes_take_binary_units),
        cmocka_unit_test(impossible_sizes_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
