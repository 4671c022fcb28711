/* What libkstat sends, and what it makes of each answer. */
#include <errno.h>
#include <unistd.h>

#include "base/arith.h"
#include "client/client.h"
#include "client/source.h"
#include "tests/unit/client_peer.h"
#include "tests/unit/unit.h"

static const struct kstat_import import = {.size = sizeof(import), .id = {7}, .pid = KSTAT_UNKNOWN};

/* Launches that start at `first`, `first` + 1 and so on. Returns the last call's result. */
static int record(struct peer *peer, int64_t first, int64_t count)
{
    struct kstat_launch launch = KSTAT_LAUNCH_INIT;
    launch.name = "kernel";
    int rc = 0;
    for (launch.start_ns = first; launch.start_ns < first + count; launch.start_ns++)
        rc = kstat_record(peer->client, &launch);
    return rc;
}

static struct kstat_counters counters_of(struct peer *peer)
{
    struct kstat_counters counters = KSTAT_COUNTERS_INIT;
    assert_int_equal(kstat_get_counters(peer->client, &counters), 0);
    return counters;
}

/* The client cannot fill a batch before it is greeted, so the first holds all of these. */
static void begin_with(struct peer *peer, int64_t launches, size_t buffer_bytes)
{
    peer_open_client(peer, NULL, buffer_bytes);
    record(peer, 0, launches);
    peer_accept(peer);
    assert_true(peer_receive(peer));
}

static void receive_again(struct peer *peer)
{
    static struct received before;
    before = peer->batch;
    assert_true(peer_receive(peer));
    assert_int_equal(peer->batch.len, before.len);
    assert_memory_equal(peer->batch.bytes, before.bytes, before.len);
}

static void backlog_goes_in_full_batches_and_in_order(void **state)
{
    struct peer *peer = *state;
    begin_with(peer, 20000, 0);
    int64_t position = 0;
    for (;;) {
        assert_int_equal(peer->batch.header.first, position);
        position += peer->batch.launches;
        assert_int_equal(peer->batch.last_launch.start_ns, position - 1);
        peer_acknowledge(peer, 0);
        if (position == 20000)
            break;
        assert_true(peer->batch.len > WIRE_MESSAGE_MAX - 2 * sizeof(struct launch));
        assert_true(peer_receive(peer));
    }
    assert_int_equal(kstat_flush(peer->client, 30000), 0);
}

static void acknowledge_until_stored(struct peer *peer, uint64_t launches)
{
    peer_acknowledge(peer, 0);
    while (counters_of(peer).stored < launches)
        usleep(100);
}

/* How long after a batch on the beat the next one comes, if `launches` are recorded at once. */
static int64_t time_to_next_batch(void **state, int64_t launches)
{
    struct peer *peer = *state;
    begin_with(peer, 1, 1);
    acknowledge_until_stored(peer, 1);
    assert_int_equal(record(peer, 1, 1), 0);
    while (peer_receive(peer) && peer->batch.launches == 0)
        peer_acknowledge(peer, 0);
    acknowledge_until_stored(peer, 2);

    int64_t start_ns = clock_steady_ns();
    assert_int_equal(record(peer, 2, launches), 0);
    assert_true(peer_receive(peer));
    int64_t took_ns = clock_steady_ns() - start_ns;

    do
        peer_acknowledge(peer, 0);
    while (peer->batch.last_launch.start_ns <= launches && peer_receive(peer));
    assert_int_equal(kstat_flush(peer->client, 30000), 0);
    assert_int_equal(peer_teardown(state) + peer_setup(state), 0);
    return took_ns;
}

/* It has several tries, since a busy machine can delay any one. */
static void assert_sent_within(void **state, int64_t launches, int64_t limit_ns)
{
    int64_t took_ns = INT64_MAX;
    for (int try = 0; try < 10 && took_ns > limit_ns; try++)
        took_ns = time_to_next_batch(state, launches);
    assert_in_range(took_ns, 0, limit_ns);
}

static void single_launch_is_sent_within_250_ms(void **state)
{
    assert_sent_within(state, 1, 250 * NS_PER_MS);
}

static void burst_wakes_the_sender(void **state)
{
    assert_sent_within(state, 600, 100 * NS_PER_MS);
}

/* That is when kstatd wakes anyway. The naps' own beat meets the second only now and then. */
static void a_quiet_client_asks_on_the_second(void **state)
{
    struct peer *peer = *state;
    int in_a_row = 0;
    begin_with(peer, 1, 0);
    peer_acknowledge(peer, 0);
    for (int poll = 0; poll < 15 && in_a_row < 2; poll++) {
        assert_true(peer_receive(peer));
        in_a_row = clock_steady_ns() % NS_PER_SECOND < 35 * NS_PER_MS ? in_a_row + 1 : 0;
        peer_acknowledge(peer, 0);
    }
    assert_int_equal(in_a_row, 2);
}

static void batch_is_repeated_until_it_is_acknowledged(void **state)
{
    struct peer *peer = *state;
    begin_with(peer, 10, 0);
    record(peer, 10, 5);

    peer_accept(peer);
    receive_again(peer);
    peer_reply(peer, (struct wire_ack){.status = WIRE_TRY_LATER});
    receive_again(peer);
    peer_reply(peer, (struct wire_ack){.status = 99});
    receive_again(peer);
    peer_reply(peer, (struct wire_ack){.status = WIRE_UNSUPPORTED});
    assert_int_equal(kstat_flush(peer->client, 10), -ETIMEDOUT);
    receive_again(peer);

    peer->request++; /* a reply to something else is no acknowledgement */
    peer_acknowledge(peer, 0);
    peer_accept(peer);
    receive_again(peer);
    assert_int_equal(counters_of(peer).stored, 0);

    peer_acknowledge(peer, 0);
    assert_true(peer_receive(peer));
    assert_int_equal(peer->batch.header.first, 10);
    assert_int_equal(peer->batch.launches, 5);
    peer_acknowledge(peer, 0);
    assert_int_equal(kstat_flush(peer->client, 30000), 0);
    assert_int_equal(counters_of(peer).stored, 15);
}

static void reconnecting_sends_a_batch_even_if_empty(void **state)
{
    struct peer *peer = *state;
    begin_with(peer, 3, 0);
    peer_acknowledge(peer, 0);
    assert_int_equal(kstat_flush(peer->client, 30000), 0);

    peer_accept(peer);
    assert_true(peer_receive(peer));
    assert_int_equal(peer->batch.len, WIRE_HEADER_SIZE);
    assert_int_equal(peer->batch.header.first, 3);
}

static void starting_over_takes_a_new_id_and_defines_again(void **state)
{
    struct peer *peer = *state;
    begin_with(peer, 10, 0);
    struct wire_header old = peer->batch.header;
    record(peer, 10, 5);
    peer_acknowledge(peer, 0);
    assert_true(peer_receive(peer));
    assert_int_equal(peer->batch.records[WIRE_SHAPE], 0);

    peer_reply(peer, (struct wire_ack){.status = WIRE_START_OVER});
    peer_accept(peer);
    assert_true(peer_receive(peer));
    assert_memory_not_equal(peer->batch.header.producer, old.producer, WIRE_PRODUCER_SIZE);
    assert_int_equal(peer->batch.header.first, 0);
    assert_int_equal(peer->batch.records[WIRE_PROCESS], 1);
    assert_int_equal(peer->batch.records[WIRE_NAME], 1);
    assert_int_equal(peer->batch.records[WIRE_SHAPE], 1);
    assert_int_equal(peer->batch.launches, 5);
    peer_acknowledge(peer, 0);
}

static void drops_that_go_on_grow_one_hole_that_flush_waits_for(void **state)
{
    struct peer *peer = *state;
    begin_with(peer, 2000, 1);
    struct wire_hole first = peer->batch.last_hole;
    assert_int_equal(first.hole.cause, HOLE_BUFFER_FULL);
    assert_int_equal(first.hole.dropped, 2000 - peer->batch.launches);

    assert_int_equal(record(peer, 5000, 1), -ENOBUFS);
    assert_int_equal(record(peer, 3, 1), -ENOBUFS);
    peer_acknowledge(peer, 0);
    assert_true(peer_receive(peer));
    assert_int_equal(counters_of(peer).stored, counters_of(peer).recorded);
    assert_int_equal(kstat_flush(peer->client, 10), -ETIMEDOUT);

    assert_int_equal(peer->batch.last_hole.number, first.number);
    assert_int_equal(peer->batch.last_hole.hole.dropped, first.hole.dropped + 2);
    assert_int_equal(peer->batch.last_hole.hole.first_ns, 3);
    assert_int_equal(peer->batch.last_hole.hole.last_ns, 5000);
    peer_acknowledge(peer, 0);
    assert_int_equal(kstat_flush(peer->client, 30000), 0);
}

static void daemon_pauses_and_resumes_the_client(void **state)
{
    struct peer *peer = *state;
    begin_with(peer, 1, 0);
    peer_acknowledge(peer, WIRE_CONTROL_PAUSE);
    assert_true(peer_receive(peer));
    assert_int_equal(peer->batch.last_hole.hole.cause, HOLE_PAUSE);
    assert_true(peer->batch.last_hole.hole.last_ns == HOLE_OPEN);

    assert_int_equal(kstat_enable(peer->client), 0);
    assert_int_equal(record(peer, 1, 10), 0);
    assert_int_equal(counters_of(peer).recorded, 1);

    peer_acknowledge(peer, WIRE_CONTROL_PAUSE);
    assert_true(peer_receive(peer));
    assert_int_equal(peer->batch.len, WIRE_HEADER_SIZE);
    peer_acknowledge(peer, 0);
    assert_true(peer_receive(peer));
    assert_in_range(peer->batch.last_hole.hole.last_ns, 1, clock_wall_ns());
    peer_acknowledge(peer, 0);
    record(peer, 1, 10);
    assert_int_equal(counters_of(peer).recorded, 11);
    assert_true(peer_receive(peer));
    peer_acknowledge(peer, 0);
    assert_int_equal(kstat_flush(peer->client, 30000), 0);
}

/* Acknowledges batches until one has a record of that type. */
static void receive_one_with(struct peer *peer, enum wire_type type, uint32_t control)
{
    while (peer_receive(peer) && !peer->batch.records[type])
        peer_acknowledge(peer, control);
    assert_int_equal(peer->batch.records[type], 1);
}

static void a_source_keeps_a_late_launch_from_before_the_pause(void **state)
{
    struct peer *peer = *state;
    struct kstat_launch launch = KSTAT_LAUNCH_INIT;
    launch.name = "late";
    launch.start_ns = clock_wall_ns();

    begin_with(peer, 1, 0);
    peer_acknowledge(peer, WIRE_CONTROL_PAUSE);
    receive_one_with(peer, WIRE_HOLE, WIRE_CONTROL_PAUSE);
    assert_true(source_is_paused(peer->client));
    assert_int_equal(source_record(peer->client, &launch), 0);
    launch.start_ns = peer->batch.last_hole.hole.first_ns;
    assert_int_equal(source_record(peer->client, &launch), 0);
    assert_int_equal(counters_of(peer).recorded, 2);
}

static void a_source_tells_of_drops_gaps_and_its_note(void **state)
{
    struct peer *peer = *state;
    const struct hole *hole = &peer->batch.last_hole.hole;
    begin_with(peer, 1, 0);

    source_drop(peer->client, 3, 50, 60);
    peer_acknowledge(peer, 0);
    receive_one_with(peer, WIRE_HOLE, 0);
    assert_true(hole->cause == HOLE_SOURCE_DROP && hole->dropped == 3 && hole->last_ns == 60);

    source_begin_gap(peer->client, HOLE_NOT_CAPTURING, 70);
    source_begin_gap(peer->client, HOLE_NOT_CAPTURING, 10);
    source_set_note(peer->client, "no CUPTI");
    peer_acknowledge(peer, 0);
    receive_one_with(peer, WIRE_NOTE, 0);

    /* A new database is told again what still holds, and not what the old one counted. */
    peer_reply(peer, (struct wire_ack){.status = WIRE_START_OVER});
    peer_accept(peer);
    receive_one_with(peer, WIRE_NOTE, 0);
    assert_int_equal(peer->batch.records[WIRE_HOLE], 1);
    assert_true(hole->cause == HOLE_NOT_CAPTURING && hole->first_ns == 70 &&
                hole->last_ns == HOLE_OPEN);

    source_end_gap(peer->client, HOLE_NOT_CAPTURING, 90);
    peer_acknowledge(peer, 0);
    receive_one_with(peer, WIRE_HOLE, 0);
    assert_int_equal(hole->last_ns, 90);
}

static void import_sends_only_what_is_past_the_position(void **state)
{
    struct peer *peer = *state;
    peer_open_client(peer, &import, 0);
    record(peer, 0, 1000);
    peer_accept(peer);
    assert_true(peer_receive(peer));
    assert_memory_equal(peer->batch.header.producer, import.id, WIRE_PRODUCER_SIZE);
    assert_int_equal(peer->batch.launches, 0);

    peer_reply(peer, (struct wire_ack){WIRE_STORED, WIRE_CONTROL_PAUSE, 900});
    assert_true(peer_receive(peer));
    assert_int_equal(peer->batch.header.first, 900);
    assert_int_equal(peer->batch.launches, 100);
    assert_int_equal(peer->batch.last_launch.start_ns, 999);
    assert_int_equal(peer->batch.records[WIRE_HOLE], 0);
    peer_acknowledge(peer, 0);
    assert_int_equal(kstat_flush(peer->client, 30000), 0);
    assert_int_equal(counters_of(peer).stored, 1000);
    assert_int_equal(counters_of(peer).already_stored, 900);
}

static void import_gives_up_when_nothing_is_acknowledged(void **state)
{
    struct peer *peer = *state;
    peer_open_client(peer, &import, 1);
    peer->client->patience_ns = NS_PER_MS;
    assert_int_equal(record(peer, 0, 2000), -ETIMEDOUT);
    assert_int_equal(kstat_flush(peer->client, -1), -ETIMEDOUT);
    assert_int_equal(counters_of(peer).dropped, 0);
}

static void import_fails_at_once_on_another_version(void **state)
{
    struct peer *peer = *state;
    peer_open_client(peer, &import, 0);
    peer_accept(peer);
    assert_true(peer_receive(peer));
    peer_reply(peer, (struct wire_ack){.status = WIRE_UNSUPPORTED});
    assert_int_equal(kstat_flush(peer->client, -1), -EPROTONOSUPPORT);
    assert_false(peer_receive(peer));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PEER_TEST(backlog_goes_in_full_batches_and_in_order),
        PEER_TEST(single_launch_is_sent_within_250_ms),
        PEER_TEST(burst_wakes_the_sender),
        PEER_TEST(a_quiet_client_asks_on_the_second),
        PEER_TEST(batch_is_repeated_until_it_is_acknowledged),
        PEER_TEST(reconnecting_sends_a_batch_even_if_empty),
        PEER_TEST(starting_over_takes_a_new_id_and_defines_again),
        PEER_TEST(drops_that_go_on_grow_one_hole_that_flush_waits_for),
        PEER_TEST(daemon_pauses_and_resumes_the_client),
        PEER_TEST(a_source_keeps_a_late_launch_from_before_the_pause),
        PEER_TEST(a_source_tells_of_drops_gaps_and_its_note),
        PEER_TEST(import_sends_only_what_is_past_the_position),
        PEER_TEST(import_gives_up_when_nothing_is_acknowledged),
        PEER_TEST(import_fails_at_once_on_another_version),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
