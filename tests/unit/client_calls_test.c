/* What libkstat's calls accept and refuse. */
#include <errno.h>
#include <math.h>

#include "tests/unit/client_peer.h"
#include "tests/unit/unit.h"

static struct kstat_launch possible(void)
{
    struct kstat_launch launch = KSTAT_LAUNCH_INIT;
    launch.name = "kernel";
    launch.start_ns = 1000;
    launch.duration_ns = 10;
    return launch;
}

static int setup(void **state)
{
    peer_setup(state);
    peer_open_client(*state, NULL, 0);
    return 0;
}

/* A possible launch but for the changes, which are made to `launch`. */
#define assert_refused(...)                                                                        \
    do {                                                                                           \
        struct kstat_launch launch = possible();                                                   \
        __VA_ARGS__;                                                                               \
        assert_int_equal(kstat_record(peer->client, &launch), -EINVAL);                            \
        refused++;                                                                                 \
    } while (0)

static void impossible_records_are_refused_and_counted(void **state)
{
    struct peer *peer = *state;
    uint64_t refused = 0;
    assert_refused(launch.name = NULL);
    assert_refused(launch.name = "");
    assert_refused(launch.size = 0);
    assert_refused(launch.start_ns = -1);
    assert_refused(launch.start_ns = INT64_MAX - 5);
    assert_refused(launch.duration_ns = INT64_MAX);
    assert_refused(launch.duration_ns = -2);
    assert_refused(launch.correlation_id = -2);
    assert_refused(launch.achieved_occupancy = NAN);
    assert_refused(launch.achieved_occupancy = 1.0000001);
    assert_refused(launch.achieved_occupancy = -0.5);
    assert_refused(launch.theoretical_occupancy = NAN);
    assert_refused(launch.theoretical_occupancy = INFINITY);
    assert_refused(launch.grid[1] = 0);
    assert_refused(launch.cluster[0] = 2);
    assert_refused(launch.registers = -2);
    assert_refused(launch.gpu = 1);
    assert_refused(launch.gpu = 1 << 16);
    assert_refused(launch.static_shared_bytes = launch.dynamic_shared_bytes = INT32_MAX);
    assert_refused(launch.shared_bytes = launch.static_shared_bytes = launch.dynamic_shared_bytes =
                       1);

    struct kstat_counters counters = KSTAT_COUNTERS_INIT;
    assert_int_equal(kstat_get_counters(peer->client, &counters), 0);
    assert_int_equal(counters.refused, refused);
    assert_int_equal(counters.recorded + counters.dropped, 0);
    peer_accept(peer);
    assert_true(peer_receive(peer));
    assert_int_equal(peer->batch.records[WIRE_NAME], 0);
}

static void every_field_of_a_launch_arrives(void **state)
{
    struct peer *peer = *state;
    struct kstat_gpu gpu = KSTAT_GPU_INIT;
    struct kstat_launch launch = possible();
    uint32_t shape;
    assert_int_equal(kstat_register_shape(peer->client, &launch, &shape), 0);
    assert_int_equal(kstat_register_gpu(peer->client, &gpu, &launch.gpu), 0);
    launch.name = NULL;
    launch.start_ns = KSTAT_NOW;
    launch.stream = UINT64_MAX;
    launch.correlation_id = 77;
    launch.graph_id = 5;
    launch.achieved_occupancy = 0.29;

    int64_t before = clock_wall_ns();
    assert_int_equal(kstat_record_shape(peer->client, 0, &launch), -EINVAL);
    assert_int_equal(kstat_record_shape(peer->client, shape + 1, &launch), -EINVAL);
    assert_int_equal(kstat_record_shape(peer->client, shape, &launch), 0);
    peer_accept(peer);
    assert_true(peer_receive(peer));
    peer_acknowledge(peer, 0);

    int64_t start_ns = peer->batch.last_launch.start_ns;
    struct launch expected = {start_ns, 10, UINT64_MAX, 77, shape, 5, 290000, 1, 0};
    assert_in_range(start_ns, before, clock_wall_ns());
    assert_memory_equal(&peer->batch.last_launch, &expected, sizeof(expected));
    assert_int_equal(kstat_flush(peer->client, 30000), 0);
}

static void gpus_are_told_apart_by_their_description(void **state)
{
    struct peer *peer = *state;
    struct kstat_gpu gpu = KSTAT_GPU_INIT;
    uint32_t handle;
    for (int round = 0; round < 2; round++) {
        for (gpu.index = 0; gpu.index < GPU_HANDLE_MAX; gpu.index++) {
            assert_int_equal(kstat_register_gpu(peer->client, &gpu, &handle), 0);
            assert_int_equal(handle, gpu.index + 1);
        }
    }
    assert_int_equal(kstat_register_gpu(peer->client, &gpu, &handle), -ENOSPC);
    gpu.sm_count = 0;
    assert_int_equal(kstat_register_gpu(peer->client, &gpu, &handle), -EINVAL);
}

static void null_is_refused(void **state)
{
    struct kstat_client *client = ((struct peer *)*state)->client;
    struct kstat_launch launch = possible();
    struct kstat_gpu gpu = KSTAT_GPU_INIT;
    struct kstat_counters counters = KSTAT_COUNTERS_INIT;
    uint32_t handle;
    const int results[] = {
        kstat_open(NULL, NULL),
        kstat_record(NULL, &launch),
        kstat_record(client, NULL),
        kstat_record_shape(NULL, 1, &launch),
        kstat_record_shape(client, 1, NULL),
        kstat_register_shape(NULL, &launch, &handle),
        kstat_register_shape(client, NULL, &handle),
        kstat_register_shape(client, &launch, NULL),
        kstat_register_gpu(NULL, &gpu, &handle),
        kstat_register_gpu(client, NULL, &handle),
        kstat_register_gpu(client, &gpu, NULL),
        kstat_flush(NULL, 0),
        kstat_disable(NULL),
        kstat_enable(NULL),
        kstat_get_counters(NULL, &counters),
        kstat_get_counters(client, NULL),
    };
    for (size_t i = 0; i < sizeof(results) / sizeof(results[0]); i++)
        assert_int_equal(results[i], -EINVAL);
    kstat_close(NULL);
}

static void structs_of_a_later_release_are_accepted(void **state)
{
    struct peer *peer = *state;
    struct {
        struct kstat_launch launch;
        uint64_t added;
    } later = {possible(), 1};
    struct {
        struct kstat_counters counters;
        uint64_t added;
    } more = {KSTAT_COUNTERS_INIT, 42};
    later.launch.size = sizeof(later);
    more.counters.size = sizeof(more);

    assert_int_equal(kstat_record(peer->client, &later.launch), 0);
    assert_int_equal(kstat_get_counters(peer->client, &more.counters), 0);
    assert_int_equal(more.counters.recorded, 1);
    assert_int_equal(more.added, 42);
    more.counters.size = sizeof(more.counters) - 1;
    assert_int_equal(kstat_get_counters(peer->client, &more.counters), -EINVAL);
}

static void impossible_options_give_no_client(void **state)
{
    struct kstat_client *client = ((struct peer *)*state)->client;
    char dir[200] = {0};
    memset(dir, '/', sizeof(dir) - 1);
    struct kstat_options options = KSTAT_OPTIONS_INIT;
    options.socket_dir = dir;
    assert_int_equal(kstat_open(&client, &options), -ENAMETOOLONG);
    assert_null(client);
    options.rank = -2;
    assert_int_equal(kstat_open(&client, &options), -EINVAL);
    assert_int_equal(kstat_open(&client, &(struct kstat_options){0}), -EINVAL);
}

static void errno_is_left_alone(void **state)
{
    struct peer *peer = *state;
    struct kstat_launch launch = possible();
    kstat_close(peer->client);
    errno = EDOM;
    peer_open_client(peer, NULL, 0);
    int recorded = kstat_record(peer->client, &launch);
    int flushed = kstat_flush(peer->client, 5);
    kstat_close(peer->client);
    peer->client = NULL;
    assert_int_equal(errno, EDOM);
    assert_int_equal(recorded, 0);
    assert_int_equal(flushed, -ETIMEDOUT);
}

#define CLIENT_TEST(test) cmocka_unit_test_setup_teardown(test, setup, peer_teardown)

int main(void)
{
    const struct CMUnitTest tests[] = {
        CLIENT_TEST(impossible_records_are_refused_and_counted),
        CLIENT_TEST(every_field_of_a_launch_arrives),
        CLIENT_TEST(gpus_are_told_apart_by_their_description),
        CLIENT_TEST(null_is_refused),
        CLIENT_TEST(structs_of_a_later_release_are_accepted),
        CLIENT_TEST(impossible_options_give_no_client),
        CLIENT_TEST(errno_is_left_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
