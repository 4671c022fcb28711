#include "base/array.h"
#include "gpu/collective.h"
#include "tests/unit/unit.h"

static void assert_kinds(const char *const *names, size_t count, enum collective_kind expected)
{
    for (size_t i = 0; i < count; i++)
        if (collective_kind(names[i]) != expected)
            fail_msg("%s is of kind %d, not %d", names[i], collective_kind(names[i]), expected);
}

static void kernels_that_a_whole_group_launches_are_collectives(void **state)
{
    (void)state;
    static const char *const names[] = {
        "ncclKernel_AllReduce_RING_LL_Sum_float(ncclDevComm*, unsigned long, ncclWork*)",
        "ncclDevKernel_AllGather_RING_LL(ncclDevKernelArgsStorage<4096ul>)",
        "void (anonymous namespace)::multimem_all_reduce_kernel<float, 16>(float*)",
        "void vllm::cross_device_reduce_1stage<__half, 8>(vllm::RankData*)",
        "my_all_reduce(peer_recv_buffer*)",
    };
    assert_kinds(names, ARRAY_LEN(names), COLLECTIVE_GROUP);
}

static void sends_and_receives_are_point_to_point(void **state)
{
    (void)state;
    static const char *const names[] = {
        "ncclKernel_SendRecv_RING_SIMPLE_Sum_int8_t(ncclDevComm*, unsigned long, ncclWork*)",
        "ncclDevKernel_SendRecv", "_Z22ncclDevKernel_SendRecvP11ncclDevCommmP8ncclWork"};
    assert_kinds(names, ARRAY_LEN(names), COLLECTIVE_POINT_TO_POINT);
}

static void kernels_that_wait_for_nobody_are_no_collectives(void **state)
{
    (void)state;
    static const char *const names[] = {
        "",
        "(",
        "small_reduce",
        "pack_send_buffer",
        "scale(ncclDevComm*)",
        "void deep_ep::layout::get_dispatch_layout<256, 4, 8>(long const*)"};
    assert_kinds(names, ARRAY_LEN(names), COLLECTIVE_NONE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kernels_that_a_whole_group_launches_are_collectives),
        cmocka_unit_test(sends_and_receives_are_point_to_point),
        cmocka_unit_test(kernels_that_wait_for_nobody_are_no_collectives),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
