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

#include "barriers/calls.cuh"
#include "barriers/conditions.cuh"
#include "barriers/loops.cuh"
