/* Barriers in loops. */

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
