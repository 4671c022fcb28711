#include "base/array.h"
#include "base/buf.h"
#include "base/random.h"
#include "ctl/import/decimal.h"
#include "tests/unit/unit.h"

static void numbers_are_scaled_exactly(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        int scale;
        int64_t value;
    } cases[] = {
        {"1712195495505582.988", 3, INT64_C(1712195495505582988)},
        {"1.712195495505582988e15", 3, INT64_C(1712195495505582988)},
        {"9223372036854775.807", 3, INT64_MAX},
        {"15E-1", 3, 1500},
        {"1e-6", 6, 1},
        {"-2.5", 3, -2500},
        {"+.5", 1, 5},
        {"007.", 0, 7},
        {"0.0004999", 3, 0},
        {"0.0005", 3, 1},
        {"1.4999999999999999999999999999", 3, 1500},
        {"-0.0", 3, 0},
        {"0e99999999999999999999", 3, 0},
        {"9e-99999999999999999999", 3, 0},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        int64_t value = -1;
        const char *text = cases[i].text;
        assert_int_equal(decimal_parse_i64(text, strlen(text), cases[i].scale, &value), 0);
        assert_int_equal(value, cases[i].value);
    }
}

static void other_text_and_overflow_are_refused(void **state)
{
    (void)state;
    static const char *const invalid[] = {"", "-", ".", "e3", "1e", "1e+", "1.2.3", "1 ", "nan"};
    static const char *const too_large[] = {"9223372036854775.808", "18446744073709551.6155",
                                            "1e17", "1e99999999999999999999"};
    int64_t value;

    for (size_t i = 0; i < ARRAY_LEN(invalid); i++)
        assert_int_equal(decimal_parse_i64(invalid[i], strlen(invalid[i]), 3, &value), -EINVAL);
    for (size_t i = 0; i < ARRAY_LEN(too_large); i++)
        assert_int_equal(decimal_parse_i64(too_large[i], strlen(too_large[i]), 3, &value), -ERANGE);
}

static struct decimal parse(const char *text)
{
    struct decimal number;
    assert_int_equal(decimal_parse(text, strlen(text), 0, &number), 0);
    return number;
}

static void lost_digits_are_reported(void **state)
{
    (void)state;
    assert_true(parse("18446744073709551615").magnitude == UINT64_MAX);
    assert_true(parse("1.01").rounded);
    assert_false(parse("1.00").rounded);
    assert_true(parse("1.77E+18").padded);
    assert_false(parse("1.77E+2").padded);
}

static void what_an_export_writes_reads_back(void **state)
{
    (void)state;
    uint64_t seed = 1;
    struct buf text = {0};

    for (int i = 0; i < 100000; i++) {
        int64_t written = random_magnitude(&seed, 63) * (i % 2 ? -1 : 1);
        unsigned decimals = random_below(&seed, 10);
        int64_t value;
        buf_clear(&text);
        buf_put_fixed(&text, written, decimals);
        assert_int_equal(decimal_parse_i64(text.data, text.len, (int)decimals, &value), 0);
        assert_int_equal(value, written);
    }
    buf_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_scaled_exactly),
        cmocka_unit_test(other_text_and_overflow_are_refused),
        cmocka_unit_test(lost_digits_are_reported),
        cmocka_unit_test(what_an_export_writes_reads_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
