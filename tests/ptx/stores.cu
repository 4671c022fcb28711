// Kernels for tests/cli/ptx_bounds.bats. Those named bare_* store without a bounds test.
#include <cassert>

#define KERNEL(name, ...)                                                                          \
    extern "C" __global__ void name(float *out, const int *in, int n)                              \
    {                                                                                              \
        int i = blockIdx.x * blockDim.x + threadIdx.x;                                             \
        int j = blockIdx.y * blockDim.y + threadIdx.y;                                             \
        __VA_ARGS__                                                                                \
    }

static __device__ bool inside(int i, int n)
{
    return i < n;
}

KERNEL(bare_plain, out[i] = 1;)
KERNEL(bare_many, for (int k = 0; k < 8; k++) out[i + k * n] = k;)
KERNEL(bare_after_the_test, float v = 0; if (i < n) v = in[i]; out[i] = v;)
KERNEL(bare_other_test, if (n > 5) out[i] = 1;)
KERNEL(bare_data_test, if (in[i] > 0) out[i] = 1;)
KERNEL(bare_parity_test, if ((i & 1) == 0) out[i] = 1;)
KERNEL(bare_in_y, if (i < n) out[j * n + i] = 1;)

KERNEL(tested, if (i < n) out[i] = 1;)
KERNEL(tested_2d, if (i < n && j < n) out[j * n + i] = 1;)
KERNEL(tested_by_a_flag, bool valid = i < n && in[0]; __syncthreads(); if (valid) out[i] = 1;)
KERNEL(tested_by_a_call, if (inside(i, n)) out[i] = 1;)
KERNEL(returned, if (i >= n) return; out[i] = 1;)
KERNEL(asserted, assert(i < n); out[i] = 1;)
KERNEL(grid_stride, for (; i < n; i += gridDim.x * blockDim.x) out[i] = 1;)
KERNEL(row_a_block, for (int k = threadIdx.x; k < n; k += blockDim.x) out[blockIdx.x * n + k] = 1;)
KERNEL(clamped, out[min(i, n - 1)] = 1;)
KERNEL(clamped_by_hand, if (i >= n) i = n - 1; out[i] = 1;)
KERNEL(wrapped, out[i % n] = out[i % 1000] = 1;)
KERNEL(masked, out[i & 1023] = 1;)
KERNEL(scattered, out[in[i]] = 1;)
KERNEL(one_a_block, out[blockIdx.x] = 1;)
KERNEL(one_a_thread, out[threadIdx.x] = 1;)
KERNEL(not_global, extern __shared__ float s[]; s[i] = 1;)
