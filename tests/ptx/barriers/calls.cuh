/* Barriers in called functions, and conditions that come from calls. */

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
