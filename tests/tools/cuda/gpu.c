/* The commands that use the GPU. */
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "tests/tools/cuda/program.h"

#define USUAL_NS 1000

static int device;
static struct CUmod_st *module;
static struct CUfunc_st *function;
static struct CUgraphExec_st *graph;
static struct CUstream_st *capturing;
static bool per_thread;
static bool extended;
static struct cuda_launch_attribute attributes[2]; /* the first is one to be ignored */
static struct cuda_launch_config config = {{4, 1, 1}, {256, 1, 1}, 0, NULL, attributes, 0};

static const char *ptx_for(const char *name)
{
    static char ptx[1024];
    snprintf(ptx, sizeof(ptx),
             ".version 7.8\n.target sm_90\n.address_size 64\n"
             ".visible .entry %s(.param .u64 duration_ns)\n.maxnreg 40\n%s{\n"
             ".shared .align 4 .b8 tile[2048];\n.local .align 4 .b8 spill[16];\nret;\n}\n",
             name, strcmp(name, "clustered") == 0 ? ".reqnctapercluster 2\n" : "");
    return ptx;
}

static unsigned load(const char *name)
{
    unsigned result = cuModuleLoadData(&module, ptx_for(name));
    return result ? result : cuModuleGetFunction(&function, module, name);
}

unsigned use_device(int ordinal)
{
    struct CUctx_st *context;
    config.stream = NULL;
    unsigned result = cuDeviceGet(&device, ordinal);
    result = result ? result : cuDevicePrimaryCtxRetain(&context, device);
    result = result ? result : cuCtxSetCurrent(context);
    return result ? result : load("work");
}

static unsigned launch_on(struct CUstream_st *stream, int64_t count, int64_t duration_ns)
{
    struct cuda_launch_config own = config;
    own.stream = stream;
    void *parameters[] = {&duration_ns};
    unsigned result = CUDA_OK;
    for (int64_t i = 0; i < count && result == CUDA_OK; i++) {
        if (extended)
            result = launch_ex_calls[per_thread]((void *)&own, function, parameters, NULL);
        else
            result = launch_calls[per_thread](function, own.grid[0], own.grid[1], own.grid[2],
                                              own.block[0], own.block[1], own.block[2],
                                              own.shared_bytes, stream, parameters, NULL);
    }
    return result;
}

unsigned launch_many(int64_t count, int64_t duration_ns)
{
    return launch_on(config.stream, count, duration_ns);
}

static int64_t do_launch(void)
{
    return launch_many(number(0, 1), number(1, USUAL_NS));
}

static void *launch_in_thread(void *context)
{
    struct CUstream_st *stream;
    unsigned result = cuCtxSetCurrent(context);
    result = result ? result : cuStreamCreate(&stream, CUDA_NON_BLOCKING);
    return (void *)(uintptr_t)(result ? result : launch_on(stream, number(1, 1), USUAL_NS));
}

static int64_t do_threads(void)
{
    pthread_t threads[64];
    struct CUctx_st *context = NULL;
    int64_t result = cuCtxGetCurrent(&context);
    size_t count = 0;
    while (count < ARRAY_LEN(threads) && (int64_t)count < number(0, 1))
        if (pthread_create(&threads[count++], NULL, launch_in_thread, context) != 0)
            return -1;
    for (void *failure; count && pthread_join(threads[--count], &failure) == 0;)
        result = result ? result : (intptr_t)failure;
    return result;
}

static int64_t do_sync(void)
{
    return cuCtxSynchronize();
}

static int64_t do_shape(void)
{
    for (int i = 0; i < 3; i++) {
        config.grid[i] = (unsigned)number(i, 1);
        config.block[i] = (unsigned)number(3 + i, 1);
    }
    config.shared_bytes = (unsigned)number(6, 0);
    return 0;
}

static int64_t do_cluster(void)
{
    extended = true;
    attributes[1].id = CUDA_LAUNCH_CLUSTER;
    for (int i = 0; i < 3; i++)
        attributes[1].value.cluster[i] = (unsigned)number(i, 1);
    config.attribute_count = word(0, NULL) ? 2 : 0;
    return 0;
}

static int64_t do_load(void)
{
    return load(word(0, "work"));
}

static int64_t do_unload(void)
{
    return cuModuleUnload(module);
}

static int64_t do_kernel(void)
{
    struct CUlib_st *library;
    struct CUkern_st *kernel = NULL;
    const char *name = word(0, "work");
    unsigned result = cuLibraryLoadData(&library, ptx_for(name), NULL, NULL, 0, NULL, NULL, 0);
    result = result ? result : cuLibraryGetKernel(&kernel, library, name);
    function = (struct CUfunc_st *)kernel;
    return result;
}

static int64_t do_stream(void)
{
    const char *which = word(0, "new");
    per_thread = strcmp(which, "per-thread") == 0;
    config.stream = NULL;
    return strcmp(which, "new") == 0 ? cuStreamCreate(&config.stream, CUDA_NON_BLOCKING) : 0;
}

static int64_t do_stream_id(void)
{
    unsigned long long id;
    struct CUstream_st *null = per_thread ? CUDA_PER_THREAD_STREAM : CUDA_LEGACY_STREAM;
    return cuStreamGetId(config.stream ? config.stream : null, &id) ? -1 : (int64_t)id;
}

static int64_t do_capture(void)
{
    unsigned result = cuStreamCreate(&capturing, 0);
    config.stream = capturing;
    return result ? result : cuStreamBeginCapture_v2(capturing, CUDA_CAPTURE_GLOBAL);
}

static int64_t do_end_capture(void)
{
    struct CUgraph_st *captured;
    unsigned result = cuStreamEndCapture(capturing, &captured);
    return result ? result : cuGraphInstantiateWithFlags(&graph, captured, 0);
}

static unsigned replay(int64_t times)
{
    unsigned result = CUDA_OK;
    while (result == CUDA_OK && times-- > 0)
        result = cuGraphLaunch(graph, config.stream);
    return result;
}

static int64_t do_replay(void)
{
    return replay(number(0, 1));
}

static int64_t do_graph(void)
{
    struct CUstream_st *before = config.stream;
    int64_t result = do_capture();
    result = result ? result : launch_many(number(0, 1), number(2, USUAL_NS));
    result = result ? result : do_end_capture();
    config.stream = before;
    return result ? result : replay(number(1, 1));
}

static int64_t do_event(void)
{
    static struct CUevent_st *event;
    if (strcmp(word(0, ""), "new") == 0)
        return cuEventCreate(&event, CUDA_TIMED_EVENT);
    if (strcmp(word(0, ""), "record") == 0)
        return cuEventRecord(event, config.stream);
    return cuEventQuery(event);
}

static int64_t do_device(void)
{
    return use_device((int)number(0, 0));
}

static int64_t do_reset(void)
{
    return cuDevicePrimaryCtxReset_v2(device);
}

static int64_t do_create(void)
{
    struct CUctx_st *context;
    config.stream = NULL;
    unsigned result = cuCtxCreate_v2(&context, 0, device);
    return result ? result : load("work");
}

static int64_t do_destroy(void)
{
    struct CUctx_st *context;
    unsigned result = cuCtxGetCurrent(&context);
    return result ? result : cuCtxDestroy_v2(context);
}

static int64_t do_detach(void)
{
    return cuCtxSetCurrent(NULL);
}

static int64_t do_context_id(void)
{
    unsigned long long id;
    return cuCtxGetId(NULL, &id) ? -1 : (int64_t)id;
}

/* Every kernel has 40 registers, 2,048 bytes of static shared memory and 16 of local memory. */
const struct command gpu_commands[] = {
    {"launch", do_launch},   /* [N [NS]]: each takes 1,000 ns unless told */
    {"threads", do_threads}, /* T N: T threads launch N each, on streams of their own */
    {"sync", do_sync},
    {"shape", do_shape},     /* GX GY GZ BX BY BZ [SHARED]; at first 4 1 1 256 1 1 0 */
    {"cluster", do_cluster}, /* [X Y Z]: from now on through cuLaunchKernelEx */
    {"load", do_load},       /* NAME: a new module's kernel; "clustered" needs clusters of 2 */
    {"unload", do_unload},   /* the next load gets the same addresses */
    {"kernel", do_kernel},   /* NAME: as load, but a CUkernel */
    {"stream", do_stream},   /* [new|legacy|per-thread]: the last two are NULL */
    {"stream-id", do_stream_id},
    {"graph", do_graph},     /* KERNELS [TIMES [NS]]: captures a graph and launches it */
    {"capture", do_capture}, /* begins one, on a new blocking stream */
    {"end-capture", do_end_capture},
    {"replay", do_replay},   /* [TIMES]: the last graph */
    {"event", do_event},     /* new|record|query */
    {"device", do_device},   /* N: see use_device() */
    {"reset", do_reset},     /* destroys the device's primary context */
    {"create", do_create},   /* pushes a new context, with its own "work" */
    {"destroy", do_destroy}, /* the current context */
    {"detach", do_detach},   /* leaves none current */
    {"context-id", do_context_id},
    {NULL, NULL},
};
