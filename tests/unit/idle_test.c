/* The sweep against a plain array that has a place for each nanosecond. */
#include "base/random.h"
#include "daemon/store/idle.h"
#include "tests/unit/unit.h"

enum {
    TICKS = 400,
    LAUNCHES = 30,
};

struct ticks {
    bool busy[2 * TICKS];
    bool unknown[2 * TICKS];
    bool idle[2 * TICKS];
};

static void mark(bool *ticks, int64_t from, int64_t until)
{
    for (int64_t at = from; at < until; at++)
        ticks[at] = true;
}

static int take_gap(void *context, const struct gap *gap)
{
    int64_t end_ns = gap->start_ns + gap->length_ns;
    assert_true(gap->length_ns > 0);
    assert_true(!gap->before.launch.shape || launch_end_ns(&gap->before.launch) == gap->start_ns);
    assert_true(!gap->after.launch.shape || gap->after.launch.start_ns == end_ns);
    if (context)
        mark(((struct ticks *)context)->idle, gap->start_ns, end_ns);
    return 0;
}

static void make_launches(struct entry *entries, struct ticks *ticks, uint64_t *random)
{
    for (int64_t i = 0, start = 0; i < LAUNCHES; i++, start += random_below(random, 13)) {
        int64_t duration = random_below(random, 12) ? (int64_t)random_below(random, 9) : UNKNOWN;
        entries[i] = (struct entry){{start, duration, random_below(random, 3), .shape = 1}, 1};
        mark(ticks->busy, start, start + duration);
    }
    for (size_t i = 0; i < LAUNCHES; i++) {
        size_t next = i + 1;
        while (next < LAUNCHES && entries[next].launch.stream != entries[i].launch.stream)
            next++;
        if (entries[i].launch.duration_ns == UNKNOWN)
            mark(ticks->unknown, entries[i].launch.start_ns,
                 next < LAUNCHES ? entries[next].launch.start_ns : TICKS);
    }
}

static struct blind make_blind(const struct entry *entries, struct ticks *ticks, uint64_t *random)
{
    int64_t from = random_below(random, TICKS / 2);
    struct blind blind = {from, from + 1 + random_below(random, 20),
                          random_below(random, 2) ? TICKS : 0};
    size_t next = 0;
    while (next < LAUNCHES && entries[next].launch.start_ns < blind.until_ns)
        next++;
    mark(ticks->unknown, from, blind.until_ns);
    if (blind.lingers_ns)
        mark(ticks->unknown, from, next < LAUNCHES ? entries[next].launch.start_ns : TICKS);
    return blind;
}

static void check_one(uint64_t *random)
{
    struct ticks ticks = {0};
    struct entry entries[LAUNCHES];
    struct window span = {random_below(random, 60), 100 + random_below(random, 200)};
    struct idle_sweep sweep = {span, take_gap, .context = &ticks};

    make_launches(entries, &ticks, random);
    for (uint32_t blinds = random_below(random, 5); blinds > 0; blinds--)
        assert_int_equal(idle_add_blind(&sweep, make_blind(entries, &ticks, random)), 0);
    for (size_t i = 0; i < LAUNCHES; i++)
        assert_int_equal(idle_add_launch(&sweep, &entries[i], TICKS), 0);
    assert_int_equal(idle_finish(&sweep), 0);

    int64_t busy = 0;
    int64_t idle = 0;
    for (int64_t at = span.since_ns; at < span.until_ns; at++) {
        assert_int_equal(ticks.idle[at], !ticks.busy[at] && !ticks.unknown[at]);
        busy += ticks.busy[at];
        idle += ticks.idle[at];
    }
    assert_int_equal(sweep.busy_ns, busy);
    assert_int_equal(sweep.idle_ns, idle);
    assert_int_equal(sweep.unknown_ns, span.until_ns - span.since_ns - busy - idle);
    idle_free(&sweep);
}

static void each_nanosecond_is_busy_idle_or_unknown(void **state)
{
    uint64_t random = 1;
    (void)state;
    for (int round = 0; round < 3000; round++)
        check_one(&random);
}

static void too_many_blinds_are_joined_and_none_is_lost(void **state)
{
    int64_t count = INT64_C(3) * BLINDS_MAX;
    struct idle_sweep sweep = {{0, 2 * count}, .on_gap = take_gap};
    (void)state;
    for (int64_t i = 0; i < count; i++)
        assert_int_equal(idle_add_blind(&sweep, (struct blind){2 * i, 2 * i + 1, 0}), 0);
    assert_in_range(sweep.blind_count, 1, BLINDS_MAX);
    size_t kept = sweep.blind_count;
    assert_int_equal(idle_finish(&sweep), 0);
    assert_int_equal(sweep.idle_ns, kept);
    idle_free(&sweep);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_nanosecond_is_busy_idle_or_unknown),
        cmocka_unit_test(too_many_blinds_are_joined_and_none_is_lost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
