/* The parts of libkstat that keep its memory bounded: names, shapes and holes. */
#include <stdio.h>

#include "client/handles.h"
#include "client/ledger.h"
#include "tests/unit/unit.h"

static struct wire_record definition(struct handles *handles, enum catalog_kind kind,
                                     uint32_t handle)
{
    for (struct catalog_entry *entry = NULL; (entry = catalog_next(&handles->catalog, entry));)
        if (entry->kind == kind && entry->handle == handle)
            return handles_define(entry);
    fail_msg("handle %u is not defined", handle);
    return (struct wire_record){0};
}

/* Returns the shape that stands for such a launch, and checks the name that it has. */
static struct shape look_up(struct handles *handles, const char *name, uint32_t grid,
                            int32_t registers, const char *expected_name)
{
    struct kstat_launch launch = KSTAT_LAUNCH_INIT;
    launch.name = name;
    launch.grid[0] = grid;
    launch.registers = registers;
    uint32_t handle;
    assert_int_equal(handles_get_shape(handles, &launch, &handle), 0);
    assert_in_range(handle, 1, handles->count_max);

    struct wire_shape shape = definition(handles, CATALOG_SHAPE, handle).shape;
    struct wire_text text = definition(handles, CATALOG_NAME, shape.name).name.text;
    assert_true(shape_is_valid(&shape.shape));
    assert_int_equal(text.len, strlen(expected_name));
    assert_memory_equal(text.data, expected_name, text.len);
    return shape.shape;
}

static void one_buffer_may_hold_many_names(void **state)
{
    (void)state;
    static const char *const names[] = {"gemm", "gemm_tn", "gem", "gemv"};
    struct handles handles = {.count_max = 32, .name_bytes_max = 1000};
    char buffer[16];
    for (uint32_t i = 0; i < 48; i++) {
        const char *name = names[i / 3 % 4];
        snprintf(buffer, sizeof(buffer), "%s", name);
        assert_int_equal(look_up(&handles, buffer, 1 + i / 24, 8, name).grid[0], 1 + i / 24);
    }
    assert_int_equal(handles_highest(&handles, CATALOG_SHAPE), 8);
    catalog_free(&handles.catalog);
}

static void grid_folds_first_and_name_last(void **state)
{
    (void)state;
    struct handles handles = {.count_max = 32, .name_bytes_max = 1000};
    for (uint32_t grid = 1; grid <= 28; grid++)
        assert_int_equal(look_up(&handles, "a", grid, 8, "a").grid[0], grid);

    for (uint32_t grid = 29; grid < 100; grid++) {
        int32_t registers = 8 + (int32_t)grid % 2;
        struct shape shape = look_up(&handles, "a", grid, registers, "a");
        assert_true(shape.flags == SHAPE_FOLDED && !shape.grid[0] && shape.block[0] == 1);
        assert_int_equal(shape.registers, registers);
    }
    assert_int_equal(look_up(&handles, "b", 1, 8, "b").registers, UNKNOWN);
    assert_int_equal(look_up(&handles, "c", 1, 8, FOLDED_NAME).flags, SHAPE_FOLDED);
    assert_int_equal(look_up(&handles, "a", 1, 99, FOLDED_NAME).flags, SHAPE_FOLDED);

    assert_int_equal(look_up(&handles, "a", 5, 8, "a").grid[0], 5);
    assert_int_equal(handles_highest(&handles, CATALOG_NAME), 3);
    catalog_free(&handles.catalog);
}

static void names_fold_past_their_bytes(void **state)
{
    (void)state;
    struct handles handles = {.count_max = 1000, .name_bytes_max = 400 * 4};
    for (int i = 0; i < 2000; i++) {
        char name[16];
        snprintf(name, sizeof(name), "%04d", i % 1000);
        look_up(&handles, name, 1, 8, i % 1000 < 400 ? name : FOLDED_NAME);
    }
    assert_int_equal(handles_highest(&handles, CATALOG_SHAPE), 401);
    catalog_free(&handles.catalog);
}

/* Puts the ledger in a batch, and returns how many holes that had. */
static size_t send_holes(struct ledger *ledger, struct wire_hole holes[LEDGER_HOLES])
{
    static uint8_t memory[WIRE_MESSAGE_MAX];
    struct wire_writer writer = {.data = memory, .capacity = sizeof(memory)};
    ledger_put(ledger, &writer);

    struct bytes in = bytes_over(memory, writer.len);
    size_t count = 0;
    for (struct wire_record record; in.left; holes[count++] = record.hole) {
        assert_int_equal(wire_read(&in, &record), 1);
        assert_true(count < LEDGER_HOLES);
    }
    return count;
}

static void too_many_pauses_widen_the_last(void **state)
{
    (void)state;
    struct ledger ledger = {0};
    struct wire_hole holes[LEDGER_HOLES] = {0};
    for (int64_t at = 0; at < 10000; at += 10) {
        ledger_begin_gap(&ledger, LEDGER_PAUSES, at);
        ledger_end_gap(&ledger, LEDGER_PAUSES, at + 5);
    }
    assert_int_equal(send_holes(&ledger, holes), LEDGER_HOLES);
    assert_int_equal(holes[0].hole.last_ns, 5);
    assert_int_equal(holes[LEDGER_HOLES - 1].hole.first_ns, 10 * (LEDGER_HOLES - 1));
    assert_int_equal(holes[LEDGER_HOLES - 1].hole.last_ns, 9995);
    assert_false(ledger_is_stored(&ledger));
    ledger_commit(&ledger);
    assert_true(ledger_is_stored(&ledger));

    ledger_begin_gap(&ledger, LEDGER_PAUSES, 20000);
    ledger_end_gap(&ledger, LEDGER_PAUSES, 19000); /* the clock stepped back */
    assert_int_equal(send_holes(&ledger, holes), 1);
    assert_int_equal(holes[0].number, LEDGER_HOLES + 1);
}

static void add_drops(struct ledger *ledger, int64_t dropped, int64_t now_ns)
{
    struct hole drops = {now_ns, now_ns, dropped, HOLE_BUFFER_FULL};
    ledger_add_drops(ledger, &drops, now_ns);
}

static void drops_after_a_quiet_second_are_a_new_hole(void **state)
{
    (void)state;
    struct ledger ledger = {0};
    struct wire_hole holes[LEDGER_HOLES] = {0};
    add_drops(&ledger, 1, 0);
    add_drops(&ledger, 0, NS_PER_SECOND / 2);
    add_drops(&ledger, 2, NS_PER_SECOND);
    add_drops(&ledger, 0, 2 * NS_PER_SECOND);
    add_drops(&ledger, 4, 3 * NS_PER_SECOND);
    assert_int_equal(send_holes(&ledger, holes), 2);
    assert_int_equal(holes[0].hole.dropped, 3);
    assert_int_equal(holes[1].hole.dropped, 4);
}

static void new_producer_gets_the_open_pause_and_unstored_drops(void **state)
{
    (void)state;
    struct ledger ledger = {0};
    struct wire_hole holes[LEDGER_HOLES] = {0};
    add_drops(&ledger, 10, 0);
    ledger_begin_gap(&ledger, LEDGER_PAUSES, 1);
    assert_int_equal(send_holes(&ledger, holes), 2);
    ledger_commit(&ledger);
    add_drops(&ledger, 3, 2);
    assert_int_equal(send_holes(&ledger, holes), 1);

    ledger_rewind(&ledger);
    assert_int_equal(send_holes(&ledger, holes), 2);
    assert_int_equal(holes[0].hole.dropped, 3);
    assert_true(holes[1].hole.last_ns == HOLE_OPEN);
    ledger_commit(&ledger);
    ledger_rewind(&ledger);
    assert_int_equal(send_holes(&ledger, holes), 1);
    assert_int_equal(holes[0].hole.cause, HOLE_PAUSE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_buffer_may_hold_many_names),
        cmocka_unit_test(grid_folds_first_and_name_last),
        cmocka_unit_test(names_fold_past_their_bytes),
        cmocka_unit_test(too_many_pauses_widen_the_last),
        cmocka_unit_test(drops_after_a_quiet_second_are_a_new_hole),
        cmocka_unit_test(new_producer_gets_the_open_pause_and_unstored_drops),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
