/* driver/cuda.h against NVIDIA's headers, where the CUDA toolkit is installed. */
#include "driver/cuda.h"

#include "tests/unit/unit.h"

#if __has_include(<cudaTypedefs.h>)
#include <cudaTypedefs.h>
#endif

/* An older toolkit does not know all the calls. */
#if defined(CUDA_VERSION) && CUDA_VERSION >= 12030

#define assert_same_type(ours, theirs)                                                             \
    check(__builtin_types_compatible_p(ours, theirs), #ours " is not " #theirs)

#define assert_same_field(ours, field, theirs, their_field)                                        \
    check(offsetof(ours, field) == offsetof(theirs, their_field) &&                                \
              sizeof(__typeof__(((ours *)0)->field)) ==                                            \
                  sizeof(__typeof__(((theirs *)0)->their_field)),                                  \
          #field " is not " #their_field)

static void check(int holds, const char *otherwise)
{
    if (!holds)
        fail_msg("%s", otherwise);
}

static void every_call_has_the_signature_of_its_version(void **state)
{
    (void)state;
#define X(name, version, ...) assert_same_type(name##_fn *, PFN_##name##_v##version);
    CUDA_CALLS(X)
#undef X
#define X(name, version) assert_same_type(name##_fn *, PFN_##name##_v##version##_ptsz);
    CUDA_PER_THREAD_CALLS(X)
#undef X
    assert_same_type(cuGetProcAddress_fn *, PFN_cuGetProcAddress_v11030);
}

static void every_constant_has_its_value(void **state)
{
    (void)state;
#define X(ours, theirs, value) check((long)(ours) == (long)(theirs), #ours " is not " #theirs);
    CUDA_CONSTANTS(X)
#undef X
    assert_ptr_equal(CUDA_LEGACY_STREAM, CU_STREAM_LEGACY);
    assert_ptr_equal(CUDA_PER_THREAD_STREAM, CU_STREAM_PER_THREAD);
}

static void every_field_is_in_its_place(void **state)
{
    (void)state;
    assert_int_equal(sizeof(CUuuid), 16);

    assert_int_equal(sizeof(struct cuda_launch_config), sizeof(CUlaunchConfig));
    assert_same_field(struct cuda_launch_config, grid[0], CUlaunchConfig, gridDimX);
    assert_same_field(struct cuda_launch_config, grid[1], CUlaunchConfig, gridDimY);
    assert_same_field(struct cuda_launch_config, grid[2], CUlaunchConfig, gridDimZ);
    assert_same_field(struct cuda_launch_config, block[0], CUlaunchConfig, blockDimX);
    assert_same_field(struct cuda_launch_config, block[1], CUlaunchConfig, blockDimY);
    assert_same_field(struct cuda_launch_config, block[2], CUlaunchConfig, blockDimZ);
    assert_same_field(struct cuda_launch_config, shared_bytes, CUlaunchConfig, sharedMemBytes);
    assert_same_field(struct cuda_launch_config, stream, CUlaunchConfig, hStream);
    assert_same_field(struct cuda_launch_config, attributes, CUlaunchConfig, attrs);
    assert_same_field(struct cuda_launch_config, attribute_count, CUlaunchConfig, numAttrs);

    typedef struct cuda_launch_attribute ours;
    assert_int_equal(sizeof(ours), sizeof(CUlaunchAttribute));
    assert_same_field(ours, id, CUlaunchAttribute, id);
    assert_same_field(ours, value.cluster[0], CUlaunchAttribute, value.clusterDim.x);
    assert_same_field(ours, value.cluster[1], CUlaunchAttribute, value.clusterDim.y);
    assert_same_field(ours, value.cluster[2], CUlaunchAttribute, value.clusterDim.z);
}

#else

static void without_toolkit(void **state)
{
    (void)state;
    print_message("# skipped: no cuda.h of CUDA 12.3 or later; configure with --with-cuda=DIR\n");
    skip();
}

#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
#ifdef assert_same_type
        cmocka_unit_test(every_call_has_the_signature_of_its_version),
        cmocka_unit_test(every_constant_has_its_value),
        cmocka_unit_test(every_field_is_in_its_place),
#else
        {.name = "declarations_equal_the_nvidia_headers", .test_func = without_toolkit},
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
