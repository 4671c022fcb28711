#include <errno.h>

#include "base/array.h"
#include "proto/query.h"
#include "tests/unit/unit.h"

static void assert_is(const struct filter *filter, const char *expected)
{
    json_t *wanted = json_loads(expected, 0, NULL);
    json_t *actual = filter_to_json(filter);
    assert_true(json_equal(actual, wanted));
    json_decref(actual);
    json_decref(wanted);
}

static void every_key_reaches_its_field_and_comes_back(void **state)
{
    (void)state;
    static const char text[] =
        "{\"since_ns\": 1700000000123456789, \"until_ns\": 9223372036854775807, \"window_ns\": 3,"
        " \"rank\": -1, \"pid\": 5, \"uid\": 0, \"job\": \"j\", \"gpu\": \"\", \"kernel\": \"k\"}";
    json_t *object = json_loads(text, 0, NULL);
    struct filter filter;
    struct error error;
    assert_int_equal(filter_from_json(object, &filter, &error), 0);
    assert_int_equal(filter.since_ns, 1700000000123456789);
    assert_int_equal(filter.until_ns, INT64_MAX);
    assert_int_equal(filter.window_ns, 3);
    assert_int_equal(filter.rank, UNKNOWN);
    assert_int_equal(filter.pid, 5);
    assert_int_equal(filter.uid, 0);
    assert_string_equal(filter.job, "j");
    assert_string_equal(filter.gpu, "");
    assert_string_equal(filter.kernel, "k");
    assert_is(&filter, text);
    json_decref(object);
}

static void no_filter_and_null_values_select_everything(void **state)
{
    (void)state;
    struct filter filter = {0};
    struct error error;
    assert_int_equal(filter_from_json(NULL, &filter, &error), 0);
    assert_is(&filter, "{}");

    json_t *object = json_pack("{snsn}", "job", "rank");
    assert_int_equal(filter_from_json(object, &filter, &error), 0);
    assert_is(&filter, "{}");
    json_decref(object);
}

static void a_text_that_is_not_utf8_is_sent_repaired(void **state)
{
    (void)state;
    struct filter filter = FILTER_ALL;
    filter.kernel = "caf\xe9";
    assert_is(&filter, "{\"kernel\": \"caf\\\\xe9\"}");
}

static void a_wrong_filter_is_refused_with_the_reason(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"[]", "\"filter\" must be an object"},
        {"{\"jobs\": \"a\"}", "there is no filter \"jobs\""},
        {"{\"job\": 7}", "the filter's \"job\" must be a string"},
        {"{\"rank\": \"7\"}", "the filter's \"rank\" must be an integer"},
        {"{\"since_ns\": 1.7e18}", "the filter's \"since_ns\" must be an integer"},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        json_t *object = json_loads(cases[i][0], 0, NULL);
        struct filter filter;
        struct error error;
        assert_int_equal(filter_from_json(object, &filter, &error), -EINVAL);
        assert_string_equal(error.text, cases[i][1]);
        json_decref(object);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_key_reaches_its_field_and_comes_back),
        cmocka_unit_test(no_filter_and_null_values_select_everything),
        cmocka_unit_test(a_text_that_is_not_utf8_is_sent_repaired),
        cmocka_unit_test(a_wrong_filter_is_refused_with_the_reason),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
