/* Rollups, chunks and a plain count over what was sent must agree for any window, at any stage of
 * rolling up, and whatever came late. */
#include <stdlib.h>
#include <time.h>

#include "base/array.h"
#include "base/random.h"
#include "daemon/store/aggregate.h"
#include "daemon/store/busy.h"
#include "daemon/store/playback.h"
#include "daemon/store/rollup.h"
#include "daemon/store/upkeep.h"
#include "tests/unit/store_oracle.h"
#include "tests/unit/unit.h"

static void check_track(const struct rig *rig, struct reader *reader, const struct track *track,
                        struct question question)
{
    int64_t busy_ns;
    question.sender = track->process->rank;
    question.gpu = track->gpu_index;
    assert_true_stats(rig, reader, track, &question);

    struct busy_group own = {&track->id, 1, UNKNOWN, selection_owner(track)->longest_ns};
    assert_int_equal(busy_measure(reader, &own, question.window, &busy_ns), 0);
    assert_int_equal(busy_ns, true_busy_ns(rig, &question));
}

static void check_gpu(const struct rig *rig, struct reader *reader,
                      const struct selection *selection, struct question question)
{
    int64_t ids[SENDERS];
    int64_t busy_ns;
    struct busy_group group = {ids, 0, UNKNOWN, 0};

    for (size_t i = 0; i < selection->track_count; i++) {
        const struct track *track = &selection->tracks[i];
        if (track->gpu_index != question.gpu)
            continue;
        ids[group.count++] = track->id;
        group.gpu_id = track->gpu_id;
        group.longest_ns = max_i64(group.longest_ns, selection_owner(track)->longest_ns);
    }
    assert_int_equal(busy_measure(reader, &group, question.window, &busy_ns), 0);
    assert_int_equal(busy_ns, true_busy_ns(rig, &question));
}

static void check_playback(const struct rig *rig, struct reader *reader,
                           const struct selection *selection, const struct question *question)
{
    struct playback playback;
    struct launch_view view;

    assert_int_equal(playback_open(&playback, selection, question->window), 0);
    for (const struct sent *sent = rig->sent; sent < rig->sent + rig->sent_count; sent++) {
        if (!is_asked(question, sent) || !starts_in(question->window, &sent->launch))
            continue;
        assert_int_equal(playback_next(&playback, reader, &view), 1);
        assert_int_equal(view.launch->start_ns, sent->launch.start_ns);
    }
    assert_int_equal(playback_next(&playback, reader, &view), 0);
    playback_free(&playback);
}

static void check_window(struct rig *rig, struct window window, bool only_odd)
{
    struct question question = {window, only_odd, ANY, ANY};
    struct filter filter = FILTER_ALL;
    struct selection selection;

    filter.since_ns = window.since_ns;
    filter.until_ns = window.until_ns;
    rig_select(rig, &filter, &selection);
    for (int chunks_only = 0; chunks_only <= 1; chunks_only++) {
        struct reader reader = {rig->db, .catalog.wanted = only_odd ? "odd" : NULL,
                                .chunks_only = chunks_only};
        for (size_t i = 0; i < selection.track_count; i++)
            check_track(rig, &reader, &selection.tracks[i], question);
        for (int64_t gpu = 1; gpu <= GPUS; gpu++)
            check_gpu(rig, &reader, &selection, (struct question){window, only_odd, ANY, gpu});
        if (chunks_only)
            check_playback(rig, &reader, &selection, &question);
        assert_int_equal(reader.damaged.count, 0);
        reader_free(&reader);
    }
    selection_free(&selection);
}

static void check_windows(struct rig *rig, uint64_t *seed, int count)
{
    sort_sent(rig);
    check_window(rig, WINDOW_ALL, false);
    for (int i = 0; i < count; i++) {
        int64_t a = random_time(seed) + random_below(seed, 4) * NS_PER_MINUTE;
        int64_t b = random_time(seed);
        check_window(rig, (struct window){min_i64(a, b), max_i64(a, b)},
                     random_below(seed, 4) == 0);
    }
}

static void rollups_and_chunks_agree_with_what_was_sent(void **state)
{
    for (uint64_t first_seed = 1; first_seed <= 6; first_seed++) {
        struct rig *rig = *state;
        uint64_t seed = first_seed;
        print_message("seed %d\n", (int)first_seed);

        for (int round = 0; round < 14; round++) {
            struct launch launches[150];
            size_t count = 1 + random_below(&seed, round % 2 ? 150 : 4);
            for (size_t i = 0; i < count; i++)
                launches[i] = i % 7 == 6 ? launches[i - 1] : random_launch(&seed);
            rig_send(rig, (int)random_below(&seed, SENDERS), launches, count,
                     1 + random_below(&seed, 100));

            uint32_t next = random_below(&seed, 4);
            if (next == 0)
                rig_reopen(rig);
            else if (next == 1)
                assert_true(
                    upkeep_round(rig->db, rig->writer, UPKEEP_EVERYTHING, &rig->upkeep_place) > 0);
            else if (next == 2)
                rig_roll_up(rig, UPKEEP_EVERYTHING);
            check_windows(rig, &seed, 8);
        }
        rig_roll_up(rig, UPKEEP_EVERYTHING);
        check_windows(rig, &seed, 20);
        assert_int_equal(rig_teardown(state) | rig_setup(state), 0);
    }
}

static void whole_minutes_are_answered_without_chunks(void **state)
{
    struct rig *rig = *state;
    uint64_t seed = 9;
    struct launch launches[300];

    /* Each sender's launches are late for the one before, and run into its minutes. */
    for (int sender = 0; sender < 2 * SENDERS; sender++) {
        for (size_t i = 0; i < 300; i++)
            launches[i] = random_launch(&seed);
        rig_send(rig, sender % SENDERS, launches, 300, 50);
        rig_roll_up(rig, UPKEEP_EVERYTHING);
    }
    rig_execute(rig, "UPDATE chunks SET data = x'00'");
    sort_sent(rig);

    struct selection selection;
    struct reader reader = {.db = rig->db};
    struct question question = {
        {BASE_NS + NS_PER_MINUTE, BASE_NS + 9 * NS_PER_MINUTE}, false, ANY, 1};
    rig_select(rig, &FILTER_ALL, &selection);
    for (size_t i = 0; i < selection.track_count; i++)
        check_track(rig, &reader, &selection.tracks[i], question);
    check_gpu(rig, &reader, &selection, question);
    assert_int_equal(reader.damaged.count, 0);
    reader_free(&reader);
    selection_free(&selection);
}

/* More than a slice, every chunk overlapping every other, and more identical launches than a slice
 * holds. */
static void send_tangle(struct rig *rig, uint64_t *seed)
{
    size_t count = 3 * SCAN_SLICE;
    struct launch *launches = calloc(count, sizeof(*launches));
    assert_non_null(launches);
    for (size_t i = 0; i < count; i++) {
        int64_t offset_ns = i % 2 ? NS_PER_SECOND : (int64_t)(random_next(seed) % NS_PER_MINUTE);
        launches[i] = plain_launch(BASE_NS + offset_ns, i % 2 ? 5 : random_below(seed, 400000));
    }
    rig_send(rig, 0, launches, count, count);
    free(launches);
}

static void tangled_chunks_merge_into_full_ones_that_do_not_overlap(void **state)
{
    struct rig *rig = *state;
    uint64_t seed = 3;
    send_tangle(rig, &seed);
    check_windows(rig, &seed, 0);

    rig_roll_up(rig, UPKEEP_EVERYTHING);
    check_windows(rig, &seed, 0);
    assert_int_equal(rig_value(rig, "SELECT count(*) FROM chunks"),
                     3 * SCAN_SLICE / CHUNK_LAUNCHES_MAX);
    assert_int_equal(rig_value(rig, "SELECT count(*) FROM chunks a, chunks b WHERE a.id != b.id"
                                    " AND a.first_ns < b.last_ns AND b.first_ns < a.last_ns"),
                     0);
    assert_int_equal(rig_value(rig, "SELECT chunk_bytes FROM cells"),
                     rig_value(rig, "SELECT sum(length(data)) FROM chunks"));
    assert_int_equal(rig_value(rig, "SELECT chunks FROM cells"),
                     rig_value(rig, "SELECT count(*) FROM chunks"));
}

static void a_cells_only_chunk_is_packed_tightly_by_its_rollup(void **state)
{
    struct rig *rig = *state;
    struct launch launches[2000];
    uint64_t seed = 4;
    for (int64_t i = 0; i < 2000; i++)
        launches[i] = plain_launch(BASE_NS + i * 1000, 500 + random_below(&seed, 4));
    rig_send(rig, 0, launches, 2000, 2000);
    assert_int_equal(rig_value(rig, "SELECT count(*) FROM chunks"), 1);
    assert_in_range(rig_value(rig, "SELECT chunk_bytes FROM cells"), 2001, 20000);

    rig_roll_up(rig, UPKEEP_EVERYTHING);
    assert_in_range(rig_value(rig, "SELECT chunk_bytes FROM cells"), 1, 2000);
    rig_assert_sums(rig);
}

static void playback_survives_a_merge_between_its_slices(void **state)
{
    struct rig *rig = *state;
    uint64_t seed = 4;
    struct selection selection;
    struct reader reader = {.db = rig->db};
    struct playback playback;
    struct launch_view view;

    send_tangle(rig, &seed);
    sort_sent(rig);
    rig_select(rig, &FILTER_ALL, &selection);
    assert_int_equal(playback_open(&playback, &selection, WINDOW_ALL), 0);
    for (size_t i = 0; i < rig->sent_count; i++) {
        assert_int_equal(playback_next(&playback, &reader, &view), 1);
        assert_int_equal(view.launch->start_ns, rig->sent[i].launch.start_ns);
        if (i == 10)
            rig_roll_up(rig, UPKEEP_EVERYTHING);
    }
    assert_int_equal(playback_next(&playback, &reader, &view), 0);
    playback_free(&playback);
    reader_free(&reader);
    selection_free(&selection);
}

static void playback_misses_nothing_as_the_pace_changes(void **state)
{
    static const int64_t steps_ns[] = {1000, 1500, 100000, 1, 1000000, 0, 10000};
    struct rig *rig = *state;
    struct launch *launches = calloc(SCAN_SLICE, sizeof(*launches));
    int64_t start_ns = BASE_NS;
    assert_non_null(launches);
    for (size_t step = 0; step < ARRAY_LEN(steps_ns); step++) {
        for (size_t i = 0; i < SCAN_SLICE; i++)
            launches[i] = plain_launch(start_ns += steps_ns[step], 5);
        rig_send(rig, 0, launches, SCAN_SLICE, SCAN_SLICE);
    }
    free(launches);

    struct selection selection;
    struct reader reader = {.db = rig->db};
    struct playback playback;
    struct launch_view view;
    rig_select(rig, &FILTER_ALL, &selection);
    assert_int_equal(playback_open(&playback, &selection, WINDOW_ALL), 0);
    for (size_t i = 0; i < rig->sent_count; i++) {
        assert_int_equal(playback_next(&playback, &reader, &view), 1);
        assert_int_equal(view.launch->start_ns, rig->sent[i].launch.start_ns);
    }
    assert_int_equal(playback_next(&playback, &reader, &view), 0);
    playback_free(&playback);
    reader_free(&reader);
    selection_free(&selection);
}

static void a_busy_minute_is_rolled_up_while_it_fills(void **state)
{
    struct rig *rig = *state;
    uint64_t seed = 5;
    struct launch launches[2048];

    for (int64_t i = 0; i < ROLLUP_LAUNCHES + 2 * CHUNK_LAUNCHES_MAX;) {
        for (size_t j = 0; j < 2048; j++, i++)
            launches[j] = plain_launch(BASE_NS + i * 10000, random_below(&seed, 20000));
        rig_send(rig, 0, launches, 2048, 2048);
    }
    rig_roll_up(rig, rig->now_ns);
    assert_int_equal(rig_value(rig, "SELECT pending FROM cells"), 2 * CHUNK_LAUNCHES_MAX);
    assert_int_equal(rig_value(rig, "SELECT count(*) FROM busy"), 0);

    rig_roll_up(rig, BASE_NS + 66 * NS_PER_SECOND);
    assert_int_equal(rig_value(rig, "SELECT pending FROM cells"), 0);
    assert_int_equal(rig_value(rig, "SELECT count(*) FROM segments"), 2);
    assert_int_equal(rig_value(rig, "SELECT busy_ns + end_ns - through_ns FROM busy"),
                     true_busy_ns(rig, &(struct question){WINDOW_ALL, false, ANY, ANY}));
}

static void the_ends_of_time_are_stored_and_found(void **state)
{
    struct rig *rig = *state;
    uint64_t seed = 6;
    const struct launch launches[] = {
        plain_launch(0, 0),
        plain_launch(1, DURATION_MAX_NS),
        plain_launch(INT64_MAX - 1, UNKNOWN),
        plain_launch(INT64_MAX - 1 - DURATION_MAX_NS, DURATION_MAX_NS),
    };
    rig_send(rig, 0, launches, 4, 4);
    check_windows(rig, &seed, 1);
    rig_roll_up(rig, UPKEEP_EVERYTHING);
    check_windows(rig, &seed, 1);
}

static void send_a_launch_a_minute(struct rig *rig, int64_t minutes, int64_t duration_ns)
{
    struct launch launches[1000];
    for (int64_t minute = 0; minute < minutes;) {
        for (size_t i = 0; i < 1000; i++)
            launches[i] = plain_launch(BASE_NS + minute++ * NS_PER_MINUTE, duration_ns);
        rig_send(rig, 0, launches, 1000, 1000);
    }
}

/* The least processor time that one of a few rounds takes. */
static int64_t round_cost(struct rig *rig)
{
    int64_t least = INT64_MAX;
    for (int i = 0; i < 10; i++) {
        clock_t before = clock();
        assert_true(upkeep_round(rig->db, rig->writer, UPKEEP_EVERYTHING, &rig->upkeep_place) > 0);
        least = min_i64(least, clock() - before);
    }
    return least;
}

static void assert_rounds_stay_cheap(void **state, int64_t duration_ns)
{
    send_a_launch_a_minute(*state, 1000, duration_ns);
    int64_t usual = round_cost(*state);
    assert_int_equal(rig_teardown(state) | rig_setup(state), 0);
    send_a_launch_a_minute(*state, 40000, duration_ns);
    assert_in_range(round_cost(*state), 0, 4 * usual);
}

static void a_round_costs_the_same_however_many_minutes_wait(void **state)
{
    assert_rounds_stay_cheap(state, 10);
}

static void a_round_costs_the_same_however_long_launches_last(void **state)
{
    assert_rounds_stay_cheap(state, DURATION_MAX_NS);
}

static void a_launch_of_hours_is_busy_to_its_end(void **state)
{
    struct rig *rig = *state;
    uint64_t seed = 7;
    struct launch lasting =
        plain_launch(BASE_NS - 3 * NS_PER_HOUR, 3 * NS_PER_HOUR + 200 * NS_PER_SECOND);

    send_a_launch_a_minute(rig, 1000, 40 * NS_PER_SECOND);
    rig_send(rig, 0, &lasting, 1, 1);
    rig_roll_up(rig, UPKEEP_EVERYTHING);
    check_windows(rig, &seed, 20);
}

static int64_t chunks_read_by_rollup(struct rig *rig, int64_t cell_id)
{
    struct editor editor = {.reader.db = rig->db, .writer = rig->writer};
    assert_int_equal(rollup_cell(&editor, cell_id), 0);
    int64_t chunks_read = editor.reader.chunks_read;
    reader_free(&editor.reader);
    return chunks_read;
}

/* The first minute's long launch runs through the second and into the third, whose busy time
 * therefore does not follow from the minute before it. */
static void a_rollup_reads_each_chunk_once(void **state)
{
    struct rig *rig = *state;
    struct launch launches[90];
    for (int64_t i = 0; i < 90; i++)
        launches[i] = plain_launch(BASE_NS + (2 * i + 1) * NS_PER_SECOND, NS_PER_SECOND / 2);
    launches[20].duration_ns = 100 * NS_PER_SECOND;
    rig_send(rig, 0, launches, 90, 10);

    assert_int_equal(chunks_read_by_rollup(rig, 1), 3);
    assert_int_equal(chunks_read_by_rollup(rig, 2), 3);
    assert_int_equal(chunks_read_by_rollup(rig, 3), 6);
    assert_int_equal(rig_value(rig, "SELECT count(*) FROM busy"), 3);
    for (int64_t minute = 0; minute < 3; minute++) {
        int64_t since_ns = BASE_NS + minute * NS_PER_MINUTE;
        check_window(rig, (struct window){since_ns, since_ns + NS_PER_MINUTE}, false);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(rollups_and_chunks_agree_with_what_was_sent),
        RIG_TEST(whole_minutes_are_answered_without_chunks),
        RIG_TEST(tangled_chunks_merge_into_full_ones_that_do_not_overlap),
        RIG_TEST(a_cells_only_chunk_is_packed_tightly_by_its_rollup),
        RIG_TEST(playback_survives_a_merge_between_its_slices),
        RIG_TEST(playback_misses_nothing_as_the_pace_changes),
        RIG_TEST(a_busy_minute_is_rolled_up_while_it_fills),
        RIG_TEST(the_ends_of_time_are_stored_and_found),
        RIG_TEST(a_round_costs_the_same_however_many_minutes_wait),
        RIG_TEST(a_round_costs_the_same_however_long_launches_last),
        RIG_TEST(a_launch_of_hours_is_busy_to_its_end),
        RIG_TEST(a_rollup_reads_each_chunk_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
