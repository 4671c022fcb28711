/* kstat's declarations against NVIDIA's headers, and its reading of records against the real
 * libcupti, where the CUDA toolkit is installed. Neither needs a driver. */
#include <stdio.h>

#include "tests/unit/unit.h"

#if __has_include(<cupti_activity.h>)
#include <cupti_activity.h>
#include <cupti_version.h>
#endif

#if defined(CUDA_VERSION) && CUDA_VERSION >= 12000
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "client/inject/records.h"
#include "client/source.h"
#include "driver/cupti_records.h"
#include "tests/standin/cupti/releases.h"

#ifndef CUDA_DIR
#define CUDA_DIR "/usr/local/cuda"
#endif

/* The records that this release writes. */
#if CUPTI_API_VERSION >= 130100
typedef CUpti_ActivityKernel11 their_kernel;
#elif CUPTI_API_VERSION >= 130000
typedef CUpti_ActivityKernel10 their_kernel;
#else
typedef CUpti_ActivityKernel9 their_kernel;
#endif
#if CUPTI_API_VERSION >= 130200
typedef CUpti_ActivityDevice6 their_device;
#elif CUPTI_API_VERSION >= 20
typedef CUpti_ActivityDevice5 their_device;
#else
typedef CUpti_ActivityDevice4 their_device;
#endif
#if CUPTI_API_VERSION >= 21
typedef CUpti_ActivityGraphTrace2 their_graph;
#else
typedef CUpti_ActivityGraphTrace their_graph;
#endif

#define SAME_FIELD(record, ours, theirs)                                                           \
    assert_int_equal(offsetof(struct cupti_##record, ours), offsetof(their_##record, theirs));     \
    assert_int_equal(sizeof((struct cupti_##record){0}.ours), sizeof((their_##record){0}.theirs))

static void kernels_match(void)
{
    SAME_FIELD(kernel, kind, kind);
    SAME_FIELD(kernel, registers, registersPerThread);
    SAME_FIELD(kernel, start_ns, start);
    SAME_FIELD(kernel, end_ns, end);
    SAME_FIELD(kernel, device, deviceId);
    SAME_FIELD(kernel, context, contextId);
    SAME_FIELD(kernel, stream, streamId);
    SAME_FIELD(kernel, grid[0], gridX);
    SAME_FIELD(kernel, grid[1], gridY);
    SAME_FIELD(kernel, grid[2], gridZ);
    SAME_FIELD(kernel, block[0], blockX);
    SAME_FIELD(kernel, block[1], blockY);
    SAME_FIELD(kernel, block[2], blockZ);
    SAME_FIELD(kernel, static_shared_bytes, staticSharedMemory);
    SAME_FIELD(kernel, dynamic_shared_bytes, dynamicSharedMemory);
    SAME_FIELD(kernel, local_bytes, localMemoryPerThread);
    SAME_FIELD(kernel, correlation_id, correlationId);
    SAME_FIELD(kernel, name, name);
    SAME_FIELD(kernel, graph_id, graphId);
    SAME_FIELD(kernel, cluster[0], clusterX);
    SAME_FIELD(kernel, cluster[1], clusterY);
    SAME_FIELD(kernel, cluster[2], clusterZ);
}

static void graphs_match(void)
{
    SAME_FIELD(graph, kind, kind);
    SAME_FIELD(graph, correlation_id, correlationId);
    SAME_FIELD(graph, start_ns, start);
    SAME_FIELD(graph, end_ns, end);
    SAME_FIELD(graph, device, deviceId);
    SAME_FIELD(graph, graph_id, graphId);
    SAME_FIELD(graph, context, contextId);
    SAME_FIELD(graph, stream, streamId);
}

static void devices_match(void)
{
    SAME_FIELD(device, kind, kind);
    SAME_FIELD(device, warp_size, numThreadsPerWarp);
    SAME_FIELD(device, sm_count, numMultiprocessors);
    SAME_FIELD(device, warps_per_sm, maxWarpsPerMultiprocessor);
    SAME_FIELD(device, blocks_per_sm, maxBlocksPerMultiprocessor);
    SAME_FIELD(device, shared_bytes_per_sm, maxSharedMemoryPerMultiprocessor);
    SAME_FIELD(device, registers_per_sm, maxRegistersPerMultiprocessor);
    SAME_FIELD(device, registers_per_block, maxRegistersPerBlock);
    SAME_FIELD(device, major, computeCapabilityMajor);
    SAME_FIELD(device, minor, computeCapabilityMinor);
    SAME_FIELD(device, id, id);
    SAME_FIELD(device, uuid, uuid);
    SAME_FIELD(device, name, name);
    SAME_FIELD(device, is_visible, isCudaVisible);
    SAME_FIELD(device, is_mig, isMigEnabled);
    SAME_FIELD(device, mig_uuid, migUuid);
}

static void records_match_the_headers(void **state)
{
    (void)state;
    kernels_match();
    graphs_match();
    devices_match();
    for (size_t i = 0; i < ARRAY_LEN(releases); i++) {
        if (releases[i].api_version != CUPTI_API_VERSION)
            continue;
        assert_int_equal(releases[i].kernel_bytes, sizeof(their_kernel));
        assert_int_equal(releases[i].device_bytes, sizeof(their_device));
        assert_int_equal(releases[i].graph_bytes, sizeof(their_graph));
    }
}

static void calls_and_constants_match_the_headers(void **state)
{
    (void)state;
    /* NVIDIA's record has no tag to declare, so that one call is spelled out in both ways. */
    typedef uint32_t our_step(uint8_t *, size_t, struct cupti_record **);
    typedef uint32_t their_step(uint8_t *, size_t, CUpti_Activity **);
#define IS(value, type) __builtin_types_compatible_p(__typeof__(value), type)
#define X(member, symbol, parameters)                                                              \
    if (!IS(symbol, __typeof__(*(struct cupti){0}.member)) &&                                      \
        !(IS(symbol, their_step) && IS(*(struct cupti){0}.member, our_step)))                      \
        fail_msg("%s has another signature", #symbol);
    CUPTI_CALLS(X)

    assert_int_equal(CUPTI_OK, CUPTI_SUCCESS);
    assert_int_equal(CUPTI_NO_MORE_RECORDS, CUPTI_ERROR_MAX_LIMIT_REACHED);
    assert_int_equal(CUPTI_NOT_INITIALIZED, CUPTI_ERROR_NOT_INITIALIZED);
    assert_int_equal(CUPTI_INVALID_KIND, CUPTI_ERROR_INVALID_KIND);
    assert_int_equal(CUPTI_IN_USE, CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED);
    assert_int_equal(CUPTI_KIND_DEVICE, CUPTI_ACTIVITY_KIND_DEVICE);
    assert_int_equal(CUPTI_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
    assert_int_equal(CUPTI_KIND_GRAPH_TRACE, CUPTI_ACTIVITY_KIND_GRAPH_TRACE);
    assert_int_equal(CUPTI_FLUSH_COMPLETE, CUPTI_ACTIVITY_FLAG_NONE);
    assert_int_equal(CUPTI_FLUSH_FORCED, CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
}

/* What records_read() hands to libkstat. */
static struct kstat_launch launches[4];
static size_t launch_count;
static int64_t drops;

int source_record(struct kstat_client *client, const struct kstat_launch *launch)
{
    (void)client;
    assert_true(launch_count < ARRAY_LEN(launches));
    launches[launch_count++] = *launch;
    return 0;
}

void source_drop(struct kstat_client *client, int64_t count, int64_t first_ns, int64_t last_ns)
{
    (void)client;
    assert_true(first_ns <= last_ns);
    drops += count;
}

int kstat_register_gpu(struct kstat_client *client, const struct kstat_gpu *gpu, uint32_t *handle)
{
    (void)client;
    assert_string_equal(gpu->name, "H100");
    *handle = (uint32_t)gpu->sm_count;
    return 0;
}

static void the_real_library_walks_a_buffer(void **state)
{
    (void)state;
    static struct cupti cupti;
    struct error error;
    glob_t found;
    if (glob(CUDA_DIR "/{lib64,lib}/libcupti.so.1[23]", GLOB_BRACE, NULL, &found) != 0) {
        print_message("# skipped: there is no libcupti beside the headers\n");
        skip();
    }
    setenv("KSTAT_CUPTI", found.gl_pathv[0], 1);
    globfree(&found);
    if (cupti_load(&cupti, &error) < 0)
        fail_msg("%s", error.text);
    assert_int_equal(cupti.major, CUPTI_API_VERSION >= 130000 ? 13 : 12);
    assert_non_null(cupti_result_name(&cupti, CUPTI_IN_USE));
#if CUPTI_API_VERSION >= 130200
    print_message("# skipped: from 13.2 on, libcupti walks no buffer without a driver\n");
    skip();
#endif

    const uint64_t now = 1800000000000000000;
    const CUpti_ActivityKind kernel = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
    struct {
        their_kernel late, untimed;
        their_graph graph;
        their_device device;
        their_kernel early;
    } buffer = {
        {.kind = kernel, .name = "late", .start = now + 50, .end = now + 57, .deviceId = 3},
        {.kind = kernel, .name = "untimed"},
        {.kind = CUPTI_ACTIVITY_KIND_GRAPH_TRACE, .start = now, .end = now + 9, .graphId = 6},
        {.kind = CUPTI_ACTIVITY_KIND_DEVICE,
         .id = 3,
         .name = "H100",
         .isCudaVisible = 1,
         .numMultiprocessors = 132},
        {.kind = kernel, .name = "early", .start = now, .end = now + 2, .deviceId = 3},
    };
    static struct records records = {.cupti = &cupti};
    assert_int_equal(
        records_read(&records, (uint8_t *)&buffer, sizeof(buffer), (int64_t)now, (int64_t)now), 6);

    assert_int_equal(launch_count, 3);
    assert_int_equal(drops, 1);
    assert_string_equal(launches[0].name, "late");
    assert_int_equal(launches[0].start_ns, now + 50);
    assert_int_equal(launches[0].gpu, 132);
    assert_string_equal(launches[1].name, GRAPH_LAUNCH_NAME);
    assert_int_equal(launches[1].graph_id, 6);
    assert_string_equal(launches[2].name, "early");
    assert_int_equal(launches[2].duration_ns, 2);
}

#else

static void skip_without_headers(void **state)
{
    (void)state;
    print_message("# skipped: no headers of CUPTI 12 or later; configure with --with-cuda=DIR\n");
    skip();
}

#define records_match_the_headers skip_without_headers
#define calls_and_constants_match_the_headers skip_without_headers
#define the_real_library_walks_a_buffer skip_without_headers

#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(records_match_the_headers),
        cmocka_unit_test(calls_and_constants_match_the_headers),
        cmocka_unit_test(the_real_library_walks_a_buffer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
