/* The growing buffer, and the small parts that go with it: arrays, errors and saturating sums. */
#include <math.h>
#include <stdlib.h>

#include "base/arith.h"
#include "base/array.h"
#include "base/buf.h"
#include "base/error.h"
#include "base/random.h"
#include "tests/unit/unit.h"

static void assert_holds(struct buf *buf, const char *expected)
{
    assert_string_equal(buf_text(buf), expected);
    assert_int_equal(buf->len, strlen(expected));
    buf_free(buf);
}

static void writes_append_across_every_growth(void **state)
{
    (void)state;
    char expected[3001] = "";
    struct buf buf = {0};
    for (size_t i = 0; i < 1000; i++) {
        buf_putc(&buf, 'a');
        buf_printf(&buf, "%zu", i % 10);
        buf_puts(&buf, "z");
        memcpy(&expected[3 * i], (char[]){'a', (char)('0' + i % 10), 'z'}, 3);
    }
    assert_holds(&buf, expected);
}

static void integers_are_exact_at_the_ends_of_their_range(void **state)
{
    (void)state;
    struct buf buf = {0};
    buf_put_u64(&buf, UINT64_MAX);
    assert_holds(&buf, "18446744073709551615");
    buf_put_i64(&buf, INT64_MIN);
    assert_holds(&buf, "-9223372036854775808");
    buf_put_i64(&buf, 0);
    assert_holds(&buf, "0");
}

static void fixed_point_keeps_every_decimal(void **state)
{
    (void)state;
    static const struct {
        int64_t value;
        unsigned decimals;
        const char *text;
    } cases[] = {
        {1500, 3, "1.500"},
        {-5, 3, "-0.005"},
        {0, 6, "0.000000"},
        {INT64_MAX, 3, "9223372036854775.807"},
        {INT64_MIN, 19, "-0.9223372036854775808"},
    };
    struct buf buf = {0};
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        buf_put_fixed(&buf, cases[i].value, cases[i].decimals);
        assert_holds(&buf, cases[i].text);
    }
}

static void doubles_are_short_and_read_back_the_same(void **state)
{
    (void)state;
    struct buf buf = {0};
    buf_put_double(&buf, 0.1);
    assert_holds(&buf, "0.1");

    uint64_t seed = 1;
    for (int i = 0; i < 5000; i++) {
        uint64_t bits = random_next(&seed);
        double value;
        memcpy(&value, &bits, sizeof(value));
        if (!isfinite(value))
            continue;
        buf_put_double(&buf, value);
        assert_true(strtod(buf_text(&buf), NULL) == value);
        buf_free(&buf);
    }
}

static void a_failure_lasts_until_the_buffer_is_cleared(void **state)
{
    (void)state;
    struct buf buf = {0};
    buf_puts(&buf, "before");
    assert_null(buf_room(&buf, SIZE_MAX));
    buf_puts(&buf, "after");
    assert_int_equal(buf.len, strlen("before"));
    assert_int_equal(buf_status(&buf), -ENOMEM);
    assert_string_equal(buf_text(&buf), "");

    buf_clear(&buf);
    buf_puts(&buf, "again");
    assert_int_equal(buf_status(&buf), 0);
    assert_holds(&buf, "again");
}

static void an_array_too_large_to_count_is_left_as_it_was(void **state)
{
    (void)state;
    int64_t *items = NULL;
    size_t capacity = 0;
    assert_int_equal(array_reserve(&items, &capacity, 3, sizeof(*items)), 0);
    const int64_t *before = items;
    assert_int_equal(array_reserve(&items, &capacity, SIZE_MAX / 8 + 2, sizeof(*items)), -ENOMEM);
    assert_ptr_equal(items, before);
    assert_int_equal(capacity, 3);
    free(items);
}

static void an_error_takes_context_before_its_own_text(void **state)
{
    (void)state;
    struct error error;
    assert_int_equal(error_set(&error, -ENOENT, "no %s", "file"), -ENOENT);
    error_format(&error, "line %d: %s", 3, error.text);
    assert_string_equal(error.text, "line 3: no file");
}

static void sums_stop_at_the_ends_of_the_range(void **state)
{
    (void)state;
    assert_int_equal(add_saturated(INT64_MAX - 1, 2), INT64_MAX);
    assert_int_equal(add_saturated(INT64_MIN + 1, -2), INT64_MIN);
    assert_int_equal(add_saturated(INT64_MAX, INT64_MIN), -1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(writes_append_across_every_growth),
        cmocka_unit_test(integers_are_exact_at_the_ends_of_their_range),
        cmocka_unit_test(fixed_point_keeps_every_decimal),
        cmocka_unit_test(doubles_are_short_and_read_back_the_same),
        cmocka_unit_test(a_failure_lasts_until_the_buffer_is_cleared),
        cmocka_unit_test(an_array_too_large_to_count_is_left_as_it_was),
        cmocka_unit_test(an_error_takes_context_before_its_own_text),
        cmocka_unit_test(sums_stop_at_the_ends_of_the_range),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
