/* Exactly-once ingest, and what the store says where it cannot be whole. */
#include "daemon/store/aggregate.h"
#include "daemon/store/upkeep.h"
#include "tests/unit/store_fixture.h"
#include "tests/unit/unit.h"

/* Launch n starts at n seconds and lasts n + 1 nanoseconds. */
static void begin_run(struct rig *rig, int64_t first, int64_t count)
{
    rig_begin(rig, 0, first);
    for (int64_t n = first; n < first + count; n++) {
        struct launch launch = plain_launch(BASE_NS + n * NS_PER_SECOND, n + 1);
        assert_int_equal(wire_put_launches(&rig->batch, &launch, 1), 1);
    }
}

static void assert_answer(struct rig *rig, enum wire_status status, int64_t position)
{
    assert_int_equal(rig_apply(rig, 0, 0), 0);
    assert_int_equal(rig->ack.status, status);
    assert_int_equal(rig->ack.position, position);
}

static void put(struct rig *rig, struct wire_record record)
{
    assert_true(wire_put(&rig->batch, &record));
}

/* Returns how much was found damaged. */
static size_t assert_stored(struct rig *rig, int64_t launches, int64_t total_ns)
{
    struct selection selection;
    struct reader reader = {.db = rig->db};
    struct stats sum = {0};

    rig_select(rig, &FILTER_ALL, &selection);
    for (size_t i = 0; i < selection.track_count; i++)
        assert_int_equal(aggregate_into(&reader, &selection.tracks[i], WINDOW_ALL, &sum), 0);
    assert_int_equal(sum.launches, launches);
    assert_int_equal(sum.total_ns, total_ns);

    size_t damaged = reader.damaged.count;
    stats_free(&sum);
    reader_free(&reader);
    selection_free(&selection);
    return damaged;
}

static struct hole_sum holes_between(struct rig *rig, enum hole_cause cause, int64_t since_s,
                                     int64_t until_s)
{
    struct filter filter = FILTER_ALL;
    struct selection selection;
    struct hole_sum sum = {0};

    filter.since_ns = BASE_NS + since_s * NS_PER_SECOND;
    filter.until_ns = BASE_NS + until_s * NS_PER_SECOND;
    rig_select(rig, &filter, &selection);
    for (size_t i = 0; i < selection.process_count; i++)
        hole_sum_merge(&sum, &selection.processes[i].holes[cause]);
    selection_free(&selection);
    return sum;
}

static void resent_batch_is_stored_once(void **state)
{
    struct rig *rig = *state;
    begin_run(rig, 0, 4);
    assert_answer(rig, WIRE_STORED, 4);
    assert_answer(rig, WIRE_STORED, 4);
    rig_reopen(rig);
    assert_answer(rig, WIRE_STORED, 4);
    assert_stored(rig, 4, 10);
    assert_int_equal(rig_value(rig, "SELECT count(*) FROM shapes"), SHAPES);
}

static void a_resend_may_be_cut_differently(void **state)
{
    struct rig *rig = *state;
    begin_run(rig, 0, 4);
    assert_answer(rig, WIRE_STORED, 4);
    begin_run(rig, 0, 2);
    assert_answer(rig, WIRE_STORED, 4);
    begin_run(rig, 2, 4);
    assert_answer(rig, WIRE_STORED, 6);
    assert_stored(rig, 6, 21);
}

static void handles_outlive_the_daemon(void **state)
{
    struct rig *rig = *state;
    begin_run(rig, 0, 1);
    assert_answer(rig, WIRE_STORED, 1);
    rig_reopen(rig);
    begin_run(rig, 1, 1);
    assert_answer(rig, WIRE_STORED, 2);
    assert_stored(rig, 2, 3);
}

static void an_unknown_producer_is_told_to_start_over(void **state)
{
    struct rig *rig = *state;
    begin_run(rig, 5, 1);
    assert_answer(rig, WIRE_START_OVER, 0);
    assert_int_equal(rig_value(rig, "SELECT count(*) FROM processes"), 0);
}

static void a_gap_is_counted_and_nothing_after_it_is_stored(void **state)
{
    struct rig *rig = *state;
    begin_run(rig, 0, 2);
    assert_answer(rig, WIRE_STORED, 2);
    rig->now_ns += 20 * NS_PER_SECOND;
    begin_run(rig, 9, 1);
    assert_answer(rig, WIRE_START_OVER, 0);
    assert_answer(rig, WIRE_START_OVER, 0);
    assert_stored(rig, 2, 3);
    assert_int_equal(holes_between(rig, HOLE_ROLLED_BACK, 3, 4).dropped, 7);
}

static void another_uid_cannot_write_into_a_process(void **state)
{
    struct rig *rig = *state;
    begin_run(rig, 0, 2);
    assert_answer(rig, WIRE_STORED, 2);
    begin_run(rig, 2, 1);
    assert_int_equal(rig_apply(rig, 0, 1000), 0);
    assert_int_equal(rig->ack.status, WIRE_START_OVER);
    assert_stored(rig, 2, 3);
}

static void a_batch_with_one_bad_record_stores_nothing(void **state)
{
    struct rig *rig = *state;
    struct launch launch = plain_launch(INT64_MAX - 5, 10);

    begin_run(rig, 0, 2);
    wire_put_launches(&rig->batch, &launch, 1);
    assert_int_equal(rig_apply(rig, 0, 0), -EBADMSG);

    launch = plain_launch(BASE_NS, 10);
    launch.shape = SHAPES + 1;
    begin_run(rig, 0, 2);
    wire_put_launches(&rig->batch, &launch, 1);
    assert_int_equal(rig_apply(rig, 0, 0), -ESTALE);

    begin_run(rig, 0, 2);
    put(rig, (struct wire_record){WIRE_NAME, .name = {1, {"another", 7}}});
    assert_int_equal(rig_apply(rig, 0, 0), -EBADMSG);

    assert_int_equal(rig_value(rig, "SELECT count(*) FROM processes"), 0);
    assert_int_equal(rig_value(rig, "SELECT count(*) FROM kernels"), 0);
    begin_run(rig, 0, 2);
    assert_answer(rig, WIRE_STORED, 2);
}

static void a_record_of_an_unknown_type_is_skipped_and_counted(void **state)
{
    struct rig *rig = *state;
    begin_run(rig, 0, 1);
    put(rig, (struct wire_record){.type = 99, .count = 3});
    assert_answer(rig, WIRE_STORED, 4);
    begin_run(rig, 4, 1);
    assert_answer(rig, WIRE_STORED, 5);
    assert_stored(rig, 2, 6);
}

static void a_hole_grows_and_counts_only_where_it_is(void **state)
{
    struct rig *rig = *state;
    for (int64_t dropped = 5; dropped <= 6; dropped++) {
        struct hole hole = {BASE_NS + NS_PER_SECOND, BASE_NS + dropped * NS_PER_SECOND, dropped,
                            HOLE_BUFFER_FULL};
        begin_run(rig, 0, 0);
        put(rig, (struct wire_record){WIRE_HOLE, .hole = {1, hole}});
        assert_answer(rig, WIRE_STORED, 0);
    }
    assert_int_equal(holes_between(rig, HOLE_BUFFER_FULL, 0, 1).processes, 0);
    assert_int_equal(holes_between(rig, HOLE_BUFFER_FULL, 6, 9).dropped, 6);
    assert_int_equal(holes_between(rig, HOLE_BUFFER_FULL, 7, 9).processes, 0);
}

static void an_open_hole_ends_with_its_process(void **state)
{
    struct rig *rig = *state;
    begin_run(rig, 0, 0);
    put(rig, (struct wire_record){WIRE_HOLE, .hole = {1, {BASE_NS, HOLE_OPEN, 0, HOLE_PAUSE}}});
    assert_answer(rig, WIRE_STORED, 0);
    assert_int_equal(holes_between(rig, HOLE_PAUSE, 100, 101).processes, 1);

    rig->now_ns += 50 * NS_PER_SECOND;
    rig_depart(rig, 1);
    assert_int_equal(holes_between(rig, HOLE_PAUSE, 49, 50).processes, 1);
    assert_int_equal(holes_between(rig, HOLE_PAUSE, 100, 101).processes, 0);
}

static void a_process_is_missing_from_its_disconnection_until_it_returns(void **state)
{
    struct rig *rig = *state;
    begin_run(rig, 0, 30);
    rig->now_ns += 30 * NS_PER_SECOND;
    assert_answer(rig, WIRE_STORED, 30);
    rig_depart(rig, 2);
    rig_depart(rig, 0);
    assert_int_equal(holes_between(rig, HOLE_NO_GOODBYE, 0, 99).processes, 0);

    rig->now_ns += 10 * NS_PER_SECOND;
    rig_depart(rig, 1);
    assert_int_equal(holes_between(rig, HOLE_NO_GOODBYE, 0, 20).processes, 0);
    assert_int_equal(holes_between(rig, HOLE_NO_GOODBYE, 35, 36).processes, 1);
    assert_int_equal(holes_between(rig, HOLE_NO_GOODBYE, 41, 99).processes, 0);

    begin_run(rig, 30, 0);
    assert_answer(rig, WIRE_STORED, 30);
    assert_int_equal(holes_between(rig, HOLE_NO_GOODBYE, 0, 99).processes, 0);
    rig_reopen(rig);
    assert_int_equal(holes_between(rig, HOLE_NO_GOODBYE, 0, 99).processes, 1);
}

static void a_process_that_dies_amid_a_backlog_is_missing_from_that_far_back(void **state)
{
    struct rig *rig = *state;
    begin_run(rig, 0, 2000);
    rig->now_ns += 2000 * NS_PER_SECOND;
    assert_answer(rig, WIRE_STORED, 2000);
    begin_run(rig, 2000, 0);
    assert_answer(rig, WIRE_STORED, 2000);
    rig_depart(rig, 1);
    assert_int_equal(holes_between(rig, HOLE_NO_GOODBYE, 10, 20).processes, 1);

    begin_run(rig, 2000, 1);
    assert_answer(rig, WIRE_STORED, 2001);
    rig_depart(rig, 1);
    assert_int_equal(holes_between(rig, HOLE_NO_GOODBYE, 0, 1990).processes, 0);
}

static void a_repeat_after_goodbye_leaves_the_process_ended(void **state)
{
    struct rig *rig = *state;
    begin_run(rig, 0, 2);
    put(rig, (struct wire_record){WIRE_GOODBYE, .goodbye = WIRE_GOODBYE_CLOSE});
    assert_answer(rig, WIRE_STORED, 2);
    begin_run(rig, 0, 1);
    assert_answer(rig, WIRE_STORED, 2);
    rig_depart(rig, 1);
    assert_int_equal(rig_value(rig, "SELECT state FROM processes"), PROCESS_CLOSED);
}

static void an_empty_batch_writes_only_once_a_minute(void **state)
{
    struct rig *rig = *state;
    begin_run(rig, 0, 1);
    assert_answer(rig, WIRE_STORED, 1);
    begin_run(rig, 1, 0);
    for (int64_t seconds = 59; seconds <= 60; seconds++) {
        rig->now_ns = BASE_NS + seconds * NS_PER_SECOND;
        assert_answer(rig, WIRE_STORED, 1);
        assert_int_equal(rig_value(rig, "SELECT seen_ns FROM processes"),
                         seconds < 60 ? BASE_NS : rig->now_ns);
    }
}

static void a_minute_is_rolled_up_once_it_is_over_and_quiet(void **state)
{
    struct rig *rig = *state;
    begin_run(rig, 0, 2);
    assert_answer(rig, WIRE_STORED, 2);
    rig_roll_up(rig, BASE_NS + 62 * NS_PER_SECOND);
    assert_int_equal(rig_value(rig, "SELECT pending FROM cells"), 2);
    rig_roll_up(rig, BASE_NS + 66 * NS_PER_SECOND);
    assert_int_equal(rig_value(rig, "SELECT pending FROM cells"), 0);

    /* Also when the clock has stepped back. */
    begin_run(rig, 2, 1);
    assert_answer(rig, WIRE_STORED, 3);
    rig_roll_up(rig, BASE_NS - NS_PER_HOUR);
    assert_int_equal(rig_value(rig, "SELECT count(*) FROM segments"), 2);
    assert_int_equal(rig_value(rig, "SELECT count(*) FROM chunks"), 1);
}

static void a_damaged_chunk_is_reported_before_and_after_its_rollup(void **state)
{
    struct rig *rig = *state;
    for (int64_t first = 0; first < 3; first++) {
        begin_run(rig, first, 1);
        assert_answer(rig, WIRE_STORED, first + 1);
    }
    rig_execute(rig, "UPDATE chunks SET data = substr(data, 1, 20) WHERE id = 2");
    assert_int_equal(assert_stored(rig, 2, 4), 1);
    rig_roll_up(rig, UPKEEP_EVERYTHING);
    assert_int_equal(assert_stored(rig, 2, 4), 1);
    assert_int_equal(rig_value(rig, "SELECT length(data) FROM chunks WHERE id = 2"), 20);
}

static void a_full_database_stores_nothing_and_recovers(void **state)
{
    struct rig *rig = *state;
    struct error why;
    char name[KERNEL_NAME_MAX] = "big";

    begin_run(rig, 0, 2);
    put(rig, (struct wire_record){WIRE_NAME, .name = {3, {name, sizeof(name)}}});
    rig_execute(rig, "PRAGMA max_page_count = 1");
    assert_int_equal(rig_apply(rig, 0, 0), -ENOSPC);
    assert_true(writer_is_failing(rig->writer, &why));
    assert_string_equal(why.text, "database or disk is full");
    assert_stored(rig, 0, 0);

    rig_execute(rig, "PRAGMA max_page_count = 100000");
    assert_true(writer_is_failing(rig->writer, &why));
    assert_answer(rig, WIRE_STORED, 2);
    assert_false(writer_is_failing(rig->writer, &why));
    assert_stored(rig, 2, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(resent_batch_is_stored_once),
        RIG_TEST(a_resend_may_be_cut_differently),
        RIG_TEST(handles_outlive_the_daemon),
        RIG_TEST(an_unknown_producer_is_told_to_start_over),
        RIG_TEST(a_gap_is_counted_and_nothing_after_it_is_stored),
        RIG_TEST(another_uid_cannot_write_into_a_process),
        RIG_TEST(a_batch_with_one_bad_record_stores_nothing),
        RIG_TEST(a_record_of_an_unknown_type_is_skipped_and_counted),
        RIG_TEST(a_hole_grows_and_counts_only_where_it_is),
        RIG_TEST(an_open_hole_ends_with_its_process),
        RIG_TEST(a_process_is_missing_from_its_disconnection_until_it_returns),
        RIG_TEST(a_process_that_dies_amid_a_backlog_is_missing_from_that_far_back),
        RIG_TEST(a_repeat_after_goodbye_leaves_the_process_ended),
        RIG_TEST(an_empty_batch_writes_only_once_a_minute),
        RIG_TEST(a_minute_is_rolled_up_once_it_is_over_and_quiet),
        RIG_TEST(a_damaged_chunk_is_reported_before_and_after_its_rollup),
        RIG_TEST(a_full_database_stores_nothing_and_recovers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
