/* Kernels for the check divergent_barrier. A name starts with the worst finding that it must get:
 * critical_, warning_, or ok_ for none above info. merged_ is correct, and gets a warning where the
 * optimizer makes it look like a fault. Each fault stands beside its correct twin. */
#ifdef __NVCC__
#include <cassert>
#else
/* For clang without the toolkit's headers. */
#include <__clang_cuda_builtin_vars.h>
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define __noinline__ __attribute__((noinline))
#define __launch_bounds__(threads) __attribute__((launch_bounds(threads)))
#define atomicAdd __nvvm_atom_add_gen_i
#define __syncthreads_or __nvvm_bar0_or
#define __syncwarp() __nvvm_bar_warp_sync(-1)
#define __trap __builtin_trap
#define assert(condition) ((condition) ? (void)0 : __builtin_trap())
#endif

#define KERNEL(name) extern "C" __global__ void name(int *out, const int *in, int n)

__shared__ int tile[1024];

KERNEL(critical_under_if)
{
    if (threadIdx.x < n) {
        tile[threadIdx.x] = in[threadIdx.x];
        __syncthreads();
    }
    out[threadIdx.x] = tile[0];
}

KERNEL(ok_after_if)
{
    if (threadIdx.x < n)
        tile[threadIdx.x] = in[threadIdx.x];
    __syncthreads();
    out[threadIdx.x] = tile[0];
}

KERNEL(ok_under_uniform_if)
{
    if (blockIdx.x * blockDim.x < n) {
        tile[threadIdx.x] = in[threadIdx.x];
        __syncthreads();
    }
    out[threadIdx.x] = tile[0];
}

KERNEL(ok_early_return)
{
    if (threadIdx.x >= n)
        return;
    tile[threadIdx.x] = in[threadIdx.x];
    __syncthreads();
    out[threadIdx.x] = tile[0];
}

KERNEL(merged_store_and_return)
{
    if (threadIdx.x >= n) {
        out[threadIdx.x] = 0;
        return;
    }
    tile[threadIdx.x] = in[threadIdx.x];
    __syncthreads();
    out[threadIdx.x] = tile[0];
}

KERNEL(ok_return_from_loop)
{
    for (int i = 0; i < n; i++) {
        if (in[i + threadIdx.x] < 0)
            return;
        tile[threadIdx.x] += i;
        __syncthreads();
    }
    out[threadIdx.x] = tile[0];
}

KERNEL(ok_assert)
{
    assert(in[threadIdx.x] > 0);
    tile[threadIdx.x] = n;
    __syncthreads();
    out[threadIdx.x] = tile[0];
}

KERNEL(ok_trap)
{
    for (int i = 0; i < n; i++) {
        if (in[i + threadIdx.x] < 0)
            __trap();
        __syncthreads();
        out[threadIdx.x] += i;
    }
}

KERNEL(critical_reduction)
{
    tile[threadIdx.x] = in[threadIdx.x];
    __syncthreads();
    for (unsigned s = blockDim.x / 2; s > 0; s /= 2) {
        if (threadIdx.x < s) {
            tile[threadIdx.x] += tile[threadIdx.x + s];
            __syncthreads();
        }
    }
    if (threadIdx.x == 0)
        out[blockIdx.x] = tile[0];
}

KERNEL(ok_reduction)
{
    tile[threadIdx.x] = in[threadIdx.x];
    __syncthreads();
    for (unsigned s = blockDim.x / 2; s > 0; s /= 2) {
        if (threadIdx.x < s)
            tile[threadIdx.x] += tile[threadIdx.x + s];
        __syncthreads();
    }
    if (threadIdx.x == 0)
        out[blockIdx.x] = tile[0];
}

KERNEL(critical_trip_count)
{
    for (unsigned i = 0; i < threadIdx.x; i++) {
        tile[threadIdx.x] += tile[i];
        __syncthreads();
    }
    out[threadIdx.x] = tile[0];
}

KERNEL(ok_trip_count)
{
    for (unsigned i = 0; i < blockDim.x; i++) {
        if (i < threadIdx.x)
            tile[threadIdx.x] += tile[i];
        __syncthreads();
    }
    out[threadIdx.x] = tile[0];
}

KERNEL(critical_strided_loop)
{
    int sum = 0;
    for (int i = threadIdx.x; i < n; i += blockDim.x) {
        tile[threadIdx.x] = in[i];
        __syncthreads();
        sum += tile[0];
        __syncthreads();
    }
    out[threadIdx.x] = sum;
}

KERNEL(ok_strided_loop)
{
    int sum = 0;
    for (int base = 0; base < n; base += blockDim.x) {
        if (base + threadIdx.x < n)
            tile[threadIdx.x] = in[base + threadIdx.x];
        __syncthreads();
        sum += tile[0];
        __syncthreads();
    }
    out[threadIdx.x] = sum;
}

KERNEL(ok_strided_over_a_multiple)
{
    int sum = 0;
    for (int i = threadIdx.x; i < 65536; i += 256) {
        tile[threadIdx.x] = in[i];
        __syncthreads();
        sum += tile[0];
        __syncthreads();
    }
    out[threadIdx.x] = sum;
}

KERNEL(ok_strided_over_whole_blocks)
{
    int sum = 0;
    for (int i = threadIdx.x; i < n * blockDim.x; i += blockDim.x) {
        tile[threadIdx.x] = in[i];
        __syncthreads();
        sum += tile[0];
        __syncthreads();
    }
    out[threadIdx.x] = sum;
}

KERNEL(ok_thread_cancels_out)
{
    int sum = 0;
    const int *end = in + threadIdx.x + n;
    for (const int *at = in + threadIdx.x; at < end; at += 64) {
        tile[threadIdx.x] = *at;
        __syncthreads();
        sum += tile[0];
    }
    out[threadIdx.x] = sum;
}

KERNEL(critical_loaded)
{
    if (in[threadIdx.x] > 0) {
        tile[threadIdx.x] = n;
        __syncthreads();
    }
    out[threadIdx.x] = tile[0];
}

KERNEL(ok_loaded)
{
    if (in[blockIdx.x] > 0) {
        tile[threadIdx.x] = n;
        __syncthreads();
    }
    out[threadIdx.x] = tile[0];
}

KERNEL(critical_atomic)
{
    if (atomicAdd(out, 1) < n) {
        tile[threadIdx.x] = n;
        __syncthreads();
    }
    out[threadIdx.x + 1] = tile[0];
}

KERNEL(ok_atomic_broadcast)
{
    __shared__ volatile int ticket;
    if (threadIdx.x == 0)
        ticket = atomicAdd(out, 1);
    __syncthreads();
    if (ticket < n) {
        tile[threadIdx.x] = n;
        __syncthreads();
    }
    out[threadIdx.x + 1] = tile[0];
}

KERNEL(critical_two_arms)
{
    if (threadIdx.x & 1) {
        tile[threadIdx.x] = in[0];
        __syncthreads();
        out[threadIdx.x] = tile[1];
    } else {
        out[threadIdx.x] = n;
        __syncthreads();
        atomicAdd(out, tile[3]);
    }
}

KERNEL(ok_two_arms)
{
    if (blockIdx.x & 1) {
        tile[threadIdx.x] = in[0];
        __syncthreads();
        out[threadIdx.x] = tile[1];
    } else {
        out[threadIdx.x] = n;
        __syncthreads();
        atomicAdd(out, tile[3]);
    }
}

KERNEL(ok_same_test_twice)
{
    bool first = threadIdx.x == 0;
    if (first)
        tile[0] = in[0];
    __syncthreads();
    if (first)
        out[0] = tile[1];
    __syncthreads();
    out[threadIdx.x + 1] = tile[0];
}

__device__ __noinline__ int exchange(int value)
{
    tile[threadIdx.x] = value;
    __syncthreads();
    return tile[0];
}

__device__ __noinline__ int exchange_twice(int value)
{
    return exchange(exchange(value));
}

KERNEL(critical_call)
{
    int value = in[threadIdx.x];
    if (threadIdx.x < n)
        value = exchange_twice(value);
    out[threadIdx.x] = value + tile[1];
}

KERNEL(ok_call)
{
    int value = in[threadIdx.x];
    if (blockIdx.x < n)
        value = exchange_twice(value);
    out[threadIdx.x] = value + tile[1];
}

__device__ __noinline__ int exchange_if(int value, int wanted)
{
    if (wanted > 3) {
        tile[threadIdx.x] = value;
        __syncthreads();
    }
    return tile[0];
}

KERNEL(critical_argument)
{
    out[threadIdx.x] = exchange_if(in[threadIdx.x], threadIdx.x + n);
}

KERNEL(ok_argument)
{
    out[threadIdx.x] = exchange_if(in[threadIdx.x], n);
}

__device__ __noinline__ int place(int base)
{
    return base + threadIdx.x;
}

__device__ __noinline__ int block_of(int ignored)
{
    tile[0] = ignored;
    return blockIdx.x;
}

KERNEL(critical_result)
{
    if (place(in[0]) < n)
        __syncthreads();
    out[threadIdx.x] = tile[0];
}

KERNEL(ok_result)
{
    if (block_of(threadIdx.x) < n)
        __syncthreads();
    out[threadIdx.x] = tile[0];
}

KERNEL(critical_flag)
{
    int rounds = 1;
    if (threadIdx.x < n) {
        atomicAdd(out, 1);
        rounds = in[0];
    }
    for (int i = 0; i < rounds; i++)
        __syncthreads();
    out[threadIdx.x] = tile[0];
}

KERNEL(ok_flag)
{
    int rounds = 1;
    if (blockIdx.x < n) {
        atomicAdd(out, 1);
        rounds = in[0];
    }
    for (int i = 0; i < rounds; i++)
        __syncthreads();
    out[threadIdx.x] = tile[0];
}

KERNEL(critical_until_done)
{
    int value = in[threadIdx.x];
    while (value > n) {
        tile[threadIdx.x] = value;
        __syncthreads();
        value -= tile[0];
    }
    out[threadIdx.x] = value;
}

KERNEL(ok_until_all_done)
{
    int value = in[threadIdx.x];
    while (__syncthreads_or(value > n)) {
        tile[threadIdx.x] = value;
        __syncthreads();
        value -= tile[0];
    }
    out[threadIdx.x] = value;
}

KERNEL(critical_continue)
{
    for (int i = 0; i < n; i++) {
        if (in[i + threadIdx.x] == 0)
            continue;
        tile[threadIdx.x] += i;
        __syncthreads();
    }
}

KERNEL(ok_uniform_loop_in_live_threads)
{
    if (threadIdx.x < n) {
        for (int i = 0; i < n; i++) {
            tile[threadIdx.x] += in[i];
            __syncthreads();
        }
    }
}

KERNEL(ok_counted_barriers)
{
    if (threadIdx.x < 128) {
        tile[threadIdx.x] = in[threadIdx.x];
        asm volatile("bar.sync 1, 128;");
        asm volatile("bar.arrive 2, 256;");
    } else {
        asm volatile("bar.sync 2, 256;");
    }
    out[threadIdx.x] = tile[0];
}

KERNEL(ok_warp_barrier)
{
    if (threadIdx.x < 32) {
        tile[threadIdx.x] = in[threadIdx.x];
        __syncwarp();
    }
    out[threadIdx.x] = tile[0];
}

KERNEL(ok_always_true)
{
    if (threadIdx.x < blockDim.x) {
        tile[threadIdx.x] = in[threadIdx.x];
        __syncthreads();
    }
    out[threadIdx.x] = tile[0];
}

KERNEL(ok_block_from_global_index)
{
    unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index / blockDim.x < n) {
        tile[threadIdx.x] = in[index];
        __syncthreads();
    }
    out[index] = tile[0];
}

extern "C" __global__ void __launch_bounds__(256) critical_within_bounds(int *out, const int *in)
{
    if (threadIdx.x < 100) {
        tile[threadIdx.x] = in[threadIdx.x];
        __syncthreads();
    }
    out[threadIdx.x] = tile[0];
}

extern "C" __global__ void __launch_bounds__(256) ok_within_bounds(int *out, const int *in)
{
    if (threadIdx.x < 256) {
        tile[threadIdx.x] = in[threadIdx.x];
        __syncthreads();
    }
    out[threadIdx.x] = tile[0];
}

KERNEL(warning_large_block)
{
    if (threadIdx.x < 512) {
        tile[threadIdx.x] = in[threadIdx.x];
        __syncthreads();
    }
    out[threadIdx.x] = tile[0];
}

KERNEL(warning_second_dimension)
{
    if (threadIdx.y < n) {
        tile[threadIdx.x] = in[threadIdx.x];
        __syncthreads();
    }
    out[threadIdx.x] = tile[0];
}

template <bool guarded> __device__ void multiply(float *c, const float *a, const float *b, int n)
{
    __shared__ float left[16][16], right[16][16];
    int x = threadIdx.x, y = threadIdx.y;
    int row = blockIdx.y * 16 + y, column = blockIdx.x * 16 + x;
    bool inside = row < n && column < n;
    float sum = 0;
    for (int start = 0; start < n; start += 16) {
        left[y][x] = row < n && start + x < n ? a[row * n + start + x] : 0;
        right[y][x] = column < n && start + y < n ? b[(start + y) * n + column] : 0;
        if (!guarded || inside)
            __syncthreads();
        for (int i = 0; i < 16; i++)
            sum += left[y][i] * right[i][x];
        __syncthreads();
    }
    if (inside)
        c[row * n + column] = sum;
}

extern "C" __global__ void critical_product(float *c, const float *a, const float *b, int n)
{
    multiply<true>(c, a, b, n);
}

extern "C" __global__ void ok_product(float *c, const float *a, const float *b, int n)
{
    multiply<false>(c, a, b, n);
}

struct Guard {
    int *counter;
    __device__ bool holds(unsigned index) const
    {
        return index < *counter;
    }
};

KERNEL(critical_through_an_object)
{
    Guard guard = {&n};
    if (guard.holds(threadIdx.x))
        __syncthreads();
    out[threadIdx.x] = tile[0];
}

KERNEL(ok_through_an_object)
{
    Guard guard = {&n};
    if (guard.holds(blockIdx.x))
        __syncthreads();
    out[threadIdx.x] = tile[0];
}

KERNEL(critical_grid_loop)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        tile[threadIdx.x] += in[i];
        __syncthreads();
    }
    if (threadIdx.x == 0)
        out[blockIdx.x] = tile[1];
}

KERNEL(ok_grid_loop_and_exit)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        tile[threadIdx.x] = in[i];
        __syncthreads();
        out[i] = tile[0];
        __syncthreads();
    }
}

KERNEL(critical_unrolled_reduction)
{
    tile[threadIdx.x] = in[threadIdx.x];
    __syncthreads();
#pragma unroll
    for (unsigned s = 128; s > 0; s /= 2) {
        if (threadIdx.x < s) {
            tile[threadIdx.x] += tile[threadIdx.x + s];
            __syncthreads();
        }
    }
    if (threadIdx.x == 0)
        out[blockIdx.x] = tile[0];
}

KERNEL(critical_break)
{
    for (int i = 0; i < n; i++) {
        if (in[i * blockDim.x + threadIdx.x] == 12345)
            break;
        tile[threadIdx.x] += i;
        __syncthreads();
    }
    out[threadIdx.x] = tile[0];
}

KERNEL(ok_break_on_shared_flag)
{
    __shared__ volatile int found;
    found = 0;
    for (int i = 0; i < n; i++) {
        __syncthreads();
        if (in[i * blockDim.x + threadIdx.x] == 12345)
            found = 1;
        __syncthreads();
        if (found)
            break;
    }
    out[threadIdx.x] = tile[0];
}
