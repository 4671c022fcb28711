/* libkstat when memory runs out. The linker sends the library's allocations through here. */
#include <errno.h>

#include "tests/unit/client_peer.h"
#include "tests/unit/unit.h"

static int allocations_left = -1; /* negative: no limit */

static bool may_allocate(void)
{
    if (allocations_left == 0) {
        errno = ENOMEM;
        return false;
    }
    allocations_left -= allocations_left > 0;
    return true;
}

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_aligned_alloc(size_t alignment, size_t size);

void *__wrap_malloc(size_t size)
{
    return may_allocate() ? __real_malloc(size) : NULL;
}

void *__wrap_calloc(size_t count, size_t size)
{
    return may_allocate() ? __real_calloc(count, size) : NULL;
}

void *__wrap_aligned_alloc(size_t alignment, size_t size)
{
    return may_allocate() ? __real_aligned_alloc(alignment, size) : NULL;
}

static void open_fails_cleanly_at_each_allocation(void **state)
{
    struct peer *peer = *state;
    struct kstat_options options = KSTAT_OPTIONS_INIT;
    options.socket_dir = peer->dir;
    int allowed = 0;
    for (; !peer->client; allowed++) {
        allocations_left = allowed;
        int rc = kstat_open(&peer->client, &options);
        allocations_left = -1;
        assert_int_equal(rc, peer->client ? 0 : -ENOMEM);
    }
    assert_true(allowed > 1);
}

static void launch_without_memory_is_a_counted_drop(void **state)
{
    struct peer *peer = *state;
    struct kstat_launch launch = KSTAT_LAUNCH_INIT;
    launch.name = "kernel";
    int allowed = 0;
    for (int rc = -ENOBUFS; rc < 0; allowed++) {
        peer_open_client(peer, NULL, 0);
        allocations_left = allowed;
        errno = 0;
        rc = kstat_record(peer->client, &launch);
        allocations_left = -1;
        assert_true(errno == 0 && (rc == 0 || rc == -ENOBUFS));
        assert_int_equal(kstat_record(peer->client, &launch), 0);

        peer_accept(peer);
        assert_true(peer_receive(peer));
        assert_int_equal(peer->batch.launches, 1 + (rc == 0));
        assert_int_equal(peer->batch.last_hole.hole.dropped, rc < 0);
        peer_acknowledge(peer, 0);
        assert_int_equal(kstat_flush(peer->client, 30000), 0);
        assert_int_equal(peer_teardown(state) + peer_setup(state), 0);
    }
    assert_true(allowed > 1);
}

static void import_without_memory_fails_for_good(void **state)
{
    struct peer *peer = *state;
    struct kstat_import import = KSTAT_IMPORT_INIT;
    struct kstat_launch launch = KSTAT_LAUNCH_INIT;
    peer_open_client(peer, &import, 0);
    launch.name = "first";
    assert_int_equal(kstat_record(peer->client, &launch), 0);

    launch.name = "second";
    allocations_left = 0;
    int rc = kstat_record(peer->client, &launch);
    allocations_left = -1;
    assert_int_equal(rc, -ENOMEM);
    assert_int_equal(kstat_record(peer->client, &launch), -ENOMEM);
    assert_int_equal(kstat_flush(peer->client, -1), -ENOMEM);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PEER_TEST(open_fails_cleanly_at_each_allocation),
        PEER_TEST(launch_without_memory_is_a_counted_drop),
        PEER_TEST(import_without_memory_fails_for_good),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
