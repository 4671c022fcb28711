/* The kernels of the hardware tests. All take the same arguments and run for at least `ns`. `data`
 * is always NULL: the code behind it only makes the compiler give a kernel its registers, shared
 * memory or local memory. */
#define KERNEL(name) extern "C" __global__ void name(unsigned long long ns, float *data)

static __device__ __forceinline__ unsigned long long now_ns()
{
    unsigned long long ns;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(ns));
    return ns;
}

static __device__ __forceinline__ void spin_for(unsigned long long ns)
{
    unsigned long long start = now_ns();
    while (now_ns() - start < ns) {
    }
}

template <int VALUES> static __device__ __forceinline__ void hold_registers(volatile float *data)
{
    float values[VALUES];
#pragma unroll
    for (int i = 0; i < VALUES; i++)
        values[i] = data[i];
#pragma unroll
    for (int i = 0; i < VALUES; i++)
        data[i] = values[VALUES - 1 - i];
}

/* The index is known only at run time, so the array stays in memory. */
static __device__ __forceinline__ void hold_memory(float *array, unsigned count, float *data)
{
#pragma unroll 1
    for (unsigned i = 0; i < count; i++)
        array[i] = data[i];
    __syncthreads();
    data[threadIdx.x] = array[(unsigned)data[0] % count];
}

#define REGISTER_KERNEL(name, values)                                                              \
    KERNEL(name)                                                                                   \
    {                                                                                              \
        spin_for(ns);                                                                              \
        if (data)                                                                                  \
            hold_registers<values>(data);                                                          \
    }

#define MEMORY_KERNEL(name, space, bytes)                                                          \
    KERNEL(name)                                                                                   \
    {                                                                                              \
        space float array[(bytes) / sizeof(float)];                                                \
        spin_for(ns);                                                                              \
        if (data)                                                                                  \
            hold_memory(array, (bytes) / sizeof(float), data);                                     \
    }

KERNEL(tiny)
{
}

KERNEL(spin)
{
    spin_for(ns);
}

/* Keeps the stream busy while the host queues what is to be timed. */
KERNEL(gate)
{
    spin_for(ns);
}

REGISTER_KERNEL(registers_few, 33)
REGISTER_KERNEL(registers_some, 64)
REGISTER_KERNEL(registers_many, 100)
REGISTER_KERNEL(registers_most, 200)
MEMORY_KERNEL(shared_small, __shared__, 3000)
MEMORY_KERNEL(shared_large, __shared__, 40000)
MEMORY_KERNEL(local_array, , 512)
