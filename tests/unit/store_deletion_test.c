/* Whatever is shed, made hourly or purged, in any order and with launches coming late, every figure
 * is either right for the window that the answer names, or is unknown. */
#include <stdlib.h>

#include "base/random.h"
#include "daemon/store/busy.h"
#include "daemon/store/hourly.h"
#include "daemon/store/playback.h"
#include "daemon/store/purge.h"
#include "daemon/store/reach.h"
#include "daemon/store/shed.h"
#include "daemon/store/upkeep.h"
#include "tests/unit/store_oracle.h"
#include "tests/unit/unit.h"

#define BASE_HOUR (BASE_NS / NS_PER_HOUR)

/* What the checks have come across, so that none passes for want of cases. */
static struct {
    int widened;
    int hourly;
    int busy_known_without_chunks;
    int busy_unknown;
} seen;

static bool busy_may_keep_purged_time;

static void shed(struct rig *rig, int64_t bytes)
{
    struct editor editor = {.reader.db = rig->db, .writer = rig->writer};
    assert_in_range(shed_chunks(&editor, &(struct shed_order){.bytes = bytes}), 0, 1);
    reader_free(&editor.reader);
}

static void fold(struct rig *rig, int64_t track_id)
{
    struct editor editor = {.reader.db = rig->db, .writer = rig->writer};
    int rc = hourly_fold(&editor, track_id, BASE_HOUR);
    assert_true(rc == 0 || rc == -ESTALE);
    reader_free(&editor.reader);
}

static void select_window(struct rig *rig, struct reader *reader, struct window window, bool widen,
                          struct selection *selection, struct reach *reach)
{
    struct filter filter = FILTER_ALL;
    struct vantage vantage = {rig->now_ns, true, NULL};
    filter.since_ns = window.since_ns;
    filter.until_ns = window.until_ns;
    assert_int_equal(reach_select(selection, reach, reader, &filter, &vantage, widen), 0);
}

/* Returns whether it is known. */
static bool check_busy(const struct rig *rig, struct reader *reader, const struct busy_group *group,
                       const struct question *question)
{
    int64_t busy_ns;
    assert_int_equal(busy_measure(reader, group, question->window, &busy_ns), 0);
    if (busy_ns != UNKNOWN && busy_may_keep_purged_time)
        assert_true(busy_ns >= true_busy_ns(rig, question));
    else if (busy_ns != UNKNOWN)
        assert_int_equal(busy_ns, true_busy_ns(rig, question));
    return busy_ns != UNKNOWN;
}

static bool check_gpu(const struct rig *rig, struct reader *reader,
                      const struct selection *selection, const struct question *question)
{
    int64_t ids[SENDERS];
    struct busy_group group = {ids, 0, UNKNOWN, 0};
    for (const struct track *track = selection->tracks;
         track < selection->tracks + selection->track_count; track++) {
        if (track->gpu_index != question->gpu)
            continue;
        ids[group.count++] = track->id;
        group.gpu_id = track->gpu_id;
        group.longest_ns = max_i64(group.longest_ns, selection_owner(track)->longest_ns);
    }
    return check_busy(rig, reader, &group, question);
}

/* Returns whether all busy times are known. */
static bool check_totals(struct rig *rig, struct window asked, bool only_odd)
{
    struct reader reader = {rig->db, .catalog.wanted = only_odd ? "odd" : NULL};
    struct selection selection;
    struct reach reach;
    select_window(rig, &reader, asked, true, &selection, &reach);

    struct window window = selection.window;
    assert_int_equal(reach.widened, memcmp(&window, &asked, sizeof(window)) != 0);
    assert_true(window.since_ns == asked.since_ns ||
                (window.since_ns < asked.since_ns && window.since_ns % NS_PER_MINUTE == 0));
    assert_true(window.until_ns == asked.until_ns ||
                (window.until_ns > asked.until_ns && window.until_ns % NS_PER_MINUTE == 0));

    bool known = true;
    for (size_t i = 0; i < selection.track_count; i++) {
        const struct track *track = &selection.tracks[i];
        struct question question = {window, only_odd, track->process->rank, track->gpu_index};
        struct busy_group own = {&track->id, 1, UNKNOWN, selection_owner(track)->longest_ns};
        assert_true_stats(rig, &reader, track, &question);
        known &= check_busy(rig, &reader, &own, &question);
    }
    for (int64_t gpu = 1; gpu <= GPUS; gpu++)
        known &=
            check_gpu(rig, &reader, &selection, &(struct question){window, only_odd, ANY, gpu});
    assert_false(reader.overtaken);

    seen.widened += reach.widened;
    seen.hourly += reach.resolution == RESOLUTION_HOUR;
    seen.busy_known_without_chunks += known && reach.resolution != RESOLUTION_LAUNCH;
    seen.busy_unknown += !known;
    reader_free(&reader);
    selection_free(&selection);
    return known;
}

static void check_all_is_listed_from_when_it_says(struct rig *rig)
{
    struct reader reader = {rig->db, .stored_only = true};
    struct selection selection;
    struct reach reach;
    struct playback playback;
    struct launch_view view;
    select_window(rig, &reader, WINDOW_ALL, false, &selection, &reach);

    struct window window = {max_i64(reach.exportable_from_ns, 0), INT64_MAX};
    assert_int_equal(playback_open(&playback, &selection, window), 0);
    for (const struct sent *sent = rig->sent; sent < rig->sent + rig->sent_count; sent++) {
        if (!starts_in(window, &sent->launch))
            continue;
        assert_int_equal(playback_next(&playback, &reader, &view), 1);
        assert_int_equal(view.launch->start_ns, sent->launch.start_ns);
    }
    assert_int_equal(playback_next(&playback, &reader, &view), 0);
    playback_free(&playback);
    reader_free(&reader);
    selection_free(&selection);
}

static struct window random_window(uint64_t *seed)
{
    int64_t a = random_time(seed) + random_below(seed, 4) * NS_PER_MINUTE;
    int64_t b = random_time(seed);
    return (struct window){min_i64(a, b), max_i64(a, b)};
}

static void check_everything(struct rig *rig, uint64_t *seed)
{
    sort_sent(rig);
    (void)check_totals(rig, WINDOW_ALL, false);
    for (int i = 0; i < 5; i++)
        (void)check_totals(rig, random_window(seed), i == 0);
    check_all_is_listed_from_when_it_says(rig);
    rig_assert_sums(rig);
}

static void send_random(struct rig *rig, uint64_t *seed)
{
    struct launch launches[100];
    size_t count = 1 + random_below(seed, 100);
    for (size_t i = 0; i < count; i++)
        launches[i] = i % 7 == 6 ? launches[i - 1] : random_launch(seed);
    rig_send(rig, (int)random_below(seed, SENDERS), launches, count, 1 + random_below(seed, 60));
}

static void take_random_step(struct rig *rig, uint64_t *seed, bool may_shed)
{
    uint32_t step = random_below(seed, 8);
    if (step < 2)
        send_random(rig, seed);
    else if (step == 2)
        rig_reopen(rig);
    else if (step == 3)
        fold(rig, 1 + random_below(seed, SENDERS * GPUS));
    else if (step < 6 || !may_shed)
        rig_roll_up(rig, UPKEEP_EVERYTHING);
    else
        shed(rig, 1 + random_below(seed, 1500));
}

static void figures_are_right_or_unknown_whatever_is_shed(void **state)
{
    for (uint64_t first_seed = 1; first_seed <= 12; first_seed++) {
        uint64_t seed = first_seed;
        print_message("seed %d\n", (int)first_seed);
        send_random(*state, &seed);
        for (int round = 0; round < 25; round++) {
            take_random_step(*state, &seed, true);
            check_everything(*state, &seed);
        }
        assert_int_equal(rig_teardown(state) | rig_setup(state), 0);
    }
    assert_true(seen.widened > 50 && seen.hourly > 50);
    assert_true(seen.busy_known_without_chunks > 50 && seen.busy_unknown > 50);
}

/* Three processes share a GPU, and no minute is ever whole in chunks. The launches of a round come
 * in any order, and run into the next round. */
static void busy_time_stays_exact_when_a_minute_is_shed_as_it_fills(void **state)
{
    struct rig *rig = *state;
    uint64_t seed = 2;
    for (int64_t round = 0; round < 40; round++) {
        for (int sender = 0; sender < SENDERS; sender++) {
            struct launch launches[50];
            for (int64_t i = 0; i < 50; i++)
                launches[i] = plain_launch(BASE_NS + round * 5 * NS_PER_SECOND +
                                               5 * (int64_t)random_below(&seed, NS_PER_SECOND),
                                           random_magnitude(&seed, 29));
            rig_send(rig, sender, launches, 50, 10);
        }
        if (round % 3 == 0)
            rig_roll_up(rig, UPKEEP_EVERYTHING);
        while (rig_value(rig, "SELECT sum(stored) FROM cells") > 1000)
            shed(rig, 200);
    }
    sort_sent(rig);
    assert_true(check_totals(rig, WINDOW_ALL, false));

    while (rig_value(rig, "SELECT count(*) FROM chunks"))
        shed(rig, 200);
    assert_true(check_totals(rig, WINDOW_ALL, false));
    assert_true(check_totals(
        rig, (struct window){BASE_NS + 70 * NS_PER_SECOND, BASE_NS + 130 * NS_PER_SECOND}, false));
    assert_false(check_totals(rig, WINDOW_ALL, true));
}

static int64_t forget_sent(struct rig *rig, struct window window, int sender)
{
    size_t kept = 0;
    for (size_t i = 0; i < rig->sent_count; i++)
        if (rig->sent[i].sender != sender || !starts_in(window, &rig->sent[i].launch))
            rig->sent[kept++] = rig->sent[i];
    int64_t gone = (int64_t)(rig->sent_count - kept);
    rig->sent_count = kept;
    return gone;
}

static struct purge_count purge(struct rig *rig, struct window window, int sender)
{
    struct filter filter = FILTER_ALL;
    struct selection selection;
    struct reader reader = {.db = rig->db};
    struct purge_count foreseen = {0};
    struct purge_count count = {0};
    filter.since_ns = window.since_ns;
    filter.until_ns = window.until_ns;
    filter.rank = sender;
    rig_select(rig, &filter, &selection);
    for (size_t i = 0; i < selection.process_count; i++) {
        const struct selected_process *owner = &selection.processes[i];
        assert_int_equal(purge_preview(&reader, &selection, owner, &foreseen), 0);
        assert_int_equal(purge_process(rig->writer, &selection, owner, &count), 0);
    }
    assert_memory_equal(&foreseen, &count, sizeof(count));
    reader_free(&reader);
    selection_free(&selection);
    return count;
}

static void a_purge_takes_exactly_its_window(void **state)
{
    busy_may_keep_purged_time = true;
    for (uint64_t first_seed = 1; first_seed <= 6; first_seed++) {
        struct rig *rig = *state;
        uint64_t seed = first_seed;

        /* These keep each process from going whole. */
        struct launch late = plain_launch(BASE_NS + 30 * NS_PER_MINUTE, 1);
        for (int sender = 0; sender < SENDERS; sender++)
            rig_send(rig, sender, &late, 1, 1);

        for (int round = 0; round < 10; round++) {
            for (int i = 0; i < 4; i++)
                take_random_step(rig, &seed, false);
            struct window window = random_window(&seed);
            int sender = (int)random_below(&seed, SENDERS);
            struct purge_count count = purge(rig, window, sender);
            assert_int_equal(count.launches, forget_sent(rig, window, sender));
            assert_int_equal(count.staying, 0);
            check_everything(rig, &seed);
        }
        assert_int_equal(rig_teardown(state) | rig_setup(state), 0);
    }
    busy_may_keep_purged_time = false;
}

static void a_purge_leaves_a_rollup_that_it_cannot_cut(void **state)
{
    struct rig *rig = *state;
    uint64_t seed = 3;
    struct launch launches[18];
    for (int64_t i = 0; i < 18; i++)
        launches[i] = plain_launch(BASE_NS + i * 10 * NS_PER_SECOND, 5);
    rig_send(rig, 0, launches, 18, 18);
    while (rig_value(rig, "SELECT count(*) FROM chunks"))
        shed(rig, 1000);

    struct window window = {BASE_NS + 30 * NS_PER_SECOND, BASE_NS + 2 * NS_PER_MINUTE};
    struct purge_count count = purge(rig, window, 0);
    assert_int_equal(count.launches, 6);
    assert_int_equal(count.staying, 6);
    forget_sent(rig, (struct window){BASE_NS + NS_PER_MINUTE, window.until_ns}, 0);
    check_everything(rig, &seed);

    fold(rig, 1);
    count = purge(rig, (struct window){1, window.until_ns}, 0);
    assert_int_equal(count.launches, 0);
    assert_int_equal(count.staying, 6);
    check_everything(rig, &seed);
}

static void a_purged_process_leaves_no_row_behind(void **state)
{
    struct rig *rig = *state;
    uint64_t seed = 4;
    for (int i = 0; i < 40; i++)
        take_random_step(rig, &seed, true);
    for (int sender = 0; sender < SENDERS; sender++)
        assert_int_equal(purge(rig, WINDOW_ALL, sender).launches,
                         forget_sent(rig, WINDOW_ALL, sender));
    rig_assert_sums(rig);
    rig_assert_empty(rig);
}

static int fail_if_called(void *argument, struct db *db)
{
    (void)argument;
    (void)db;
    return -EBADMSG;
}

static void an_edit_prepared_before_a_purge_is_not_saved(void **state)
{
    struct rig *rig = *state;
    struct launch launches[] = {plain_launch(BASE_NS, 1), plain_launch(BASE_NS + 10, 1)};
    rig_send(rig, 0, launches, 2, 2);

    struct error error;
    struct editor editor = {.writer = rig->writer};
    assert_int_equal(store_connect(rig->store, &editor.reader.db, &error), 0);
    assert_int_equal(editor_begin(&editor), 0);
    assert_int_equal(purge(rig, (struct window){BASE_NS, BASE_NS + 5}, 0).launches, 1);
    assert_int_equal(editor_end(&editor, 0, fail_if_called, NULL), -ESTALE);
    db_close(editor.reader.db);
}

static void a_listing_notices_launches_shed_ahead_of_it(void **state)
{
    struct rig *rig = *state;
    struct launch launches[] = {plain_launch(BASE_NS, 1), plain_launch(BASE_NS + NS_PER_MINUTE, 1)};
    struct selection selection;
    struct reader reader = {.db = rig->db};
    struct playback playback;
    struct launch_view view;
    rig_send(rig, 0, launches, 2, 2);
    rig_select(rig, &FILTER_ALL, &selection);

    assert_int_equal(playback_open(&playback, &selection, WINDOW_ALL), 0);
    assert_int_equal(playback_next(&playback, &reader, &view), 1);
    assert_int_equal(playback.shed_until_ns, UNKNOWN);
    while (rig_value(rig, "SELECT count(*) FROM chunks"))
        shed(rig, 1000);
    assert_int_equal(playback_next(&playback, &reader, &view), 0);
    assert_int_equal(playback.shed_until_ns, launches[1].start_ns);
    playback_free(&playback);
    reader_free(&reader);
    selection_free(&selection);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(figures_are_right_or_unknown_whatever_is_shed),
        RIG_TEST(busy_time_stays_exact_when_a_minute_is_shed_as_it_fills),
        RIG_TEST(a_purge_takes_exactly_its_window),
        RIG_TEST(a_purge_leaves_a_rollup_that_it_cannot_cut),
        RIG_TEST(a_purged_process_leaves_no_row_behind),
        RIG_TEST(an_edit_prepared_before_a_purge_is_not_saved),
        RIG_TEST(a_listing_notices_launches_shed_ahead_of_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
