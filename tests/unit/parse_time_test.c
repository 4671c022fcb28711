#include <errno.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/parse_time.h"
#include "tests/unit/unit.h"

/* 2025-06-30 at midnight UTC, and a moment at 10:00 that day. */
#define MIDNIGHT (INT64_C(1751241600) * NS_PER_SECOND)
#define NOW (MIDNIGHT + 10 * NS_PER_HOUR + 7)
#define AT_0312 (MIDNIGHT + 3 * NS_PER_HOUR + 12 * NS_PER_MINUTE)

#define BERLIN "CET-1CEST,M3.5.0,M10.5.0/3"

static void assert_time_at(const char *zone, int64_t now_ns, const char *text, int64_t expected)
{
    int64_t ns = 0;
    setenv("TZ", zone, 1);
    int rc = parse_time(text, now_ns, &ns);
    if (rc != 0 || ns != expected)
        fail_msg("'%s' gave %d and %lld, not %lld", text, rc, (long long)ns, (long long)expected);
}

static void assert_time(const char *zone, const char *text, int64_t expected)
{
    assert_time_at(zone, NOW, text, expected);
}

static void assert_refused(const char *text, int expected)
{
    int64_t ns = 42;
    int rc = parse_time(text, NOW, &ns);
    if (rc != expected || ns != 42)
        fail_msg("'%s' gave %d and %lld", text, rc, (long long)ns);
}

static void durations_add_up_their_parts_exactly(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        int64_t ns;
    } cases[] = {
        {"0s", 0},
        {"7ns", 7},
        {"1.5us", 1500},
        {"250ms", 250 * NS_PER_MS},
        {"1.000000001s", NS_PER_SECOND + 1},
        {"0.9999999999s", NS_PER_SECOND - 1},
        {"0.1h", 6 * NS_PER_MINUTE},
        {"1h30m", 90 * NS_PER_MINUTE},
        {"2 days 1 hour", 49 * NS_PER_HOUR},
        {"1w", 7 * NS_PER_DAY},
        {"9223372036854775807ns", INT64_MAX},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        int64_t ns = -1;
        assert_int_equal(parse_duration(cases[i].text, &ns), 0);
        assert_int_equal(ns, cases[i].ns);
    }

    int64_t ns;
    assert_int_equal(parse_duration("9223372036854775808ns", &ns), -ERANGE);
    assert_int_equal(parse_duration("15000w 15000w", &ns), -ERANGE);
    assert_int_equal(parse_duration("5m ago", &ns), -EINVAL);
    assert_int_equal(parse_duration("1h30", &ns), -EINVAL);
}

static void relative_times_count_back_from_now(void **state)
{
    (void)state;
    assert_time("UTC0", "now", NOW);
    assert_time("UTC0", "15m", NOW - 15 * NS_PER_MINUTE);
    assert_time("UTC0", "-15m", NOW - 15 * NS_PER_MINUTE);
    assert_time("UTC0", "2h ago", NOW - 2 * NS_PER_HOUR);
    assert_time("UTC0", "3 minutes ago", NOW - 3 * NS_PER_MINUTE);
    assert_time("UTC0", "today", MIDNIGHT);
    assert_time(BERLIN, "yesterday", MIDNIGHT - 26 * NS_PER_HOUR);
}

static void epoch_seconds_keep_every_nanosecond(void **state)
{
    (void)state;
    assert_time(BERLIN, "@0", 0);
    assert_time(BERLIN, "@1766650000.000000001", INT64_C(1766650000000000001));
    assert_time(BERLIN, "@1766650000.5", INT64_C(1766650000500000000));
    assert_time(BERLIN, "@9223372036.854775807", INT64_MAX);
    assert_refused("@9223372036.854775808", -ERANGE);
    assert_refused("@1766650000000000001", -ERANGE);
}

static void a_time_of_day_is_the_last_one_that_has_passed(void **state)
{
    (void)state;
    assert_time("UTC0", "03:12", AT_0312);
    assert_time("UTC0", "3:12:45.25", AT_0312 + 45250 * NS_PER_MS);
    assert_time("UTC0", "10:00", NOW - 7);
    assert_time("UTC0", "10:01", NOW - 7 + NS_PER_MINUTE - NS_PER_DAY);
    assert_time(BERLIN, "03:12", AT_0312 - 2 * NS_PER_HOUR);
    assert_time(BERLIN, "03:12Z", AT_0312);
    assert_time("UTC0", "22:00-11:00", MIDNIGHT + 9 * NS_PER_HOUR);
}

static void yesterday_keeps_its_own_offset_when_the_clocks_change(void **state)
{
    (void)state;
    int64_t march_30 = INT64_C(1743292800) * NS_PER_SECOND;
    assert_time_at(BERLIN, march_30 + 10 * NS_PER_HOUR, "23:00", march_30 - 2 * NS_PER_HOUR);
}

static void iso_8601_is_local_unless_it_names_a_zone(void **state)
{
    (void)state;
    assert_time(BERLIN, "2025-06-30", MIDNIGHT - 2 * NS_PER_HOUR);
    assert_time(BERLIN, "2025-06-30 03:12", AT_0312 - 2 * NS_PER_HOUR);
    assert_time(BERLIN, "2025-01-01T01:00:00", INT64_C(1735689600) * NS_PER_SECOND);
    assert_time(BERLIN, "2025-06-30T03:12:00.000000001Z", AT_0312 + 1);
    assert_time(BERLIN, "2025-06-30T03:12:00,5+00:00", AT_0312 + 500 * NS_PER_MS);
    assert_time(BERLIN, "2025-06-30 03:12:00 UTC", AT_0312);
    assert_time(BERLIN, "2025-06-30T08:42+05:30", AT_0312);
    assert_time(BERLIN, "2025-06-29T20:12:00-0700", AT_0312);
    assert_time(BERLIN, "20250630T031200Z", AT_0312);
    assert_time(BERLIN, "2024-02-29T00Z", INT64_C(1709164800) * NS_PER_SECOND);
    assert_time(BERLIN, "1969-12-31T23:59:59Z", -NS_PER_SECOND);
}

static void what_is_no_time_is_refused(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "",
        "15",
        "m",
        "15x",
        "1.m",
        "-5m ago",
        "5m agony",
        "@",
        "@-1",
        "@1.",
        "@1e9",
        "24:00",
        "03:60",
        "03:1",
        "03:12.5",
        "03:12:",
        "03:12pm",
        "2025-02-29",
        "2025-13-01",
        "2025-00-10",
        "2025-06-00",
        "2025-0630",
        "2025-06-30T",
        "2025-06-30T03:12+",
        "2025-06-30T03:12Zulu",
    };
    for (size_t i = 0; i < ARRAY_LEN(texts); i++)
        assert_refused(texts[i], -EINVAL);
    assert_refused("2263-01-01", -ERANGE);
    assert_refused("99999999999999999999d", -ERANGE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(durations_add_up_their_parts_exactly),
        cmocka_unit_test(relative_times_count_back_from_now),
        cmocka_unit_test(epoch_seconds_keep_every_nanosecond),
        cmocka_unit_test(a_time_of_day_is_the_last_one_that_has_passed),
        cmocka_unit_test(yesterday_keeps_its_own_offset_when_the_clocks_change),
        cmocka_unit_test(iso_8601_is_local_unless_it_names_a_zone),
        cmocka_unit_test(what_is_no_time_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
