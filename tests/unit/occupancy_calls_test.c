/* The calls of <kstat/occupancy.h>, as the shared library has them. */
#include <errno.h>
#include <kstat/occupancy.h>

#include "base/array.h"
#include "tests/unit/unit.h"

static struct kstat_kernel kernel_on(const char *arch, int32_t registers)
{
    struct kstat_kernel kernel = KSTAT_KERNEL_INIT;
    kernel.arch = arch;
    kernel.registers = registers;
    return kernel;
}

static void only_a_product_or_a_count_gives_the_wave(void **state)
{
    struct kstat_kernel kernel = kernel_on("H100", 72);
    struct kstat_occupancy got = KSTAT_OCCUPANCY_INIT;

    (void)state;
    assert_int_equal(kstat_occupancy_compute(&kernel, 256, &got), 0);
    assert_true(got.block_threads == 256 && got.blocks_per_sm == 3 && got.warps_per_sm == 24);
    assert_true(got.occupancy == 0.375 && got.limiters == KSTAT_LIMITED_BY_REGISTERS);
    assert_int_equal(got.wave_blocks, 3 * 132);

    kernel.arch = "sm_90";
    assert_int_equal(kstat_occupancy_compute(&kernel, 256, &got), 0);
    assert_true(got.wave_blocks == -1);
    kernel.sm_count = 10;
    assert_int_equal(kstat_occupancy_compute(&kernel, 256, &got), 0);
    assert_int_equal(got.wave_blocks, 30);
}

static void the_best_block_heeds_its_bound_and_its_shared_memory(void **state)
{
    struct kstat_kernel kernel = kernel_on("sm_86", 32);
    struct kstat_occupancy got = KSTAT_OCCUPANCY_INIT;

    (void)state;
    assert_int_equal(kstat_occupancy_best_block(&kernel, 0, &got), 0);
    assert_int_equal(got.block_threads, 768);
    assert_int_equal(kstat_occupancy_best_block(&kernel, 500, &got), 0);
    assert_int_equal(got.block_threads, 384);
    kernel.shared_bytes_per_thread = 1024;
    assert_int_equal(kstat_occupancy_best_block(&kernel, 0, &got), 0);
    assert_int_equal(got.block_threads, 96);
}

static void a_launch_that_cannot_run_says_why(void **state)
{
    struct kstat_kernel kernel = kernel_on("sm_90", 128);
    struct kstat_occupancy got = KSTAT_OCCUPANCY_INIT;

    (void)state;
    assert_int_equal(kstat_occupancy_compute(&kernel, 1024, &got), -ERANGE);
    assert_true(got.blocks_per_sm == 0 && got.limiters == KSTAT_LIMITED_BY_REGISTERS);
    kernel.shared_bytes = kernel.shared_bytes_per_thread = INT32_MAX;
    assert_int_equal(kstat_occupancy_best_block(&kernel, INT32_MAX, &got), -ERANGE);
    assert_true(got.blocks_per_sm == 0 && got.limiters == KSTAT_LIMITED_BY_SHARED_MEMORY);
}

static void bad_arguments_change_nothing(void **state)
{
    struct kstat_kernel good = kernel_on("sm_90", 32);
    struct kstat_kernel bad[] = {good, good, good, good, good, good, good, good};
    bad[0].size--;
    bad[1].arch = NULL;
    bad[2].sm_count = bad[3].registers = bad[4].scalar_registers = bad[5].shared_bytes = -1;
    bad[6].shared_bytes_per_thread = bad[7].barriers = -1;
    struct kstat_kernel unknown = kernel_on("sm_35", 32);
    struct kstat_occupancy got = KSTAT_OCCUPANCY_INIT;
    struct kstat_occupancy unsized = {0};

    (void)state;
    errno = EDOM;
    for (size_t i = 0; i < ARRAY_LEN(bad); i++) {
        assert_int_equal(kstat_occupancy_compute(&bad[i], 32, &got), -EINVAL);
        assert_int_equal(kstat_occupancy_best_block(&bad[i], 0, &got), -EINVAL);
    }
    assert_int_equal(kstat_occupancy_compute(NULL, 32, &got), -EINVAL);
    assert_int_equal(kstat_occupancy_compute(&good, 32, NULL), -EINVAL);
    assert_int_equal(kstat_occupancy_compute(&good, 32, &unsized), -EINVAL);
    assert_int_equal(kstat_occupancy_compute(&good, 0, &got), -EINVAL);
    assert_int_equal(kstat_occupancy_best_block(&good, -1, &got), -EINVAL);
    assert_int_equal(kstat_occupancy_best_block(&unknown, 0, &got), -ENODEV);
    assert_int_equal(got.block_threads, 0);
    assert_int_equal(errno, EDOM);
}

static void the_later_fields_of_a_larger_struct_are_left_alone(void **state)
{
    struct kstat_kernel kernel = kernel_on("sm_90", 32);
    struct {
        struct kstat_occupancy known;
        int64_t later;
    } got = {{.size = sizeof(got)}, 7};

    (void)state;
    assert_int_equal(kstat_occupancy_compute(&kernel, 256, &got.known), 0);
    assert_true(got.known.size == sizeof(got) && got.known.blocks_per_sm == 8 && got.later == 7);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_product_or_a_count_gives_the_wave),
        cmocka_unit_test(the_best_block_heeds_its_bound_and_its_shared_memory),
        cmocka_unit_test(a_launch_that_cannot_run_says_why),
        cmocka_unit_test(bad_arguments_change_nothing),
        cmocka_unit_test(the_later_fields_of_a_larger_struct_are_left_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
