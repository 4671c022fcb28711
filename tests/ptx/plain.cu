// Correct kernels that need no header, so that clang compiles them without a toolkit. Never run.
#ifndef __NVCC__
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define __noinline__ __attribute__((noinline))
#include <__clang_cuda_builtin_vars.h>
#endif

template <typename T, int Tile> __global__ void multiply(const T *a, const T *b, T *c, int n)
{
    __shared__ T left[Tile][Tile];
    __shared__ T right[Tile][Tile + 1];
    int x = threadIdx.x, y = threadIdx.y;
    int column = blockIdx.x * Tile + x, row = blockIdx.y * Tile + y;
    T sum = 0;
    for (int at = 0; at < n; at += Tile) {
        left[y][x] = row < n && at + x < n ? a[row * n + at + x] : 0;
        right[y][x] = column < n && at + y < n ? b[(at + y) * n + column] : 0;
        __syncthreads();
        for (int k = 0; k < Tile; k++)
            sum += left[y][k] * right[k][x];
        __syncthreads();
    }
    if (row < n && column < n)
        c[row * n + column] = sum;
}

template __global__ void multiply<float, 16>(const float *, const float *, float *, int);
template __global__ void multiply<double, 32>(const double *, const double *, double *, int);
template __global__ void multiply<char, 7>(const char *, const char *, char *, int);

__shared__ char flags[3];
extern __shared__ float partial[];

__device__ __noinline__ float block_sum(float value)
{
    __shared__ double result;
    partial[threadIdx.x] = value;
    for (unsigned half = blockDim.x / 2; half; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half)
            partial[threadIdx.x] += partial[threadIdx.x + half];
    }
    if (threadIdx.x == 0)
        result = partial[0];
    __syncthreads();
    return result;
}

__global__ void normalise(float *data, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (threadIdx.x < 3)
        flags[threadIdx.x] = data[threadIdx.x] > 0;
    float sum = block_sum(i < n ? data[i] : 0);
    if (i < n && flags[i % 3])
        data[i] /= sum;
}

__device__ __noinline__ float from_neighbour(float value)
{
    __shared__ float row[1024];
    row[threadIdx.x] = value;
    __syncthreads();
    return row[threadIdx.x ^ 1];
}

__device__ __noinline__ float halved(float value)
{
    return value / 2;
}

__device__ float (*steps[])(float) = {from_neighbour, halved};

__global__ void through_pointer(float *data, int step)
{
    data[threadIdx.x] = steps[step](data[threadIdx.x]);
}

__device__ int fibonacci(int n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

__global__ void interpret(const char *code, int *out)
{
    int stack[16] = {(int)threadIdx.x}, top = 0;
    for (; *code; code++) {
        switch (*code) {
        case 1: stack[++top & 15] = *++code; break;
        case 2: top--; break;
        case 3: stack[top & 15] *= stack[(top - 1) & 15]; break;
        case 4: stack[top & 15] = fibonacci(stack[top & 15]); break;
        case 5: stack[top & 15] = -stack[top & 15]; break;
        }
    }
    out[threadIdx.x] = stack[top & 15];
}
