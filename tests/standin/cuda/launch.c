/* Kernels and graphs on a stream's timeline. */
#include <string.h>

#include "base/arith.h"
#include "tests/standin/cuda/state.h"

#define USUAL_DURATION_NS (5 * NS_PER_US)

static const struct standin_observer *_Atomic observer;
static uint32_t last_correlation_id;

void standin_observe(const struct standin_observer *new_observer)
{
    observer = new_observer;
}

static struct standin_run occupy(struct CUstream_st *stream, int64_t start_ns, int64_t duration_ns,
                                 uint32_t graph_id)
{
    stream->tail_ns = start_ns + duration_ns;
    stream->life->busy_until_ns = max_i64(stream->life->busy_until_ns, stream->tail_ns);
    return (struct standin_run){
        .start_ns = start_ns,
        .end_ns = stream->tail_ns,
        .device = (uint32_t)stream->life->device,
        .context_id = stream->life->id,
        .stream_id = stream->id,
        .correlation_id = last_correlation_id,
        .graph_id = graph_id,
    };
}

static void run(struct CUstream_st *stream, struct node node, int64_t start_ns, uint32_t graph_id)
{
    const struct standin_observer *watching = observer;
    node.kernel.run = occupy(stream, start_ns, node.duration_ns, graph_id);
    if (watching && watching->kernel)
        watching->kernel(&node.kernel);
}

static struct node describe(const struct cuda_launch_config *config,
                            const struct CUfunc_st *function, void **parameters)
{
    struct node node = {
        .kernel.name = function->name,
        .kernel.registers = function->registers,
        .kernel.static_shared_bytes = function->shared_bytes,
        .kernel.dynamic_shared_bytes = (int32_t)config->shared_bytes,
        .kernel.local_bytes = function->local_bytes,
        .duration_ns = function->takes_duration ? *(int64_t *)parameters[0] : USUAL_DURATION_NS,
    };
    const uint32_t *cluster = function->cluster;
    for (unsigned i = 0; i < config->attribute_count; i++)
        if (config->attributes[i].id == CUDA_LAUNCH_CLUSTER)
            cluster = config->attributes[i].value.cluster;
    memcpy(node.kernel.grid, config->grid, sizeof(config->grid));
    memcpy(node.kernel.block, config->block, sizeof(config->block));
    memcpy(node.kernel.cluster, cluster, sizeof(node.kernel.cluster));
    return node;
}

static void add_node(struct CUgraph_st *graph, struct node node)
{
    struct node *added = standin_new(sizeof(*added));
    *added = node;
    *(graph->last ? &graph->last->next : &graph->first) = added;
    graph->last = added;
}

static unsigned launch(struct cuda_launch_config config, struct CUfunc_st *function,
                       void **parameters, struct CUstream_st *null_stream)
{
    struct CUstream_st *stream = config.stream ? config.stream : null_stream;
    unsigned result = stream_resolve(&stream);
    if (result != CUDA_OK)
        return result;
    if (!function || !function->module ||
        (!function->is_kernel && function->module->life != stream->life))
        return CUDA_INVALID_HANDLE;
    uint64_t threads = (uint64_t)config.block[0] * config.block[1] * config.block[2];
    if (!config.grid[0] || !config.grid[1] || !config.grid[2] || !threads || threads > 1024 ||
        (function->takes_duration && !parameters))
        return CUDA_INVALID_VALUE;

    function->launched = true;
    last_correlation_id++;
    struct node node = describe(&config, function, parameters);
    if (stream->capture) {
        add_node(stream->capture, node);
        return CUDA_OK;
    }
    bool timed = stream->last == STEP_EVENT;
    stream->last = timed ? STEP_TIMED_KERNEL : STEP_OTHER;
    run(stream, node, timed ? stream->tail_ns : max_i64(stream->tail_ns, clock_wall_ns()), 0);
    twin_run(&node.kernel, parameters);
    return CUDA_OK;
}

unsigned cuLaunchKernel(struct CUfunc_st *function, unsigned grid_x, unsigned grid_y,
                        unsigned grid_z, unsigned block_x, unsigned block_y, unsigned block_z,
                        unsigned shared_bytes, struct CUstream_st *stream, void **parameters,
                        void **extra)
{
    ENTER(cuLaunchKernel);
    struct cuda_launch_config config = {
        {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes, stream, NULL, 0};
    return extra ? CUDA_NOT_SUPPORTED : launch(config, function, parameters, CUDA_LEGACY_STREAM);
}

unsigned cuLaunchKernel_ptsz(struct CUfunc_st *function, unsigned grid_x, unsigned grid_y,
                             unsigned grid_z, unsigned block_x, unsigned block_y, unsigned block_z,
                             unsigned shared_bytes, struct CUstream_st *stream, void **parameters,
                             void **extra)
{
    return cuLaunchKernel(function, grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_bytes,
                          stream ? stream : CUDA_PER_THREAD_STREAM, parameters, extra);
}

static unsigned launch_ex(const void *config, struct CUfunc_st *function, void **parameters,
                          void **extra, struct CUstream_st *null_stream)
{
    ENTER(cuLaunchKernelEx);
    if (!config || extra)
        return config ? CUDA_NOT_SUPPORTED : CUDA_INVALID_VALUE;
    return launch(*(const struct cuda_launch_config *)config, function, parameters, null_stream);
}

unsigned cuLaunchKernelEx(const struct CUlaunchConfig_st *config, struct CUfunc_st *function,
                          void **parameters, void **extra)
{
    return launch_ex(config, function, parameters, extra, CUDA_LEGACY_STREAM);
}

unsigned cuLaunchKernelEx_ptsz(const struct CUlaunchConfig_st *config, struct CUfunc_st *function,
                               void **parameters, void **extra)
{
    return launch_ex(config, function, parameters, extra, CUDA_PER_THREAD_STREAM);
}

unsigned cuGraphGetNodes(struct CUgraph_st *graph, void *nodes, size_t *count)
{
    ENTER(cuGraphGetNodes);
    *count = 0;
    for (const struct node *node = graph->first; node; node = node->next)
        ++*count;
    return nodes ? CUDA_NOT_SUPPORTED : CUDA_OK;
}

unsigned cuGraphInstantiateWithFlags(struct CUgraphExec_st **executable, struct CUgraph_st *graph,
                                     unsigned long long flags)
{
    static uint32_t last_id;
    ENTER(cuGraphInstantiateWithFlags);
    graph->id = ++last_id;
    *executable = (struct CUgraphExec_st *)graph;
    return flags ? CUDA_NOT_SUPPORTED : CUDA_OK;
}

unsigned cuGraphLaunch(struct CUgraphExec_st *executable, struct CUstream_st *stream)
{
    ENTER(cuGraphLaunch);
    unsigned result = stream_resolve(&stream);
    if (result != CUDA_OK)
        return result;
    const struct CUgraph_st *graph = (struct CUgraph_st *)executable;
    int64_t start_ns = stream->tail_ns = max_i64(stream->tail_ns, clock_wall_ns());
    stream->last = STEP_OTHER;
    last_correlation_id++;
    for (const struct node *node = graph->first; node; node = node->next)
        run(stream, *node, stream->tail_ns, graph->id);

    const struct standin_observer *watching = observer;
    struct standin_run whole = occupy(stream, start_ns, stream->tail_ns - start_ns, graph->id);
    if (watching && watching->graph)
        watching->graph(&whole);
    return CUDA_OK;
}
