/* The part of NVIDIA's Driver API that kstat uses, declared here so that the build needs no
 * toolkit. tests/unit/cuda_oracle_test.c proves all of it against NVIDIA's headers. The
 * stand-in for the driver is built from the same lists, so they also have what examples/ call.
 *
 * Handles keep NVIDIA's struct tags, and an enum of theirs is an unsigned. No name here is one of
 * theirs, so both headers fit in one file. */
#ifndef DRIVER_CUDA_H
#define DRIVER_CUDA_H

#include <stddef.h>
#include <stdint.h>

#define CUDA_LIBRARY "libcuda.so.1"
/* Names a library that cuInit() loads and starts. */
#define CUDA_INJECTION_VARIABLE "CUDA_INJECTION64_PATH"

struct CUctx_st;
struct CUevent_st;
struct CUfunc_st;
struct CUkern_st;
struct CUlaunchConfig_st; /* laid out as struct cuda_launch_config */
struct CUmod_st;
struct CUstream_st;
struct CUuuid_st; /* 16 bytes */

/* The two meanings of the NULL stream. Each call takes either, whichever variant it is. */
#define CUDA_LEGACY_STREAM ((struct CUstream_st *)1)
#define CUDA_PER_THREAD_STREAM ((struct CUstream_st *)2)

/* X(our name, NVIDIA's name, value) */
#define CUDA_CONSTANTS(X)                                                                          \
    X(CUDA_OK, CUDA_SUCCESS, 0)                                                                    \
    X(CUDA_INVALID_VALUE, CUDA_ERROR_INVALID_VALUE, 1)                                             \
    X(CUDA_OUT_OF_MEMORY, CUDA_ERROR_OUT_OF_MEMORY, 2)                                             \
    X(CUDA_NOT_INITIALIZED, CUDA_ERROR_NOT_INITIALIZED, 3)                                         \
    X(CUDA_DEINITIALIZED, CUDA_ERROR_DEINITIALIZED, 4)                                             \
    X(CUDA_STUB_LIBRARY, CUDA_ERROR_STUB_LIBRARY, 34)                                              \
    X(CUDA_NO_DEVICE, CUDA_ERROR_NO_DEVICE, 100)                                                   \
    X(CUDA_INVALID_DEVICE, CUDA_ERROR_INVALID_DEVICE, 101)                                         \
    X(CUDA_INVALID_CONTEXT, CUDA_ERROR_INVALID_CONTEXT, 201)                                       \
    X(CUDA_INVALID_PTX, CUDA_ERROR_INVALID_PTX, 218)                                               \
    X(CUDA_INVALID_HANDLE, CUDA_ERROR_INVALID_HANDLE, 400)                                         \
    X(CUDA_NOT_FOUND, CUDA_ERROR_NOT_FOUND, 500)                                                   \
    X(CUDA_NOT_READY, CUDA_ERROR_NOT_READY, 600)                                                   \
    X(CUDA_CONTEXT_IS_DESTROYED, CUDA_ERROR_CONTEXT_IS_DESTROYED, 709)                             \
    X(CUDA_NOT_SUPPORTED, CUDA_ERROR_NOT_SUPPORTED, 801)                                           \
    X(CUDA_DRIVER_MISMATCH, CUDA_ERROR_SYSTEM_DRIVER_MISMATCH, 803)                                \
    X(CUDA_CAPTURE_IMPLICIT, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT, 906)                              \
    X(CUDA_UNKNOWN, CUDA_ERROR_UNKNOWN, 999)                                                       \
    X(CUDA_DEVICE_WARP_SIZE, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 10)                                    \
    X(CUDA_DEVICE_REGISTERS_PER_BLOCK, CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK, 12)            \
    X(CUDA_DEVICE_SM_COUNT, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16)                          \
    X(CUDA_DEVICE_THREADS_PER_SM, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, 39)          \
    X(CUDA_DEVICE_MAJOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)                         \
    X(CUDA_DEVICE_MINOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)                         \
    X(CUDA_DEVICE_SHARED_PER_SM, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, 81)     \
    X(CUDA_DEVICE_REGISTERS_PER_SM, CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR, 82)      \
    X(CUDA_DEVICE_SHARED_PER_BLOCK, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 97)     \
    X(CUDA_DEVICE_BLOCKS_PER_SM, CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR, 106)           \
    X(CUDA_FUNCTION_SHARED_BYTES, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, 1)                          \
    X(CUDA_FUNCTION_LOCAL_BYTES, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, 3)                            \
    X(CUDA_FUNCTION_REGISTERS, CU_FUNC_ATTRIBUTE_NUM_REGS, 4)                                      \
    X(CUDA_FUNCTION_CLUSTER_X, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH, 11)                       \
    X(CUDA_FUNCTION_CLUSTER_Y, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT, 12)                      \
    X(CUDA_FUNCTION_CLUSTER_Z, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH, 13)                       \
    X(CUDA_LAUNCH_CLUSTER, CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, 4)                               \
    X(CUDA_NON_BLOCKING, CU_STREAM_NON_BLOCKING, 1)                                                \
    X(CUDA_TIMED_EVENT, CU_EVENT_DEFAULT, 0)                                                       \
    X(CUDA_NOT_CAPTURING, CU_STREAM_CAPTURE_STATUS_NONE, 0)                                        \
    X(CUDA_CAPTURING, CU_STREAM_CAPTURE_STATUS_ACTIVE, 1)                                          \
    X(CUDA_CAPTURE_GLOBAL, CU_STREAM_CAPTURE_MODE_GLOBAL, 0)                                       \
    X(CUDA_CAPTURE_RELAXED, CU_STREAM_CAPTURE_MODE_RELAXED, 2)                                     \
    X(CUDA_FIND_LEGACY, CU_GET_PROC_ADDRESS_LEGACY_STREAM, 1)                                      \
    X(CUDA_FIND_PER_THREAD, CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM, 2)

enum {
#define X(ours, theirs, value) ours = (value),
    CUDA_CONSTANTS(X)
#undef X
};

struct cuda_launch_attribute {
    unsigned id;
    union {
        unsigned cluster[3]; /* CUDA_LAUNCH_CLUSTER */
        uint64_t room[8];
    } value;
};

struct cuda_launch_config {
    unsigned grid[3];
    unsigned block[3];
    unsigned shared_bytes;
    struct CUstream_st *stream;
    struct cuda_launch_attribute *attributes;
    unsigned attribute_count;
};

/* X(name, the version of its signature, parameters...). Each returns CUDA_OK or an error.
 *
 * A later driver may give a name another signature, so each is asked for by its version. Drivers
 * before 11.3 cannot be asked; a call with a later version than that is NULL in an older driver. */
#define CUDA_OLDEST_DRIVER 11030
/* clang-format off */
#define CUDA_CALLS(X)                                                                              \
    X(cuInit, 2000, unsigned flags)                                                                \
    X(cuDriverGetVersion, 2020, int *version)                                                      \
    X(cuGetErrorName, 6000, unsigned result, const char **name)                                    \
    X(cuGetErrorString, 6000, unsigned result, const char **text)                                  \
    X(cuDeviceGetCount, 2000, int *count)                                                          \
    X(cuDeviceGet, 2000, int *device, int ordinal)                                                 \
    X(cuDeviceGetName, 2000, char *name, int size, int device)                                     \
    X(cuDeviceGetUuid, 11040, struct CUuuid_st *uuid, int device)                                  \
    X(cuDeviceGetAttribute, 2000, int *value, unsigned attribute, int device)                      \
    X(cuDevicePrimaryCtxRetain, 7000, struct CUctx_st **context, int device)                       \
    X(cuDevicePrimaryCtxRelease, 11000, int device)                                                \
    X(cuCtxSetCurrent, 4000, struct CUctx_st *context)                                             \
    X(cuCtxPushCurrent, 4000, struct CUctx_st *context)                                            \
    X(cuCtxPopCurrent, 4000, struct CUctx_st **context)                                            \
    X(cuCtxGetDevice, 2000, int *device)                                                           \
    X(cuCtxGetId, 12000, struct CUctx_st *context, unsigned long long *id)                         \
    X(cuCtxSynchronize, 2000, void)                                                                \
    X(cuModuleLoadData, 2000, struct CUmod_st **module, const void *image)                         \
    X(cuModuleUnload, 2000, struct CUmod_st *module)                                               \
    X(cuModuleGetFunction, 2000, struct CUfunc_st **function, struct CUmod_st *module,             \
      const char *name)                                                                            \
    X(cuFuncGetName, 12030, const char **name, struct CUfunc_st *function)                         \
    X(cuFuncGetAttribute, 2020, int *value, unsigned attribute, struct CUfunc_st *function)        \
    X(cuKernelGetName, 12030, const char **name, struct CUkern_st *kernel)                         \
    X(cuKernelGetAttribute, 12000, int *value, unsigned attribute, struct CUkern_st *kernel,       \
      int device)                                                                                  \
    X(cuMemAlloc, 3020, unsigned long long *address, size_t size)                                  \
    X(cuMemFree, 3020, unsigned long long address)                                                 \
    X(cuMemcpyHtoD, 3020, unsigned long long to, const void *from, size_t size)                    \
    X(cuMemcpyDtoH, 3020, void *to, unsigned long long from, size_t size)                          \
    X(cuStreamCreate, 2000, struct CUstream_st **stream, unsigned flags)                           \
    X(cuStreamGetCtx, 9020, struct CUstream_st *stream, struct CUctx_st **context)                 \
    X(cuStreamGetId, 12000, struct CUstream_st *stream, unsigned long long *id)                    \
    X(cuStreamIsCapturing, 10000, struct CUstream_st *stream, unsigned *status)                    \
    X(cuThreadExchangeStreamCaptureMode, 10010, unsigned *mode)                                    \
    X(cuEventCreate, 2000, struct CUevent_st **event, unsigned flags)                              \
    X(cuEventRecord, 2000, struct CUevent_st *event, struct CUstream_st *stream)                   \
    X(cuEventQuery, 2000, struct CUevent_st *event)                                                \
    X(cuEventElapsedTime, 2000, float *ms, struct CUevent_st *start, struct CUevent_st *end)       \
    X(cuLaunchKernel, 4000, struct CUfunc_st *function, unsigned grid_x, unsigned grid_y,          \
      unsigned grid_z, unsigned block_x, unsigned block_y, unsigned block_z,                       \
      unsigned shared_bytes, struct CUstream_st *stream, void **parameters, void **extra)          \
    X(cuLaunchKernelEx, 11060, const struct CUlaunchConfig_st *config,                             \
      struct CUfunc_st *function, void **parameters, void **extra)
/* clang-format on */

/* X(name, version): the calls that are also loaded as NAME_ptsz, in which the NULL stream is the
 * calling thread's own. In all others it is the legacy stream. */
#define CUDA_PER_THREAD_CALLS(X) X(cuLaunchKernel, 7000) X(cuLaunchKernelEx, 11060)

#define X(name, version, ...) typedef unsigned name##_fn(__VA_ARGS__);
CUDA_CALLS(X)
#undef X

/* The one call that is found by its symbol. */
typedef unsigned cuGetProcAddress_fn(const char *name, void **call, int version, uint64_t flags);

struct cuda {
#define X(name, ...) name##_fn *name; /* NOLINT(bugprone-macro-parentheses): a declarator */
    CUDA_CALLS(X)
#undef X
#define X(name, version) name##_fn *name##_ptsz;
    CUDA_PER_THREAD_CALLS(X)
#undef X
    char failure[256]; /* why cuda_load() failed, for a person */
};

/* Loads the driver, for good, and does not call cuInit. Returns 0, -ENOENT (there is none) or
 * -ENOTSUP (too old, or the toolkit's stub); after a failure every call is NULL. */
int cuda_load(struct cuda *cuda);

/* "CUDA_ERROR_NO_DEVICE", and the driver's sentence for it. Never NULL. */
const char *cuda_error_name(const struct cuda *cuda, unsigned result);
const char *cuda_error_text(const struct cuda *cuda, unsigned result);

#endif
