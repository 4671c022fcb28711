/* The parts of the injection that need no CUPTI: its settings, the duty cycle and its buffers. */
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "client/inject/buffers.h"
#include "client/inject/settings.h"
#include "tests/standin/cupti/releases.h"
#include "tests/unit/unit.h"

#define NOW (1800000000 * NS_PER_SECOND) /* on the minute */

static void a_duty_cycle_is_two_durations(void **state)
{
    (void)state;
    struct inject_settings settings;
    inject_settings_parse(&settings, NULL, "1.5s/1m");
    assert_int_equal(settings.duty.on_ns, 1500 * NS_PER_MS);
    assert_int_equal(settings.duty.period_ns, NS_PER_MINUTE);

    static const char *const always_on[] = {NULL, "", "60s/1m"};
    for (size_t i = 0; i < ARRAY_LEN(always_on); i++) {
        inject_settings_parse(&settings, "", always_on[i]);
        assert_int_equal(settings.duty.period_ns, 0);
        assert_string_equal(settings.note, "");
    }
}

static void a_bad_duty_cycle_is_noted_and_ignored(void **state)
{
    (void)state;
    char lengthy[400] = "";
    memset(lengthy, '1', sizeof(lengthy) - 8);
    memcpy(lengthy + strlen(lengthy), "s/1m", sizeof("s/1m"));
    const char *const bad[] = {"10s",   "10/60",   "/60s",     "10s/",  "0s/60s",      "99ms/1s",
                               "2m/1m", "-1s/60s", "1s/2s/3s", lengthy, "1s/99999999w"};
    for (size_t i = 0; i < ARRAY_LEN(bad); i++) {
        struct inject_settings settings;
        inject_settings_parse(&settings, "whole", bad[i]);
        assert_true(settings.whole_graphs);
        assert_int_equal(settings.duty.period_ns, 0);
        assert_non_null(strstr(settings.note, "; KSTAT_DUTY is ignored"));
    }
}

static void ranks_agree_on_the_phase_after_their_first_turn(void **state)
{
    (void)state;
    const struct duty duty = {10 * NS_PER_SECOND, 60 * NS_PER_SECOND};
    static const struct {
        int64_t began_s, now_s, until_s;
        bool on;
    } cases[] = {
        {23, 23, 33, true}, {23, 32, 33, true}, {23, 33, 60, false},
        {23, 60, 70, true}, {41, 60, 70, true}, {41, 70, 120, false},
        {55, 64, 65, true}, {55, 65, 70, true}, {500, 30, 60, false}, /* the clock was set back */
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        int64_t until_ns;
        assert_int_equal(duty_is_on(&duty, NOW + cases[i].began_s * NS_PER_SECOND,
                                    NOW + cases[i].now_s * NS_PER_SECOND, &until_ns),
                         cases[i].on);
        assert_int_equal(until_ns, NOW + cases[i].until_s * NS_PER_SECOND);
    }
}

static int open_buffers(void **state)
{
    *state = calloc(1, sizeof(struct buffers));
    return *state ? buffers_open(*state) : -1;
}

static int free_buffers(void **state)
{
    free(*state);
    return 0;
}

static void buffers_are_bounded_and_reused_and_never_null(void **state)
{
    struct buffers *buffers = *state;
    uint8_t *lent[BUFFER_COUNT];
    for (int i = 0; i < BUFFER_COUNT; i++) {
        struct loan loan = buffers_lend(buffers, NOW + i);
        assert_in_range(loan.size, loan.records_max * RECORD_BYTES_MAX, BUFFER_BYTES);
        assert_true(i == 0 || loan.data >= lent[i - 1] + BUFFER_BYTES);
        lent[i] = loan.data;
    }
    struct loan token = buffers_lend(buffers, NOW);
    assert_non_null(token.data);
    assert_true(token.size <= 8);
    assert_int_equal(buffers_lent_ns(buffers, token.data), 0);

    assert_int_equal(buffers_oldest_ns(buffers), NOW);
    buffers_take_back(buffers, lent[0], 0);
    assert_int_equal(buffers_oldest_ns(buffers), NOW + 1);
    assert_ptr_equal(buffers_lend(buffers, NOW).data, lent[0]);
}

/* The limit once a program has launched at that pace for a while. */
static size_t settled_limit(struct buffers *buffers, int64_t interval_ns, int64_t duration_ns)
{
    struct loan loan = {0};
    int64_t now_ns = buffers->last_lent_ns ? buffers->last_lent_ns : NOW;
    for (int i = 0; i < 20; i++) {
        loan = buffers_lend(buffers, now_ns);
        buffers_take_back(buffers, loan.data, duration_ns);
        now_ns += (int64_t)loan.records_max * interval_ns;
    }
    return loan.records_max;
}

static void a_buffer_holds_only_a_moment_of_launches(void **state)
{
    struct buffers *buffers = *state;
    assert_int_equal(settled_limit(buffers, 5 * NS_PER_US, NS_PER_US), BUFFER_RECORDS_MAX);
    assert_int_equal(settled_limit(buffers, NS_PER_MS, NS_PER_US), 50);
    assert_int_equal(settled_limit(buffers, NS_PER_SECOND, NS_PER_US), 1);
    assert_int_equal(settled_limit(buffers, 5 * NS_PER_US, 100 * NS_PER_MS), 5);
}

static void a_loan_for_one_record_gives_cupti_little_to_zero(void **state)
{
    struct loan loan = buffers_lend(*state, NOW);
    assert_int_equal(loan.records_max, 1);
    assert_int_equal(loan.size, 8 << 10);
}

static void scarce_buffers_are_filled_whole(void **state)
{
    struct buffers *buffers = *state;
    int64_t now_ns = NOW;
    while (!buffers_are_scarce(buffers))
        assert_int_equal(buffers_lend(buffers, now_ns += NS_PER_SECOND).records_max, 1);
    assert_int_equal(buffers_lend(buffers, now_ns + NS_PER_SECOND).records_max, BUFFER_RECORDS_MAX);
}

#define WITH_BUFFERS(test) cmocka_unit_test_setup_teardown(test, open_buffers, free_buffers)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_duty_cycle_is_two_durations),
        cmocka_unit_test(a_bad_duty_cycle_is_noted_and_ignored),
        cmocka_unit_test(ranks_agree_on_the_phase_after_their_first_turn),
        WITH_BUFFERS(buffers_are_bounded_and_reused_and_never_null),
        WITH_BUFFERS(a_buffer_holds_only_a_moment_of_launches),
        WITH_BUFFERS(a_loan_for_one_record_gives_cupti_little_to_zero),
        WITH_BUFFERS(scarce_buffers_are_filled_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
