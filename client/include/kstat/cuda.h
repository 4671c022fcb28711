/* Drop-in wrappers for the CUDA Driver API's launch calls, which time each launch and record it.
 * See libkstat(3).
 *
 * They take the driver's arguments and return its result. They never wait for the GPU, leave errno
 * and the current context alone, and only forward a launch that is being captured into a graph.
 *
 * NVIDIA's <cuda.h> is not needed. After it, the result is a CUresult, as C++ requires for an
 * assignment to one; without it, it is that enum's integer. */
#ifndef KSTAT_CUDA_H
#define KSTAT_CUDA_H

#ifdef __cuda_cuda_h__
typedef CUresult kstat_cu_result;
#else
typedef unsigned kstat_cu_result;
#endif

/* As in <cuda.h>, the way that the caller is compiled says what the NULL stream is. */
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define kstat_cu_launch kstat_cu_launch_ptsz
#define kstat_cu_launch_ex kstat_cu_launch_ex_ptsz
#endif

#ifdef __cplusplus
extern "C" {
#endif

struct CUfunc_st;         /* a CUfunction points to it */
struct CUstream_st;       /* a CUstream points to it */
struct CUlaunchConfig_st; /* CUlaunchConfig */

/* cuLaunchKernel() */
kstat_cu_result kstat_cu_launch(struct CUfunc_st *function, unsigned grid_x, unsigned grid_y,
                                unsigned grid_z, unsigned block_x, unsigned block_y,
                                unsigned block_z, unsigned shared_bytes, struct CUstream_st *stream,
                                void **parameters, void **extra);

/* cuLaunchKernelEx() */
kstat_cu_result kstat_cu_launch_ex(const struct CUlaunchConfig_st *config,
                                   struct CUfunc_st *function, void **parameters, void **extra);

/* Returns 0 once the launches from before the call have finished and are stored, or -ETIMEDOUT. A
 * negative `timeout_ms` waits without limit. Call it before destroying a context. */
int kstat_cu_flush(int timeout_ms);

#ifdef __cplusplus
}
#endif

#endif
