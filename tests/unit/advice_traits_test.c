#include "base/array.h"
#include "gpu/advice/traits.h"
#include "tests/unit/unit.h"

#define LIBRARY_TILED (TRAIT_LIBRARY | TRAIT_TILED)

static void assert_traits(const char *name, unsigned expected)
{
    unsigned traits = kernel_traits(name) & ~(unsigned)TRAIT_PLAIN_NAME;
    if (traits != expected)
        fail_msg("%s has the traits %#x, not %#x", name, traits, expected);
}

static void libraries_are_known_by_name(void **state)
{
    (void)state;
    assert_traits("ncclDevKernel_Broadcast(int)", TRAIT_LIBRARY | TRAIT_COMMUNICATION);
    assert_traits("sm90_xmma_gemm_bf16_tilesize128x128x64", LIBRARY_TILED | TRAIT_MATMUL);
    assert_traits("void cutlass::Kernel<cutlass_80_tensorop_s1688gemm_64x64_tn_align1>(int)",
                  LIBRARY_TILED | TRAIT_MATMUL | TRAIT_UNALIGNED);
    assert_traits("void cutlass::Kernel<cutlass_80_tensorop_s1688gemm_64x64_tn_align4>(int)",
                  LIBRARY_TILED | TRAIT_MATMUL);
    assert_traits("void at::native::reduce_kernel<512, 1, Op<float> >(Op<float>)",
                  TRAIT_LIBRARY | TRAIT_FUSIBLE | TRAIT_REDUCTION);
    assert_traits("std::enable_if<(((8)>(0)))&&a::b, void>::type vllm::norm<8>(int)",
                  TRAIT_LIBRARY);
    assert_traits("void (anonymous namespace)::softmax_warp_forward<float>(int)", TRAIT_LIBRARY);
    assert_traits("void fbgemm_gpu::permute<int>(int)", TRAIT_LIBRARY);
}

static void a_users_kernel_is_not_taken_for_a_librarys(void **state)
{
    (void)state;
    assert_traits("void scale<at::Half>(at::Half*, cutlass::half_t, ncclComm*)", 0);
    assert_traits("mat::add(float*)", 0);
    assert_traits("gamma_correct", 0);
    assert_traits("small_reduce", TRAIT_REDUCTION);
    assert_traits("naive_gemm(float*)", TRAIT_MATMUL);
    assert_traits("my_wmma_gemm(float*)", TRAIT_MATMUL | TRAIT_TILED);
}

static void inductor_names_tell_only_by_their_start(void **state)
{
    (void)state;
    assert_traits("triton_poi_fused_all_reduce_convolution_0", TRAIT_TRITON);
    assert_traits("triton_red_fused_sum_1", TRAIT_TRITON | TRAIT_REDUCTION);
    assert_traits("triton_tem_fused_mm_2", TRAIT_TRITON | TRAIT_TILED);
}

static void broken_names_have_no_traits(void **state)
{
    (void)state;
    const char *const names[] = {"",  " ",   "<",      ">",
                                 "(", "a<(", "a<)>> ", "(anonymous namespace)::"};
    for (size_t i = 0; i < ARRAY_LEN(names); i++)
        assert_traits(names[i], 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(libraries_are_known_by_name),
        cmocka_unit_test(a_users_kernel_is_not_taken_for_a_librarys),
        cmocka_unit_test(inductor_names_tell_only_by_their_start),
        cmocka_unit_test(broken_names_have_no_traits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
