/* What retention deletes first, and when. Time is an argument here. */
#include <stdlib.h>

#include "base/random.h"
#include "daemon/faults.h"
#include "daemon/store/age.h"
#include "daemon/store/aggregate.h"
#include "daemon/store/busy.h"
#include "daemon/store/reach.h"
#include "daemon/store/upkeep.h"
#include "tests/unit/store_oracle.h"
#include "tests/unit/unit.h"

#define MIB (INT64_C(1) << 20)

static const struct retention_policy policy = {2 * NS_PER_DAY, 90 * NS_PER_DAY, 10 * NS_PER_SECOND,
                                               false};

static void sweep(struct rig *rig, int64_t age_ns)
{
    struct editor editor = {.reader.db = rig->db, .writer = rig->writer};
    struct sweep place = {0};
    int rc;
    while ((rc = retention_sweep(&editor, &policy, age_ns, &place)) > 0)
        continue;
    assert_int_equal(rc, 0);
    reader_free(&editor.reader);
    rig_assert_sums(rig);
}

static void make_room(struct rig *rig)
{
    struct editor editor = {.reader.db = rig->db, .writer = rig->writer};
    int rc;
    while ((rc = retention_make_room(&editor, &policy, rig->now_ns)) > 0)
        continue;
    assert_int_equal(rc, 0);
    reader_free(&editor.reader);
    assert_in_range(store_file_bytes(rig->store) + store_wal_bytes(rig->store), 0,
                    writer_room(rig->writer).max_size);
}

/* Each batch of 2,000 takes about 13 KB. `*start_ns` moves on. */
static void send_batches(struct rig *rig, int sender, int64_t *start_ns, int64_t step_ns, int count)
{
    uint64_t seed = (uint64_t)*start_ns;
    for (int batch = 0; batch < count; batch++) {
        struct launch launches[2000];
        for (size_t i = 0; i < 2000; i++, *start_ns += step_ns) {
            launches[i] = plain_launch(*start_ns, random_below(&seed, 1 << 20));
            launches[i].stream = random_below(&seed, 1 << 24);
        }
        rig_send(rig, sender, launches, 2000, 2000);
        if (writer_room(rig->writer).max_size)
            make_room(rig);
    }
}

static struct reach assert_totals(struct rig *rig, struct window window)
{
    struct filter filter = FILTER_ALL;
    struct reader reader = {.db = rig->db};
    struct selection selection;
    struct reach reach;
    filter.since_ns = window.since_ns;
    filter.until_ns = window.until_ns;
    assert_int_equal(reach_select(&selection, &reach, &reader, &filter,
                                  &(struct vantage){rig->now_ns, true, NULL}, true),
                     0);
    for (size_t i = 0; i < selection.track_count; i++) {
        const struct track *track = &selection.tracks[i];
        struct question question = {selection.window, false, track->process->rank,
                                    track->gpu_index};
        assert_true_stats(rig, &reader, track, &question);
    }
    reader_free(&reader);
    selection_free(&selection);
    return reach;
}

#define OF_RANK(rank)                                                                              \
    " FROM cells JOIN tracks ON tracks.id = track_id JOIN processes ON processes.id = process_id"  \
    " WHERE rank = " #rank

static void a_flood_costs_only_its_own_user_chunks(void **state)
{
    struct rig *rig = *state;
    int64_t start_ns = BASE_NS;
    writer_limit_room(rig->writer, &(struct room_limits){2 * MIB, 0});
    rig->uids[1] = 1000;
    send_batches(rig, 0, &start_ns, 10 * NS_PER_MS, 20);
    send_batches(rig, 1, &start_ns, 100 * NS_PER_US, 250);

    assert_int_equal(rig_value(rig, "SELECT sum(stored)" OF_RANK(0)), 40000);
    assert_in_range(rig_value(rig, "SELECT sum(stored)" OF_RANK(1)), 40000, 250000);
    assert_int_equal(rig_value(rig, "SELECT max(last_ns) FROM chunks"), start_ns - 100 * NS_PER_US);
    assert_int_equal(assert_totals(rig, WINDOW_ALL).resolution, RESOLUTION_MINUTE);
    rig_assert_sums(rig);
}

static void the_final_seconds_of_a_process_outlast_newer_chunks(void **state)
{
    struct rig *rig = *state;
    int64_t start_ns = BASE_NS;
    writer_limit_room(rig->writer, &(struct room_limits){2 * MIB, 0});
    send_batches(rig, 0, &start_ns, 50 * NS_PER_MS, 6);
    rig_depart(rig, 1);
    int64_t crash_ns = start_ns - 50 * NS_PER_MS;
    send_batches(rig, 1, &start_ns, 100 * NS_PER_US, 250);

    assert_int_equal(rig_value(rig, "SELECT count(*)" OF_RANK(0) " AND stored"), 1);
    assert_int_equal(rig_value(rig, "SELECT min(last_ns) FROM chunks"), crash_ns);
    assert_in_range(rig_value(rig, "SELECT min(first_ns) FROM chunks"), BASE_NS + 1,
                    crash_ns - 10 * NS_PER_SECOND);

    /* They were not its final seconds after all. */
    send_batches(rig, 0, &start_ns, NS_PER_MS, 250);
    assert_true(rig_value(rig, "SELECT min(last_ns) FROM chunks") > crash_ns);
    assert_totals(rig, WINDOW_ALL);
}

/* One launch a minute is nearly all rollup. */
static void rollups_give_way_only_after_chunks_and_the_answer_says_so(void **state)
{
    struct rig *rig = *state;
    writer_limit_room(rig->writer, &(struct room_limits){MIB, 0});
    for (int64_t minute = 0; !fault_get(FAULT_TOTALS_CUT, NULL); minute += 60) {
        struct launch launches[60];
        for (int64_t i = 0; i < 60; i++)
            launches[i] = plain_launch(BASE_NS + (minute + i) * NS_PER_MINUTE, 5);
        assert_int_equal(rig_value(rig, "SELECT ifnull(sum(launches), 0) FROM cells"), minute);
        rig_send(rig, 0, launches, 60, 60);
        make_room(rig);
    }
    assert_int_equal(rig_value(rig, "SELECT count(*) FROM chunks"), 0);
    assert_int_equal(rig_value(rig, "SELECT count(*) FROM segments"), 0);
    assert_int_equal(rig_value(rig, "SELECT first_ns FROM holes WHERE cause = 9"), BASE_NS);

    int64_t kept_from_ns = rig_value(rig, "SELECT last_ns + 1 FROM holes");
    assert_int_equal(assert_totals(rig, (struct window){kept_from_ns, INT64_MAX}).resolution,
                     RESOLUTION_HOUR);
    rig_assert_sums(rig);
}

static void rollups_become_hourly_and_then_expire_by_their_arrival(void **state)
{
    struct rig *rig = *state;
    int64_t start_ns = NS_PER_HOUR; /* an old trace is as young as its arrival */
    send_batches(rig, 0, &start_ns, 2 * NS_PER_SECOND, 1);
    rig_depart(rig, 1);
    rig_roll_up(rig, UPKEEP_EVERYTHING);

    rig_execute(rig, "INSERT INTO losses VALUES (1)");
    sweep(rig, 90 * NS_PER_DAY - 1);
    assert_int_equal(rig_value(rig, "SELECT count(*) FROM losses"), 1);
    sweep(rig, 90 * NS_PER_DAY);
    assert_int_equal(rig_value(rig, "SELECT count(*) FROM losses"), 0);

    sweep(rig, BASE_NS + 2 * NS_PER_DAY - 1);
    assert_int_equal(rig_value(rig, "SELECT count(*) FROM segments"), 67);
    sweep(rig, BASE_NS + 2 * NS_PER_DAY);
    assert_int_equal(rig_value(rig, "SELECT count(*) FROM segments"), 0);
    assert_int_equal(rig_value(rig, "SELECT count(*) FROM hours"), 2);
    assert_false(
        assert_totals(rig, (struct window){NS_PER_HOUR + 5, start_ns - NS_PER_MINUTE}).widened);

    sweep(rig, BASE_NS + 90 * NS_PER_DAY - 1);
    assert_int_equal(rig_value(rig, "SELECT sum(launches) FROM cells"), 2000);
    sweep(rig, BASE_NS + 90 * NS_PER_DAY);
    rig_assert_empty(rig);
    assert_true(assert_totals(rig, (struct window){NS_PER_HOUR, INT64_MAX}).expired_in_window);
    assert_false(
        assert_totals(rig, (struct window){start_ns + NS_PER_DAY, INT64_MAX}).expired_in_window);
    assert_false(assert_totals(rig, WINDOW_ALL).expired_in_window);
}

static void a_running_process_loses_only_its_old_hours_and_keeps_its_busy_time(void **state)
{
    struct rig *rig = *state;
    int64_t hour_ns = (BASE_NS / NS_PER_HOUR + 1) * NS_PER_HOUR;
    struct launch old = plain_launch(hour_ns - 10, 30);
    struct launch young[] = {plain_launch(hour_ns + 10, 30), plain_launch(hour_ns + 100, 1)};
    rig_send(rig, 0, &old, 1, 1);
    rig->now_ns += NS_PER_DAY;
    rig_send(rig, 0, young, 2, 2);
    rig_roll_up(rig, UPKEEP_EVERYTHING);
    rig_execute(rig, "DELETE FROM chunks; UPDATE cells SET stored = 0, chunks = 0, chunk_bytes = 0,"
                     " shed_until_ns = last_ns");

    sweep(rig, BASE_NS + 90 * NS_PER_DAY);
    assert_int_equal(rig_value(rig, "SELECT sum(launches) FROM cells"), 2);
    assert_int_equal(rig_value(rig, "SELECT last_ns FROM holes WHERE cause = 9"), old.start_ns);

    struct reader reader = {.db = rig->db};
    int64_t track_id = 1;
    int64_t busy_ns;
    assert_int_equal(busy_measure(&reader, &(struct busy_group){&track_id, 1, UNKNOWN, 30},
                                  WINDOW_ALL, &busy_ns),
                     0);
    assert_int_equal(busy_ns, 31);
    reader_free(&reader);
}

static void the_age_clock_goes_on_where_it_stopped(void **state)
{
    struct rig *rig = *state;
    assert_in_range(writer_age_ns(rig->writer), 0, NS_PER_HOUR);
    rig_execute(rig, "INSERT INTO pulses VALUES (86400000000000, 0)");
    rig_reopen(rig);
    assert_in_range(writer_age_ns(rig->writer), NS_PER_DAY, NS_PER_DAY + NS_PER_HOUR);

    int64_t start_ns = BASE_NS;
    double rate;
    send_batches(rig, 0, &start_ns, 1, 3);
    assert_int_equal(age_launch_rate(rig->db, NS_PER_DAY + NS_PER_MINUTE, &rate), 0);
    assert_float_equal(rate, 100, 1e-6);
}

static void a_long_answer_renews_its_snapshot_and_counts_the_same(void **state)
{
    struct rig *rig = *state;
    int64_t start_ns = BASE_NS;
    struct selection selection;
    struct reader reader = {0};
    struct error error;
    struct db *db;
    send_batches(rig, 0, &start_ns, NS_PER_SECOND, 3);
    rig_select(rig, &FILTER_ALL, &selection);
    assert_int_equal(store_connect(rig->store, &db, &error), 0);
    assert_int_equal(reader_begin(&reader, db), 0);
    assert_int_equal(db_run(db, "SELECT 1 FROM cells", NULL), 0);

    send_batches(rig, 0, &start_ns, NS_PER_SECOND, 1);
    reader.snapshot_ns -= NS_PER_SECOND;
    assert_true_stats(rig, &reader, selection.tracks, &(struct question){WINDOW_ALL, false, 0, 1});
    assert_true(reader.renewals > 0);
    reader_free(&reader);
    db_close(db);
    selection_free(&selection);
}

static void the_shares_of_any_cap_add_up_to_no_more(void **state)
{
    (void)state;
    for (int64_t cap = MIB; cap < INT64_MAX / 3; cap = cap * 3 - 1) {
        struct room room = room_plan(&(struct room_limits){cap, 0}, &(struct room_readings){0});
        assert_true(room.file + room.wal + room.wal / 512 + 32768 <= cap);
        assert_true(0 < room.step && 0 < room.aim && room.aim < room.admit &&
                    room.admit < room.file);
        assert_true(cap < 64 * MIB || room.aim >= min_i64(cap, INT64_MAX / 4) / 4 * 3);
    }
}

static void the_floor_lowers_the_budget_but_spares_rollups(void **state)
{
    (void)state;
    struct room_limits limits = {10240 * MIB, -1};
    struct room_readings now = {100000 * MIB, 300 * MIB, .on_disk = 1000 * MIB};
    struct room room = room_plan(&limits, &now);
    assert_int_equal(room.min_free, 256 * MIB);
    assert_int_equal(room.budget, 1044 * MIB);
    assert_true(room.rollups_aim > 9000 * MIB);

    now.disk_size = 2000 * MIB;
    room = room_plan(&limits, &now);
    assert_int_equal(room.min_free, 100 * MIB);
    assert_int_equal(room.rollups_aim, room.aim);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(a_flood_costs_only_its_own_user_chunks),
        RIG_TEST(the_final_seconds_of_a_process_outlast_newer_chunks),
        RIG_TEST(rollups_give_way_only_after_chunks_and_the_answer_says_so),
        RIG_TEST(rollups_become_hourly_and_then_expire_by_their_arrival),
        RIG_TEST(a_running_process_loses_only_its_old_hours_and_keeps_its_busy_time),
        RIG_TEST(the_age_clock_goes_on_where_it_stopped),
        RIG_TEST(a_long_answer_renews_its_snapshot_and_counts_the_same),
        cmocka_unit_test(the_shares_of_any_cap_add_up_to_no_more),
        cmocka_unit_test(the_floor_lowers_the_budget_but_spares_rollups),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
