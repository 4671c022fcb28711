/* Each bucket must agree with a plain count over what was sent, by either route, or be unknown. */
#include <stdlib.h>

#include "base/array.h"
#include "base/random.h"
#include "daemon/history/strip.h"
#include "daemon/store/hourly.h"
#include "daemon/store/upkeep.h"
#include "tests/unit/store_oracle.h"
#include "tests/unit/unit.h"

/* How many buckets were checked, and how many had that figure unknown. */
struct unknowns {
    int buckets;
    int launches;
    int stats;
    int busy;
};

static void check_bucket(const struct rig *rig, const struct bucket *bucket,
                         struct question question, struct unknowns *unknowns)
{
    struct stats stats = {0};
    for (const struct sent *sent = rig->sent; sent < rig->sent + rig->sent_count; sent++)
        if (is_asked(&question, sent) && starts_in(question.window, &sent->launch))
            assert_int_equal(stats_add(&stats, &sent->launch), 0);
    int64_t occupied_ns = true_busy_ns(rig, &question);
    int64_t busy_ns = 0;
    for (question.sender = 0; question.sender < SENDERS; question.sender++)
        busy_ns += true_busy_ns(rig, &question);

    unknowns->buckets++;
    unknowns->launches += bucket->launches == UNKNOWN;
    unknowns->stats += bucket->stats_unknown;
    unknowns->busy += bucket->busy_ns == UNKNOWN || bucket->occupied_ns == UNKNOWN;
    if (bucket->launches != UNKNOWN)
        assert_int_equal(bucket->launches, stats.launches);
    if (bucket->busy_ns != UNKNOWN)
        assert_int_equal(bucket->busy_ns, busy_ns);
    if (bucket->occupied_ns != UNKNOWN)
        assert_int_equal(bucket->occupied_ns, occupied_ns);
    if (!bucket->stats_unknown) {
        assert_int_equal(bucket->stats.total_ns, stats.total_ns);
        assert_int_equal(stats_percentile_ns(&bucket->stats, 99), stats_percentile_ns(&stats, 99));
    }
    stats_free(&stats);
}

static struct unknowns check(struct rig *rig, struct window window, int64_t step_ns, bool only_odd)
{
    struct unknowns unknowns = {0};
    struct filter filter = FILTER_ALL;
    filter.since_ns = window.since_ns;
    filter.until_ns = window.until_ns;

    for (int64_t gpu = 1; gpu <= GPUS; gpu++) {
        struct selection selection;
        struct members members;
        struct reader reader = {rig->db, .catalog.wanted = only_odd ? "odd" : NULL};
        filter.gpu = gpu == 1 ? "1" : "2";
        rig_select(rig, &filter, &selection);
        assert_int_equal(members_load(&members, &reader, &selection, 0), 0);
        struct strip strip = {&reader,
                              members.window,
                              step_ns,
                              .with_stats = true,
                              .with_busy = true,
                              .members = members.items,
                              .member_count = members.count};
        if (members.count && members.window.until_ns)
            assert_int_equal(strip_fill(&strip), 0);
        for (size_t i = 0; i < strip.count; i++)
            check_bucket(rig, &strip.buckets[i],
                         (struct question){strip_window_of(&strip, i), only_odd, ANY, gpu},
                         &unknowns);
        assert_int_equal(reader.damaged.count, 0);
        strip_free(&strip);
        free(members.items);
        reader_free(&reader);
        selection_free(&selection);
    }
    return unknowns;
}

static void assert_known(struct unknowns unknowns)
{
    assert_int_equal(unknowns.launches + unknowns.stats + unknowns.busy, 0);
}

static void send_random(struct rig *rig, uint64_t *seed, int sender)
{
    struct launch launches[200];
    for (size_t i = 0; i < ARRAY_LEN(launches); i++)
        launches[i] = random_launch(seed);
    rig_send(rig, sender, launches, ARRAY_LEN(launches), 70);
    sort_sent(rig);
}

static void send_rolled(struct rig *rig)
{
    uint64_t seed = 2;
    for (int sender = 0; sender < SENDERS; sender++)
        send_random(rig, &seed, sender);
    rig_roll_up(rig, UPKEEP_EVERYTHING);
}

static void shed_all(struct rig *rig)
{
    rig_execute(rig, "DELETE FROM chunks; UPDATE cells SET stored = 0, chunks = 0, chunk_bytes = 0,"
                     " shed_until_ns = last_ns");
}

static void buckets_agree_with_what_was_sent(void **state)
{
    static const int64_t steps_s[] = {3, 7, 30, 60, 90, 120, 420, 3600};
    struct rig *rig = *state;
    uint64_t seed = 1;
    for (int round = 0; round < 5; round++) {
        send_random(rig, &seed, round % SENDERS);
        if (round % 2)
            rig_roll_up(rig, UPKEEP_EVERYTHING);
        for (size_t i = 0; i < ARRAY_LEN(steps_s); i++) {
            int64_t a = random_time(&seed);
            int64_t b = random_time(&seed);
            struct window window = {min_i64(a, b), max_i64(a, b)};
            struct unknowns whole = check(rig, WINDOW_ALL, steps_s[i] * NS_PER_SECOND, false);
            assert_true(whole.buckets >= GPUS * 660 / steps_s[i]);
            assert_known(whole);
            assert_known(check(rig, window, steps_s[i] * NS_PER_SECOND, false));
            assert_known(check(rig, window, steps_s[i] * NS_PER_SECOND, true));
        }
    }
}

static void whole_minutes_decode_no_chunk(void **state)
{
    send_rolled(*state);
    rig_execute(*state, "UPDATE chunks SET data = x'00'");
    assert_known(check(*state, WINDOW_ALL, NS_PER_MINUTE, false));
    assert_known(check(*state, WINDOW_ALL, NS_PER_DAY, false));
}

static void no_detail_is_made_up_for_launches_that_are_gone(void **state)
{
    send_rolled(*state);
    shed_all(*state);
    assert_known(check(*state, WINDOW_ALL, NS_PER_MINUTE, false));

    /* Three of the minutes have no starts. */
    struct unknowns fine = check(*state, WINDOW_ALL, 10 * NS_PER_SECOND, false);
    assert_in_range(fine.launches, GPUS * 9 * 6, fine.buckets - GPUS * 2 * 6);
    struct unknowns odd = check(*state, WINDOW_ALL, NS_PER_MINUTE, true);
    assert_int_equal(odd.launches + odd.stats, 0);
    assert_true(odd.busy >= GPUS * 9);
}

static void an_hour_leaves_counts_and_busy_time_by_the_minute(void **state)
{
    struct rig *rig = *state;
    struct editor editor = {.reader.db = rig->db, .writer = rig->writer};
    send_rolled(rig);
    shed_all(rig);
    for (int64_t track_id = 1; track_id <= rig_value(rig, "SELECT max(id) FROM tracks"); track_id++)
        assert_true(hourly_fold(&editor, track_id, BASE_NS / NS_PER_HOUR) >= 0);
    reader_free(&editor.reader);
    assert_int_equal(rig_value(rig, "SELECT count(*) FROM segments"), 0);

    struct unknowns minutes = check(rig, WINDOW_ALL, NS_PER_MINUTE, false);
    assert_int_equal(minutes.launches + minutes.busy, 0);
    assert_true(minutes.stats >= GPUS * 9);
    assert_true(check(rig, WINDOW_ALL, NS_PER_MINUTE, true).launches >= GPUS * 9);
    assert_known(check(rig, WINDOW_ALL, NS_PER_HOUR, false));
}

static void a_minute_of_several_slices_counts_each_launch_once(void **state)
{
    struct rig *rig = *state;
    size_t count = 150000;
    struct launch *launches = calloc(count, sizeof(*launches));
    assert_non_null(launches);
    for (size_t i = 0; i < count; i++) {
        launches[i] = plain_launch(BASE_NS + (int64_t)i / 3 * NS_PER_MS, (int64_t)i * 10);
        launches[i].gpu = 1;
    }
    rig_send(rig, 0, launches, count, count);
    free(launches);
    struct unknowns unknowns = check(rig, WINDOW_ALL, 20 * NS_PER_SECOND, false);
    assert_int_equal(unknowns.buckets, 3);
    assert_known(unknowns);
}

static void the_ends_of_time_have_buckets(void **state)
{
    struct launch launches[] = {
        plain_launch(0, 5),
        plain_launch(INT64_MAX - 1 - DURATION_MAX_NS, DURATION_MAX_NS),
        plain_launch(INT64_MAX - 1, UNKNOWN),
    };
    for (size_t i = 0; i < ARRAY_LEN(launches); i++)
        launches[i].gpu = 1;
    rig_send(*state, 0, launches, ARRAY_LEN(launches), 3);
    assert_int_equal(check(*state, WINDOW_ALL, 20000 * NS_PER_DAY, false).buckets, 6);
    assert_int_equal(check(*state, WINDOW_ALL, INT64_MAX - 7, false).buckets, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(buckets_agree_with_what_was_sent),
        RIG_TEST(whole_minutes_decode_no_chunk),
        RIG_TEST(no_detail_is_made_up_for_launches_that_are_gone),
        RIG_TEST(an_hour_leaves_counts_and_busy_time_by_the_minute),
        RIG_TEST(a_minute_of_several_slices_counts_each_launch_once),
        RIG_TEST(the_ends_of_time_have_buckets),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
