/* The stand-in for libcuda, as a program that links against it sees it: the Driver API under
 * NVIDIA's own symbols, and a few controls. It stands for a driver, and runs no GPU code.
 *
 * STANDIN_DEVICES=N       how many GPUs; 1 by default, and 0 gives CUDA_ERROR_NO_DEVICE
 * CUDA_VISIBLE_DEVICES=   empty, it hides them all; any other value is ignored
 * STANDIN_MAJOR=7         the compute capability that cuDeviceGetAttribute gives; 9 by default
 * STANDIN_INIT=WHAT       cuInit will "hang", "crash", or return that error number
 * STANDIN_VERSION=12020   the driver's version, which hides later calls; 13000 by default
 * STANDIN_MIG=1           the devices are MIG instances of one GPU
 * STANDIN_LAG=MS          an event on a non-blocking stream comes that late, as on a shared GPU
 * STANDIN_FAIL=CALL:N     that call returns error N
 * STANDIN_VIOLATIONS=FILE where a broken rule is also written, before the process aborts
 *
 * A kernel takes 5 µs, or as long as its first parameter says if the PTX names that duration_ns.
 * It has the registers of its .maxnreg, and the memory of its .shared and .local .b8 arrays. */
#ifndef TESTS_STANDIN_LIBCUDA_H
#define TESTS_STANDIN_LIBCUDA_H

#include "driver/cuda.h"

struct CUgraph_st;
struct CUgraphExec_st;
struct CUlib_st;

/* As in NVIDIA's header, a name stands for the symbol of its present signature. */
#define cuCtxPopCurrent cuCtxPopCurrent_v2
#define cuCtxPushCurrent cuCtxPushCurrent_v2
#define cuDeviceGetUuid cuDeviceGetUuid_v2
#define cuDevicePrimaryCtxRelease cuDevicePrimaryCtxRelease_v2
#define cuMemAlloc cuMemAlloc_v2
#define cuMemFree cuMemFree_v2
#define cuMemcpyDtoH cuMemcpyDtoH_v2
#define cuMemcpyHtoD cuMemcpyHtoD_v2

#define X(name, ...) name##_fn name;
CUDA_CALLS(X)
#undef X
cuLaunchKernel_fn cuLaunchKernel_ptsz;
cuLaunchKernelEx_fn cuLaunchKernelEx_ptsz;
cuGetProcAddress_fn cuGetProcAddress;

/* Calls that programs make and kstat does not. */
unsigned cuCtxCreate_v2(struct CUctx_st **context, unsigned flags, int device);
unsigned cuCtxDestroy_v2(struct CUctx_st *context);
unsigned cuCtxGetCurrent(struct CUctx_st **context);
unsigned cuDevicePrimaryCtxReset_v2(int device);
unsigned cuFuncSetAttribute(struct CUfunc_st *function, unsigned attribute, int value);
unsigned cuGraphGetNodes(struct CUgraph_st *graph, void *nodes, size_t *count);
unsigned cuGraphInstantiateWithFlags(struct CUgraphExec_st **executable, struct CUgraph_st *graph,
                                     unsigned long long flags);
unsigned cuGraphLaunch(struct CUgraphExec_st *executable, struct CUstream_st *stream);
unsigned cuLibraryGetKernel(struct CUkern_st **kernel, struct CUlib_st *library, const char *name);
unsigned cuLibraryLoadData(struct CUlib_st **library, const void *code, void *jit_options,
                           void **jit_values, unsigned jit_count, void *options, void **values,
                           unsigned count);
unsigned cuStreamBeginCapture_v2(struct CUstream_st *stream, unsigned mode);
unsigned cuStreamEndCapture(struct CUstream_st *stream, struct CUgraph_st **graph);

/* How often a call was made, by its name without a version: "cuEventRecord". */
long standin_calls(const char *name);

/* From now on that call returns `result`; CUDA_OK mends it. */
void standin_fail(const char *name, unsigned result);

/* Moves the clock by which events are stamped, as drift or a long time would. */
void standin_skew(int64_t ns);

#endif
