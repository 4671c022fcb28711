#include <stdlib.h>
#include <time.h>

#include "ctl/output/units.h"
#include "tests/unit/unit.h"

static void assert_shown(const char *json, enum unit unit, const char *expected)
{
    json_t *value = json_loads(json, JSON_DECODE_ANY, NULL);
    assert_non_null(value);
    struct buf out = {0};
    units_put_value(&out, value, unit);
    assert_string_equal(buf_text(&out), expected);
    buf_free(&out);
    json_decref(value);
}

static void durations_have_three_digits_and_round_into_the_next_unit(void **state)
{
    (void)state;
    assert_shown("0", UNIT_DURATION, "0 ns");
    assert_shown("999", UNIT_DURATION, "999 ns");
    assert_shown("1500", UNIT_DURATION, "1.50 us");
    assert_shown("9996", UNIT_DURATION, "10.0 us");
    assert_shown("99960", UNIT_DURATION, "100 us");
    assert_shown("999600", UNIT_DURATION, "1.00 ms");
    assert_shown("12345678901", UNIT_DURATION, "12.3 s");
    assert_shown("125000000000", UNIT_DURATION, "2m 05s");
    assert_shown("3660000000000", UNIT_DURATION, "1h 01m");
    assert_shown("9223372036854775807", UNIT_DURATION, "106751d 23h");
}

static void sizes_are_powers_of_1024(void **state)
{
    (void)state;
    assert_shown("512", UNIT_BYTES, "512 B");
    assert_shown("49152", UNIT_BYTES, "48.0 KiB");
    assert_shown("10737418240", UNIT_BYTES, "10.0 GiB");
    assert_shown("9223372036854775807", UNIT_BYTES, "8.00 EiB");
}

static void counts_mark_their_thousands_and_ids_do_not(void **state)
{
    (void)state;
    assert_shown("999", UNIT_COUNT, "999");
    assert_shown("1000", UNIT_COUNT, "1,000");
    assert_shown("123456789", UNIT_COUNT, "123,456,789");
    assert_shown("\"18446744073709551615\"", UNIT_COUNT, "18,446,744,073,709,551,615");
    assert_shown("123456", UNIT_ID, "123456");
}

static void a_fraction_never_rounds_to_nothing_or_everything(void **state)
{
    (void)state;
    assert_shown("0", UNIT_FRACTION, "0%");
    assert_shown("0.00001", UNIT_FRACTION, "<0.1%");
    assert_shown("0.375", UNIT_FRACTION, "37.5%");
    assert_shown("0.99999", UNIT_FRACTION, "99.9%");
    assert_shown("1.0", UNIT_FRACTION, "100%");
}

static void times_are_local(void **state)
{
    (void)state;
    setenv("TZ", "IST-5:30", 1);
    tzset();
    assert_shown("1751253120000001999", UNIT_TIME, "2025-06-30 08:42:00");
    assert_shown("1751253120000001999", UNIT_INSTANT, "2025-06-30 08:42:00.000001");
}

static void dimensions_lose_only_their_trailing_ones(void **state)
{
    (void)state;
    assert_shown("[1, 1, 1]", UNIT_DIMS, "1");
    assert_shown("[32, 4, 1]", UNIT_DIMS, "32x4");
    assert_shown("[1, 1, 8]", UNIT_DIMS, "1x1x8");
}

static void texts_are_printable_and_unknown_is_nothing(void **state)
{
    (void)state;
    assert_shown("\"a\\u001b[2J\\n\"", UNIT_TEXT, "a\\x1b[2J\\n");
    assert_shown("[\"warps\", \"blocks\"]", UNIT_TEXT, "warps,blocks");
    assert_shown("true", UNIT_TEXT, "yes");
    assert_shown("null", UNIT_DURATION, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(durations_have_three_digits_and_round_into_the_next_unit),
        cmocka_unit_test(sizes_are_powers_of_1024),
        cmocka_unit_test(counts_mark_their_thousands_and_ids_do_not),
        cmocka_unit_test(a_fraction_never_rounds_to_nothing_or_everything),
        cmocka_unit_test(times_are_local),
        cmocka_unit_test(dimensions_lose_only_their_trailing_ones),
        cmocka_unit_test(texts_are_printable_and_unknown_is_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
