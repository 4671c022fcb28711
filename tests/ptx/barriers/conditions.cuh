/* Barriers under a condition, and after an early end. */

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

KERNEL(ok_assert)
{
    assert(in[threadIdx.x] > 0);
    tile[threadIdx.x] = n;
    __syncthreads();
    out[threadIdx.x] = tile[0];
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
