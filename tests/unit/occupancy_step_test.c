/* The next step against a search of every value, and waves and refusals by known values. */
#include "gpu/occupancy_step.h"

#include <stdlib.h>

#include "base/array.h"
#include "gpu/occupancy_refusal.h"
#include "tests/unit/unit.h"

static int32_t blocks_of(const struct gpu_arch *arch, struct occupancy_demand demand)
{
    return occupancy_compute(arch, &demand).blocks;
}

/* Nothing grows, and taking back one unit of any change loses the step. */
static void assert_step_is_smallest(const struct gpu_arch *arch, struct occupancy_demand from)
{
    int32_t blocks = blocks_of(arch, from);
    struct occupancy_step step;
    bool possible = blocks_of(arch, (struct occupancy_demand){.threads = from.threads}) > blocks;
    assert_int_equal(occupancy_next_step(arch, &from, &step), possible);
    if (!possible)
        return;

    struct occupancy_demand to = step.demand;
    assert_true(to.threads == from.threads && blocks_of(arch, to) > blocks);
    int32_t *after[] = {&to.registers, &to.shared_bytes, &to.barriers, &to.scalar_registers};
    int32_t before[] = {from.registers, from.shared_bytes, from.barriers, from.scalar_registers};
    for (size_t i = 0; i < ARRAY_LEN(after); i++) {
        assert_true(*after[i] <= before[i]);
        if (*after[i] == before[i])
            continue;
        if (after[i] == &to.registers && to.registers == gpu_arch_compiled_registers(arch))
            continue;
        ++*after[i];
        assert_true(blocks_of(arch, to) <= blocks);
        --*after[i];
    }
}

static void assert_block_is_nearest(const struct gpu_arch *arch, struct occupancy_demand from)
{
    int32_t warps = occupancy_compute(arch, &from).warps;
    struct occupancy_step step;
    long long distance = INT32_MAX;
    if (occupancy_next_block(arch, &from, &step)) {
        assert_true(occupancy_compute(arch, &step.demand).warps > warps);
        distance = llabs(step.demand.threads - from.threads);
    }
    struct occupancy_demand other = from;
    for (other.threads = arch->warp_size; other.threads <= 1024; other.threads += arch->warp_size)
        if (llabs(other.threads - from.threads) < distance)
            assert_true(occupancy_compute(arch, &other).warps <= warps);
}

static void no_smaller_change_reaches_the_step(void **state)
{
    (void)state;
    for (size_t a = 0; gpu_arch_at(a); a++) {
        for (int32_t i = 0; i < 2000; i++) {
            struct occupancy_demand demand = {i * 37 % 1100 + 1, i % 271, i * 7919 % (1 << i % 19),
                                              i % 17, i % 113};
            assert_step_is_smallest(gpu_arch_at(a), demand);
            assert_block_is_nearest(gpu_arch_at(a), demand);
        }
    }
}

static void a_step_names_all_that_changes(void **state)
{
    const struct gpu_arch *arch = gpu_arch_find("sm_90");
    struct occupancy_demand demand = {.threads = 256, .registers = 72, .shared_bytes = 60000};
    struct occupancy_step step;
    char text[OCCUPANCY_STEP_TEXT_SIZE];

    (void)state;
    assert_true(occupancy_next_step(arch, &demand, &step));
    occupancy_format_step(arch, &demand, &step, text);
    assert_string_equal(text, "at 64 registers instead of 72 and 57344 bytes of shared memory "
                              "instead of 60000: 50%, up from 37.5%");

    demand = (struct occupancy_demand){.threads = 32, .registers = 300};
    assert_true(occupancy_next_step(arch, &demand, &step));
    assert_int_equal(step.demand.registers, 255);
}

static void a_grid_is_whole_waves_and_a_tail(void **state)
{
    (void)state;
    struct occupancy_waves waves = occupancy_waves(4, 100, 1000);
    assert_true(waves.wave_blocks == 400 && waves.full_waves == 2 && waves.tail_blocks == 200);
    assert_true(waves.waves == 2.5 && waves.efficiency == 2.5 / 3);

    waves = occupancy_waves(4, 100, 800);
    assert_true(waves.tail_blocks == 0 && waves.efficiency == 1);
    waves = occupancy_waves(4, 100, 100);
    assert_true(waves.full_waves == 0 && waves.tail_blocks == 100 && waves.efficiency == 0.25);
    assert_true(occupancy_waves(1, 1, INT64_MAX).efficiency == 1);
}

static void a_refusal_has_the_resource_and_its_limit(void **state)
{
    static const struct {
        const char *arch;
        struct occupancy_demand demand;
        const char *text;
    } cases[] = {
        {"sm_90", {1024, 64, 0, 1, 0}, ""},
        {"sm_90",
         {32, 257, 0, 1, 0},
         "registers: a thread has 257 registers, and the limit is 255"},
        /* 25 warps of 2,560 would fit, but they are admitted as 28. */
        {"sm_90",
         {800, 80, 0, 1, 0},
         "registers: a block has 71680 registers after rounding, and the limit is 65536"},
        {"sm_120", {32, 8, 0, 25, 0}, "barriers: a block has 25 barriers, and the limit is 24"},
        {"gfx942",
         {64, 8, 0, 1, 109},
         "registers: a warp has 109 scalar registers, and the limit is 108"},
        {"sm_61",
         {INT64_MAX, 0, 49153, 1, 0},
         "warps: a block has 9223372036854775807 threads, and the limit is 1024; "
         "shared_memory: a block has 49153 bytes, and the limit is 49152"},
    };

    (void)state;
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct buf text = {0};
        occupancy_put_refusal(&text, gpu_arch_find(cases[i].arch), &cases[i].demand);
        assert_string_equal(buf_text(&text), cases[i].text);
        buf_free(&text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_smaller_change_reaches_the_step),
        cmocka_unit_test(a_step_names_all_that_changes),
        cmocka_unit_test(a_grid_is_whole_waves_and_a_tail),
        cmocka_unit_test(a_refusal_has_the_resource_and_its_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
