/* The Driver API as NVIDIA's own headers declare it, so that the workload shares no mistake with
 * driver/. Each function is pinned to a version that CUDA 12.0 has. */
#ifndef TESTS_GPU_WORKLOAD_API_H
#define TESTS_GPU_WORKLOAD_API_H

#include <cuda.h>
#include <cudaTypedefs.h>

/* Member, function, version, and the suffix of the symbol that has that version. */
#define API_FUNCTIONS(X)                                                                           \
    X(init, cuInit, 2000, "")                                                                      \
    X(version, cuDriverGetVersion, 2020, "")                                                       \
    X(error_name, cuGetErrorName, 6000, "")                                                        \
    X(device_get, cuDeviceGet, 2000, "")                                                           \
    X(device_name, cuDeviceGetName, 2000, "")                                                      \
    X(device_uuid, cuDeviceGetUuid, 11040, "_v2")                                                  \
    X(device_attribute, cuDeviceGetAttribute, 2000, "")                                            \
    X(context_retain, cuDevicePrimaryCtxRetain, 7000, "")                                          \
    X(context_set, cuCtxSetCurrent, 4000, "")                                                      \
    X(module_load, cuModuleLoadData, 2000, "")                                                     \
    X(module_function, cuModuleGetFunction, 2000, "")                                              \
    X(function_attribute, cuFuncGetAttribute, 2020, "")                                            \
    X(function_set, cuFuncSetAttribute, 9000, "")                                                  \
    X(occupancy, cuOccupancyMaxActiveBlocksPerMultiprocessor, 6050, "")                            \
    X(stream_create, cuStreamCreate, 2000, "")                                                     \
    X(wait, cuCtxSynchronize, 2000, "")                                                            \
    X(event_create, cuEventCreate, 2000, "")                                                       \
    X(event_record, cuEventRecord, 2000, "")                                                       \
    X(event_elapsed, cuEventElapsedTime, 2000, "")                                                 \
    X(launch, cuLaunchKernel, 4000, "")                                                            \
    X(launch_ex, cuLaunchKernelEx, 11060, "")                                                      \
    X(capture_begin, cuStreamBeginCapture, 10010, "_v2")                                           \
    X(capture_end, cuStreamEndCapture, 10000, "")                                                  \
    X(graph_nodes, cuGraphGetNodes, 10000, "")                                                     \
    X(graph_instantiate, cuGraphInstantiateWithFlags, 11040, "")                                   \
    X(graph_launch, cuGraphLaunch, 10000, "")

struct api {
#define API_MEMBER(member, function, version, suffix) PFN_##function##_v##version member;
    API_FUNCTIONS(API_MEMBER)
#undef API_MEMBER
};

extern struct api api;

void api_load(void);

/* Answers {"error": ...} and exits. */
_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

void api_check(CUresult result, const char *what);

/* Calls a member of `api`, and fails unless the driver has it and it succeeds. */
#define CALL(member, ...)                                                                          \
    api_check(api.member ? api.member(__VA_ARGS__) : CUDA_ERROR_NOT_FOUND, #member)

#endif
