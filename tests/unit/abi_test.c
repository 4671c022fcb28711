/* What programs that were built against a release have compiled into them. No line here may change:
 * a structure grows only at its end. The numbers are the same on x86-64 and arm64. */
#include <kstat/kstat.h>
#include <kstat/occupancy.h>
#include <stdbool.h>

#include "tests/unit/unit.h"

/* NOLINTNEXTLINE(bugprone-macro-parentheses): a type cannot stand in them. */
#define HAS_TYPE(value, type) _Generic((value), type : true, default : false)

#define FIELD(structure, field, type, offset)                                                      \
    check_field(#structure "." #field, HAS_TYPE((struct kstat_##structure){0}.field, type) &&      \
                                           offsetof(struct kstat_##structure, field) == (offset))

static void check_field(const char *name, bool kept)
{
    if (!kept)
        fail_msg("kstat_%s has moved or has another type", name);
}

static void what_opens_a_client_keeps_its_layout(void **state)
{
    (void)state;
    FIELD(import, size, size_t, 0);
    FIELD(import, id, uint8_t *, 8);
    FIELD(import, command, const char *, 24);
    FIELD(import, host, const char *, 32);
    FIELD(import, pid, int32_t, 40);
    FIELD(import, graphs_since_ns, int64_t, 48);
    FIELD(import, graphs_until_ns, int64_t, 56);
    assert_true(sizeof(struct kstat_import) >= 64);

    FIELD(options, size, size_t, 0);
    FIELD(options, socket_dir, const char *, 8);
    FIELD(options, job, const char *, 16);
    FIELD(options, source, const char *, 24);
    FIELD(options, import, const struct kstat_import *, 32);
    FIELD(options, buffer_bytes, size_t, 40);
    FIELD(options, rank, int32_t, 48);
    assert_true(sizeof(struct kstat_options) >= 56);

    FIELD(gpu, size, size_t, 0);
    FIELD(gpu, uuid, uint8_t *, 8);
    FIELD(gpu, name, const char *, 24);
    FIELD(gpu, arch, const char *, 32);
    FIELD(gpu, flags, uint32_t, 40);
    FIELD(gpu, index, int32_t, 44);
    FIELD(gpu, sm_count, int32_t, 48);
    FIELD(gpu, warp_size, int32_t, 52);
    FIELD(gpu, threads_per_sm, int32_t, 56);
    FIELD(gpu, blocks_per_sm, int32_t, 60);
    FIELD(gpu, registers_per_sm, int32_t, 64);
    FIELD(gpu, registers_per_block, int32_t, 68);
    FIELD(gpu, shared_bytes_per_sm, int32_t, 72);
    FIELD(gpu, shared_bytes_per_block, int32_t, 76);
    assert_true(sizeof(struct kstat_gpu) >= 80);
}

static void launches_and_counters_keep_their_layout(void **state)
{
    (void)state;
    FIELD(launch, size, size_t, 0);
    FIELD(launch, name, const char *, 8);
    FIELD(launch, grid, uint32_t *, 16);
    FIELD(launch, block, uint32_t *, 28);
    FIELD(launch, cluster, uint32_t *, 40);
    FIELD(launch, static_shared_bytes, int32_t, 52);
    FIELD(launch, dynamic_shared_bytes, int32_t, 56);
    FIELD(launch, shared_bytes, int32_t, 60);
    FIELD(launch, registers, int32_t, 64);
    FIELD(launch, local_bytes, int32_t, 68);
    FIELD(launch, theoretical_occupancy, double, 72);
    FIELD(launch, stream, uint64_t, 80);
    FIELD(launch, start_ns, int64_t, 88);
    FIELD(launch, duration_ns, int64_t, 96);
    FIELD(launch, correlation_id, int64_t, 104);
    FIELD(launch, achieved_occupancy, double, 112);
    FIELD(launch, gpu, uint32_t, 120);
    FIELD(launch, graph_id, uint32_t, 124);
    FIELD(launch, flags, uint32_t, 128);
    assert_true(sizeof(struct kstat_launch) >= 136);

    FIELD(counters, size, size_t, 0);
    FIELD(counters, recorded, uint64_t, 8);
    FIELD(counters, stored, uint64_t, 16);
    FIELD(counters, already_stored, uint64_t, 24);
    FIELD(counters, dropped, uint64_t, 32);
    FIELD(counters, refused, uint64_t, 40);
    FIELD(counters, connections, uint64_t, 48);
    assert_true(sizeof(struct kstat_counters) >= 56);
}

static void occupancy_keeps_its_layout(void **state)
{
    (void)state;
    FIELD(kernel, size, size_t, 0);
    FIELD(kernel, arch, const char *, 8);
    FIELD(kernel, sm_count, int32_t, 16);
    FIELD(kernel, registers, int32_t, 20);
    FIELD(kernel, scalar_registers, int32_t, 24);
    FIELD(kernel, shared_bytes, int32_t, 28);
    FIELD(kernel, shared_bytes_per_thread, int32_t, 32);
    FIELD(kernel, barriers, int32_t, 36);
    assert_true(sizeof(struct kstat_kernel) >= 40);

    FIELD(occupancy, size, size_t, 0);
    FIELD(occupancy, block_threads, int32_t, 8);
    FIELD(occupancy, blocks_per_sm, int32_t, 12);
    FIELD(occupancy, warps_per_sm, int32_t, 16);
    FIELD(occupancy, limiters, uint32_t, 20);
    FIELD(occupancy, occupancy, double, 24);
    FIELD(occupancy, wave_blocks, int64_t, 32);
    assert_true(sizeof(struct kstat_occupancy) >= 40);
}

static void calls_keep_their_types(void **state)
{
    (void)state;
    assert_true(
        HAS_TYPE(&kstat_open, int (*)(struct kstat_client **, const struct kstat_options *)));
    assert_true(HAS_TYPE(&kstat_close, void (*)(struct kstat_client *)));
    assert_true(
        HAS_TYPE(&kstat_record, int (*)(struct kstat_client *, const struct kstat_launch *)));
    assert_true(HAS_TYPE(&kstat_register_shape,
                         int (*)(struct kstat_client *, const struct kstat_launch *, uint32_t *)));
    assert_true(HAS_TYPE(&kstat_record_shape,
                         int (*)(struct kstat_client *, uint32_t, const struct kstat_launch *)));
    assert_true(HAS_TYPE(&kstat_register_gpu,
                         int (*)(struct kstat_client *, const struct kstat_gpu *, uint32_t *)));
    assert_true(HAS_TYPE(&kstat_flush, int (*)(struct kstat_client *, int)));
    assert_true(HAS_TYPE(&kstat_disable, int (*)(struct kstat_client *)));
    assert_true(HAS_TYPE(&kstat_enable, int (*)(struct kstat_client *)));
    assert_true(
        HAS_TYPE(&kstat_get_counters, int (*)(struct kstat_client *, struct kstat_counters *)));
    assert_true(HAS_TYPE(&kstat_version, const char *(*)(void)));
    assert_true(HAS_TYPE(&kstat_occupancy_compute,
                         int (*)(const struct kstat_kernel *, int32_t, struct kstat_occupancy *)));
    assert_true(HAS_TYPE(&kstat_occupancy_best_block,
                         int (*)(const struct kstat_kernel *, int32_t, struct kstat_occupancy *)));
}

static void constants_keep_their_values(void **state)
{
    (void)state;
    assert_int_equal(KSTAT_UNKNOWN, -1);
    assert_int_equal(KSTAT_NOW, INT64_MIN);
    assert_int_equal(KSTAT_NAME_MAX, 65536);
    assert_int_equal(KSTAT_GPU_MADE_UP, 1);
    assert_int_equal(KSTAT_STREAM_UNKNOWN, 1);
    assert_int_equal(KSTAT_LIMITED_BY_WARPS, 1);
    assert_int_equal(KSTAT_LIMITED_BY_REGISTERS, 2);
    assert_int_equal(KSTAT_LIMITED_BY_SHARED_MEMORY, 4);
    assert_int_equal(KSTAT_LIMITED_BY_BLOCKS, 8);
    assert_int_equal(KSTAT_LIMITED_BY_BARRIERS, 16);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_opens_a_client_keeps_its_layout),
        cmocka_unit_test(launches_and_counters_keep_their_layout),
        cmocka_unit_test(occupancy_keeps_its_layout),
        cmocka_unit_test(calls_keep_their_types),
        cmocka_unit_test(constants_keep_their_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
