/* The limits on what a producer defines, and giving it all back. */
#include <stdio.h>

#include "daemon/store/aggregate.h"
#include "daemon/store/bounds.h"
#include "daemon/store/definitions.h"
#include "daemon/store/removal.h"
#include "tests/unit/store_fixture.h"
#include "tests/unit/unit.h"

#define PLENTY ((struct usage){1 << 20, 1 << 20, 1 << 30})

static int setup(void **state)
{
    allowance_set_limits(PLENTY, PLENTY);
    return rig_setup(state);
}

#define LIMITS_TEST(name) cmocka_unit_test_setup_teardown(name, setup, rig_teardown)

static void put(struct rig *rig, struct wire_record record)
{
    assert_true(wire_put(&rig->batch, &record));
}

/* A first batch with nothing defined. */
static void begin(struct rig *rig, int sender)
{
    wire_begin(&rig->batch, rig->message, sizeof(rig->message),
               &(struct wire_header){{(uint8_t)sender}, 0});
    put(rig, (struct wire_record){WIRE_PROCESS, .process = {.pid = UNKNOWN, .rank = sender}});
}

static void put_name(struct rig *rig, uint32_t handle, uint32_t number)
{
    char text[16];
    int len = snprintf(text, sizeof(text), "kernel%04u", number);
    put(rig, (struct wire_record){WIRE_NAME, .name = {handle, {text, (size_t)len}}});
}

/* With a launch of 10 ns. */
static void put_shape(struct rig *rig, uint32_t handle, uint32_t name, uint32_t grid,
                      uint32_t block)
{
    struct shape shape = {.grid = {grid, 1, 1}, .block = {block, 1, 1}, .occupancy = UNKNOWN};
    put(rig, (struct wire_record){WIRE_SHAPE, .shape = {handle, name, shape}});

    struct launch launch = plain_launch(BASE_NS + handle, 10);
    launch.shape = handle;
    launch.gpu = 0;
    assert_int_equal(wire_put_launches(&rig->batch, &launch, 1), 1);
}

static void send_kernels(struct rig *rig, int sender, int64_t uid, uint32_t first, uint32_t count)
{
    begin(rig, sender);
    for (uint32_t handle = 1; handle <= count; handle++) {
        put_name(rig, handle, first + handle);
        put_shape(rig, handle, handle, 1, 32);
    }
    assert_int_equal(rig_apply(rig, sender, uid), 0);
}

/* Launches by how much of their shape is left. */
struct kept {
    int64_t whole;
    int64_t gridless;
    int64_t name_only;
    int64_t nameless;
};

static int sort_shape(void *context, const struct track *track, const struct kernel_shape *shape,
                      const struct stats *stats)
{
    struct kept *kept = context;
    int64_t *count = &kept->name_only;
    (void)track;
    if (strcmp(shape->kernel->name, FOLDED_NAME) == 0)
        count = &kept->nameless;
    else if (shape->shape.grid[0])
        count = &kept->whole;
    else if (shape->shape.block[0])
        count = &kept->gridless;
    assert_int_equal(shape->shape.flags, count == &kept->whole ? 0 : SHAPE_FOLDED);
    assert_int_equal(stats->total_ns, 10 * stats->launches);
    *count += stats->launches;
    return 0;
}

static void assert_kept(struct rig *rig, int sender, struct kept expected)
{
    struct filter filter = FILTER_ALL;
    struct selection selection;
    struct reader reader = {.db = rig->db};
    struct kept kept = {0};

    filter.rank = sender;
    rig_select(rig, &filter, &selection);
    for (size_t i = 0; i < selection.track_count; i++)
        assert_int_equal(
            aggregate_by_shape(&reader, &selection.tracks[i], WINDOW_ALL, sort_shape, &kept), 0);
    assert_int_equal(kept.whole, expected.whole);
    assert_int_equal(kept.gridless, expected.gridless);
    assert_int_equal(kept.name_only, expected.name_only);
    assert_int_equal(kept.nameless, expected.nameless);
    reader_free(&reader);
    selection_free(&selection);
}

static int release_some(void *process_id, struct db *db)
{
    int rc = definitions_release(db, *(int64_t *)process_id, 10);
    *(int64_t *)process_id *= rc > 0;
    return rc < 0 ? rc : 0;
}

/* Returns how many steps it took. */
static int release(struct rig *rig, int64_t process_id)
{
    int steps = 0;
    for (; process_id; steps++)
        assert_int_equal(writer_call(rig->writer, release_some, &process_id), 0);
    return steps;
}

static void the_grid_folds_first_and_the_name_last(void **state)
{
    struct rig *rig = *state;
    allowance_set_limits((struct usage){2, 16, 1 << 30}, PLENTY);
    begin(rig, 0);
    for (uint32_t name = 1; name <= 4; name++)
        put_name(rig, name, name);
    for (uint32_t handle = 1; handle <= 100; handle++)
        put_shape(rig, handle, 1, handle, 32);
    for (uint32_t handle = 101; handle <= 105; handle++)
        put_shape(rig, handle, 2, 1, handle);
    put_shape(rig, 106, 3, 1, 32);
    put_shape(rig, 107, 4, 2, 64);

    for (int sends = 0; sends < 2; sends++) {
        assert_int_equal(rig_apply(rig, 0, 0), 0);
        assert_kept(rig, 0, (struct kept){12, 88 + 1, 4, 2});
        assert_int_equal(rig_value(rig, "SELECT count(*) FROM shapes"), 12 + 2 + 1 + 1);
        rig_reopen(rig);
    }
    release(rig, 1);
    assert_int_equal(rig_value(rig, "SELECT (SELECT count(*) FROM folds) + count(*) FROM kernels"),
                     0);
}

static void a_name_that_folds_amid_a_batch_takes_its_shapes_along(void **state)
{
    struct rig *rig = *state;
    allowance_set_limits((struct usage){2, 100, 1 << 30}, PLENTY);
    send_kernels(rig, 0, 0, 0, 5);
    assert_kept(rig, 0, (struct kept){.whole = 2, .nameless = 3});
}

static void a_users_limit_spares_others_and_what_is_stored_already(void **state)
{
    struct rig *rig = *state;
    allowance_set_limits(PLENTY, (struct usage){10, 100, 1 << 30});
    send_kernels(rig, 0, 1000, 0, 8);
    send_kernels(rig, 1, 1000, 4, 10);
    send_kernels(rig, 2, 1001, 4, 10);
    assert_kept(rig, 1, (struct kept){.whole = 4 + 2, .nameless = 4});
    assert_kept(rig, 2, (struct kept){.whole = 10});
}

static void a_small_cap_bounds_the_bytes_of_a_user(void **state)
{
    struct rig *rig = *state;
    allowance_fit_cap(40000);
    send_kernels(rig, 0, 0, 0, 500);
    assert_in_range(rig_value(rig, "SELECT bytes FROM defined"), 9900, 10200);
    assert_kept(rig, 0, (struct kept){61, 10, 11, 418});
}

static void a_release_deletes_what_nobody_else_holds_and_makes_room(void **state)
{
    struct rig *rig = *state;
    allowance_set_limits(PLENTY, (struct usage){300, 1000, 1 << 30});
    send_kernels(rig, 0, 0, 0, 200);
    send_kernels(rig, 1, 0, 100, 200);
    assert_true(release(rig, 1) > 4);
    assert_int_equal(rig_value(rig, "SELECT count(*) FROM shapes"), 200);
    assert_int_equal(rig_value(rig, "SELECT names FROM defined"), 200);
    assert_kept(rig, 1, (struct kept){.whole = 200});

    send_kernels(rig, 2, 0, 1000, 100);
    assert_kept(rig, 2, (struct kept){.whole = 100});
    release(rig, 2);
    release(rig, 3);
    assert_int_equal(rig_value(rig, "SELECT (SELECT count(*) FROM kernels) + count(*) +"
                                    " (SELECT count(*) FROM shapes) +"
                                    " (SELECT count(*) FROM defined) +"
                                    " (SELECT sum(defined_bytes) FROM processes) FROM handles"),
                     0);
}

static void a_second_run_costs_under_two_bytes_a_handle(void **state)
{
    struct rig *rig = *state;
    send_kernels(rig, 0, 0, 0, 500);
    send_kernels(rig, 1, 0, 0, 500);
    assert_true(rig_value(rig, "SELECT defined_bytes FROM processes WHERE id = 1") > 50000);
    assert_in_range(rig_value(rig, "SELECT defined_bytes FROM processes WHERE id = 2"), 1000, 2000);
}

static void shape_ids_never_run_out(void **state)
{
    struct rig *rig = *state;
    send_kernels(rig, 0, 0, 0, 1);
    rig_execute(rig, "UPDATE sqlite_sequence SET seq = 4294967290 WHERE name = 'shapes'");
    send_kernels(rig, 1, 0, 1, 20);
    assert_kept(rig, 1, (struct kept){.whole = 20});
}

static void gpus_past_the_limit_are_kept_as_no_gpu(void **state)
{
    struct rig *rig = *state;
    begin(rig, 0);
    put_name(rig, 1, 1);
    put_shape(rig, 1, 1, 1, 32);
    for (uint32_t handle = 1; handle <= GPU_HANDLE_MAX; handle++) {
        struct wire_gpu gpu = {.handle = handle};
        struct launch launch = plain_launch(BASE_NS, 10);
        memset(&gpu.limits, UNKNOWN, sizeof(gpu.limits));
        launch.gpu = (uint16_t)handle;
        put(rig, (struct wire_record){WIRE_GPU, .gpu = gpu});
        if (handle % 16 == 0)
            assert_int_equal(wire_put_launches(&rig->batch, &launch, 1), 1);
    }
    assert_int_equal(rig_apply(rig, 0, 0), 0);
    assert_int_equal(rig_value(rig, "SELECT count(*) FROM gpus"), PROCESS_GPUS_MAX);
    assert_int_equal(rig_value(rig, "SELECT count(*) FROM tracks"), PROCESS_GPUS_MAX + 1);
    assert_kept(rig, 0, (struct kept){.whole = 1 + GPU_HANDLE_MAX / 16});
}

static void old_holes_merge_and_keep_their_drops(void **state)
{
    struct rig *rig = *state;
    struct hole pause = {BASE_NS, HOLE_OPEN, 0, HOLE_PAUSE};
    uint32_t number = 0;

    for (int batch = 0; batch < 7; batch++) {
        begin(rig, 0);
        put(rig, (struct wire_record){WIRE_HOLE, .hole = {0, pause}});
        for (int i = 0; i < 3000; i++) {
            struct hole drops = {BASE_NS + number, BASE_NS + number, 2, HOLE_BUFFER_FULL};
            put(rig, (struct wire_record){WIRE_HOLE, .hole = {++number, drops}});
        }
        assert_int_equal(rig_apply(rig, 0, 0), 0);
        assert_int_equal(rig_apply(rig, 0, 0), 0);
        assert_true(rig_value(rig, "SELECT count(*) FROM holes") <= PROCESS_HOLES_MAX + 1);
    }
    assert_int_equal(rig_value(rig, "SELECT sum(dropped) FROM holes"), 2 * number);
    assert_int_equal(
        rig_value(rig, "SELECT sum(last_ns - first_ns + 1) FROM holes WHERE cause = 1"), number);
    assert_int_equal(rig_value(rig, "SELECT count(*) FROM holes WHERE cause = 3"), 1);
}

static int leave_holes_of_deletion(void *time_ns, struct db *db)
{
    int64_t at_ns = *(int64_t *)time_ns;
    int rc = removal_leave_hole(db, 1, HOLE_PURGED, at_ns, at_ns);
    return rc < 0 ? rc : removal_leave_hole(db, 1, HOLE_EXPIRED, at_ns, at_ns);
}

static void merged_holes_stay_apart_from_those_of_deletions(void **state)
{
    static const uint32_t causes[] = {HOLE_OTHER, HOLE_BUFFER_FULL, HOLE_SOURCE_DROP};
    struct rig *rig = *state;
    struct launch launch = plain_launch(BASE_NS, 10);
    uint32_t number = 0;

    rig_send(rig, 0, &launch, 1, 1);
    assert_int_equal(writer_call(rig->writer, leave_holes_of_deletion, &(int64_t){BASE_NS}), 0);
    while (number <= PROCESS_HOLES_MAX) {
        rig_begin(rig, 0, 1);
        for (int i = 0; i < 3000; i++, number++) {
            struct hole drops = {BASE_NS + number, BASE_NS + number, 1, causes[number % 3]};
            put(rig, (struct wire_record){WIRE_HOLE, .hole = {number, drops}});
        }
        assert_int_equal(rig_apply(rig, 0, rig->uids[0]), 0);
    }
    assert_true(rig_value(rig, "SELECT count(*) FROM holes") < PROCESS_HOLES_MAX);
    assert_int_equal(writer_call(rig->writer, leave_holes_of_deletion, &(int64_t){BASE_NS + 9}), 0);

    assert_int_equal(rig_value(rig, "SELECT sum(dropped) FROM holes WHERE cause <= 2"), number);
    assert_int_equal(rig_value(rig, "SELECT sum(last_ns - first_ns) FROM holes WHERE cause = 9"),
                     9);
    assert_int_equal(
        rig_value(rig, "SELECT count(*) FROM holes WHERE cause = 10 AND first_ns = last_ns"), 2);
}

static void a_connection_keeps_only_so_many_processes_running(void **state)
{
    struct rig *rig = *state;
    for (int64_t uid = 0; uid < CONNECTION_PROCESSES_MAX + 10; uid++) {
        begin(rig, 0);
        assert_int_equal(rig_apply(rig, 0, uid), 0);
    }
    assert_int_equal(rig_value(rig, "SELECT count(*) FROM processes WHERE state = 0"),
                     CONNECTION_PROCESSES_MAX);
    assert_int_equal(rig_value(rig, "SELECT max(uid) FROM processes WHERE state = 3"), 9);
}

static void a_bounded_tally_counts_every_launch_once_over_its_passes(void **state)
{
    struct entries entries = {0};
    int64_t launches = 0;
    int passes = 0;
    uint32_t from = 0;
    (void)state;

    assert_int_equal(entries_reserve(&entries, 30000), 0);
    for (uint32_t i = 0; i < 30000; i++) {
        struct launch *launch = &entries.items[entries.count++].launch;
        *launch = plain_launch(i, i);
        launch->shape = 1 + i * 7919 % 3000;
    }
    do {
        struct tally tally = {.bytes_max = 100000, .from = from};
        assert_int_equal(tally_add(&tally, &entries), 0);
        assert_in_range(tally.count, 1, 600);
        for (size_t i = 0; i < tally.count; i++) {
            assert_int_equal(tally.shapes[i].stats.launches, 10);
            launches += tally.shapes[i].stats.launches;
        }
        from = tally.until;
        tally_free(&tally);
        passes++;
    } while (from);
    assert_int_equal(launches, 30000);
    assert_true(passes >= 5);
    entries_free(&entries);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        LIMITS_TEST(the_grid_folds_first_and_the_name_last),
        LIMITS_TEST(a_name_that_folds_amid_a_batch_takes_its_shapes_along),
        LIMITS_TEST(a_users_limit_spares_others_and_what_is_stored_already),
        LIMITS_TEST(a_small_cap_bounds_the_bytes_of_a_user),
        LIMITS_TEST(a_release_deletes_what_nobody_else_holds_and_makes_room),
        LIMITS_TEST(a_second_run_costs_under_two_bytes_a_handle),
        LIMITS_TEST(shape_ids_never_run_out),
        LIMITS_TEST(gpus_past_the_limit_are_kept_as_no_gpu),
        LIMITS_TEST(old_holes_merge_and_keep_their_drops),
        LIMITS_TEST(merged_holes_stay_apart_from_those_of_deletions),
        LIMITS_TEST(a_connection_keeps_only_so_many_processes_running),
        cmocka_unit_test(a_bounded_tally_counts_every_launch_once_over_its_passes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
