// Kernels for tests/cli/ptx_bounds.bats, for blocks of 256 threads unless their name says 2d.
// PAIR makes NAME_right and NAME_wrong of one body, in which N is the first or the second value.
#include <cassert>

#define KERNEL(name, value, ...)                                                                   \
    extern "C" __global__ void name(float *out, const float *in, int n)                            \
    {                                                                                              \
        constexpr int N = value;                                                                   \
        const int t = threadIdx.x;                                                                 \
        __VA_ARGS__                                                                                \
    }
#define PAIR(name, right, wrong, ...)                                                              \
    KERNEL(name##_right, right, __VA_ARGS__) KERNEL(name##_wrong, wrong, __VA_ARGS__)

// Keeps an array alive, by an index that is not known.
#define USE(s) __syncthreads(); out[t] = s[n];
#define FILL(s) s[n] = in[t]; __syncthreads();

extern __shared__ float dynamic[];

PAIR(store, 256, 128, __shared__ float s[N]; s[t] = in[t]; USE(s))
PAIR(load, 257, 256, __shared__ float s[N]; FILL(s) out[t] = s[t + 1];)
PAIR(constant, 63, 64, __shared__ float s[64]; FILL(s) float *p = s; out[t] = p[N];)
PAIR(negative, 1, 0, __shared__ float s[256]; FILL(s) if (t >= N) out[t] = s[t - 1];)
PAIR(guard, 128, 129, __shared__ float s[128]; if (t < N) s[t] = in[t]; USE(s))
PAIR(remainder, 100, 101, __shared__ float s[100]; s[t % N] = in[t]; USE(s))
PAIR(warp, 8, 7, __shared__ float s[N]; if (t % 32 == 0) s[t / 32] = in[t]; USE(s))
PAIR(vector, 1024, 1020, __shared__ __align__(16) float s[N];
     ((float4 *)s)[t] = ((const float4 *)in)[t]; USE(s))
PAIR(sized, 0, 1, dynamic[t + N] = in[t]; USE(dynamic))

PAIR(atomic, 64, 63, __shared__ int s[N];
     asm volatile("red.add.u32 [%0], 1;" ::"l"(&s[t / 4]) : "memory"); USE(s))

PAIR(copy, 1024, 1008, __shared__ __align__(16) float s[N];
     asm volatile("{ .reg .u64 to; cvta.to.shared.u64 to, %0;"
                  "cp.async.cg.shared.global [to], [%1], 16; }" ::"l"(s + 4 * t), "l"(in) : "memory");
     USE(s))

PAIR(counted, 1000, 1001, __shared__ float s[1000];
     _Pragma("unroll 1") for (int i = t; i < N; i += blockDim.x) s[i] = in[i];
     USE(s))

PAIR(serial, 500, 501, __shared__ float s[500];
     if (t == 7) for (int i = 0; i < N; i++) s[i] = in[i];
     USE(s))

PAIR(after_loop, 256, 255, __shared__ float s[N]; float sum = 0;
     for (int i = t; i < n; i += 256) sum += in[i];
     s[t] = sum; USE(s))

PAIR(reduction, 2, 1, __shared__ float s[256];
     int i = blockIdx.x * blockDim.x + t;
     s[t] = i < n ? in[i] : 0;
     __syncthreads();
     for (int step = blockDim.x / N; step > 0; step /= 2) {
         if (t < step) s[t] += s[t + step];
         __syncthreads();
     }
     if (t == 0) out[blockIdx.x] = s[0];)

PAIR(transpose_2d, 16, 15, __shared__ float s[N][17];
     s[threadIdx.y][t] = in[threadIdx.y * n + t];
     __syncthreads();
     out[threadIdx.y * n + t] = s[t][threadIdx.y];)

// These overrun only if n lets them.
PAIR(gemm_2d, 16, 8, __shared__ float a[N][N]; __shared__ float b[N][N];
     int y = threadIdx.y, row = blockIdx.y * N + y, column = blockIdx.x * N + t;
     float sum = 0;
     for (int k = 0; k < n; k += N) {
         a[y][t] = row < n && k + t < n ? in[row * n + k + t] : 0;
         b[y][t] = column < n && k + y < n ? in[(k + y) * n + column] : 0;
         __syncthreads();
         for (int j = 0; j < N; j++) sum += a[y][j] * b[j][t];
         __syncthreads();
     }
     if (row < n && column < n) out[row * n + column] = sum;)

PAIR(tail, 256, 128, __shared__ float s[N];
     int i = blockIdx.x * blockDim.x + t;
     if (i >= n) return;
     s[t] = in[i]; USE(s))

PAIR(global_index, 0, 1, __shared__ float s[256];
     s[N * blockIdx.x * blockDim.x + t] = in[t]; USE(s))

// Each of these is right, though its array is smaller than the block.
KERNEL(bounded_right, 128, __shared__ float s[N]; if (t < n) s[t] = in[t]; USE(s))
KERNEL(strided_right, 128, __shared__ float s[N];
       for (int i = t; i < n; i += blockDim.x) s[i] = in[i];
       USE(s))
KERNEL(asserted_right, 128, __shared__ float s[N]; assert(blockDim.x <= N); s[t] = in[t]; USE(s))
KERNEL(asserted_index_right, 128, __shared__ float s[N]; assert(t < n); s[t] = in[t]; USE(s))
KERNEL(trapped_right, 128, __shared__ float s[N];
       if (t == 0 && blockDim.x > N) asm("trap;");
       __syncthreads();
       s[t] = in[t]; USE(s))

extern "C" __global__ void __launch_bounds__(128) small_right(float *out, int n)
{
    __shared__ float s[128];
    const int t = threadIdx.x;
    s[t] = t;
    USE(s)
}
