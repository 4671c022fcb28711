#include "client/cuda/watch.h"

#include <string.h>

#include "client/cuda/function.h"
#include "client/cuda/poller.h"
#include "client/cuda/session.h"
#include "client/source.h"
#include "driver/device.h"

/* A stream's context need not be the current one, so it is pushed for the calls that need that. */
static void identify_gpu(struct site *site)
{
    const struct cuda *cuda = site->cuda;
    struct CUctx_st *popped;
    struct device device;
    if (cuda->cuCtxPushCurrent(site->context) != CUDA_OK)
        return;
    unsigned result = cuda->cuCtxGetDevice(&site->device);
    (void)cuda->cuCtxPopCurrent(&popped);
    if (result != CUDA_OK || device_describe(cuda, site->device, &device) != CUDA_OK)
        return;

    struct kstat_gpu gpu = KSTAT_GPU_INIT;
    memcpy(gpu.uuid, device.uuid, sizeof(gpu.uuid));
    gpu.name = device.name;
    gpu.arch = device.arch;
    gpu.index = device_ordinal(cuda, site->device);
    gpu.sm_count = device.limits.sm_count;
    gpu.warp_size = device.limits.warp_size;
    gpu.threads_per_sm = device.limits.threads_per_sm;
    gpu.blocks_per_sm = device.limits.blocks_per_sm;
    gpu.registers_per_sm = device.limits.registers_per_sm;
    gpu.registers_per_block = device.limits.registers_per_block;
    gpu.shared_bytes_per_sm = device.limits.shared_bytes_per_sm;
    gpu.shared_bytes_per_block = device.limits.shared_bytes_per_block;
    if (kstat_register_gpu(site->client, &gpu, &site->gpu) < 0)
        site->gpu = 0;
}

static bool create_events(const struct site *site, struct ticket *ticket)
{
    const struct cuda *cuda = site->cuda;
    struct CUctx_st *popped;
    if (cuda->cuCtxPushCurrent(site->context) != CUDA_OK)
        return false;
    if (!ticket->start && cuda->cuEventCreate(&ticket->start, CUDA_TIMED_EVENT) != CUDA_OK)
        ticket->start = NULL;
    if (ticket->start && cuda->cuEventCreate(&ticket->end, CUDA_TIMED_EVENT) != CUDA_OK)
        ticket->end = NULL;
    (void)cuda->cuCtxPopCurrent(&popped);
    return ticket->end != NULL;
}

static void find_tracker(struct watch *watch)
{
    struct site *site = &watch->site;
    const struct cuda *cuda = site->cuda;
    if (!cuda->cuCtxGetId || cuda->cuStreamGetCtx(watch->stream, &site->context) != CUDA_OK ||
        cuda->cuCtxGetId(site->context, &site->context_id) != CUDA_OK)
        return;
    watch->tracker = tracker_find(site->context_id, &watch->ticket);
    if (watch->tracker) {
        *site = watch->tracker->site;
        return;
    }
    bool added;
    identify_gpu(site);
    watch->tracker = tracker_add(site, &watch->ticket, &added);
    if (added)
        poller_start(watch->tracker);
}

void watch_begin(struct watch *watch, const struct cuda *cuda, struct CUstream_st *stream)
{
    *watch = (struct watch){.site.cuda = cuda, .stream = stream};
    if (session_only_forwards())
        return;
    unsigned status = CUDA_NOT_CAPTURING;
    watch->unsure = cuda->cuStreamIsCapturing(stream, &status) != CUDA_OK;
    if (watch->unsure || status != CUDA_NOT_CAPTURING)
        return;
    watch->site.client = session_open();
    if (!watch->site.client)
        return;

    unsigned long long id = 0;
    bool has_id = cuda->cuStreamGetId && cuda->cuStreamGetId(stream, &id) == CUDA_OK;
    find_tracker(watch);
    struct ticket *ticket = watch->ticket;
    bool has_events = ticket && (ticket->end || create_events(&watch->site, ticket));
    watch->sighting = (struct sighting){
        .start_ns = clock_wall_ns(),
        .duration_ns = KSTAT_UNKNOWN,
        .stream = id,
        .gpu = watch->site.gpu,
        .flags = has_id ? 0 : KSTAT_STREAM_UNKNOWN,
    };
    watch->timed = has_events && cuda->cuEventRecord(ticket->start, stream) == CUDA_OK;
}

static void drop(struct kstat_client *client)
{
    int64_t now_ns = clock_wall_ns();
    source_drop(client, 1, now_ns, now_ns);
}

static bool register_shape(struct watch *watch, struct CUfunc_st *function,
                           const struct cuda_launch_config *config)
{
    const struct site *site = &watch->site;
    struct kstat_launch launch = KSTAT_LAUNCH_INIT;
    function_describe(site->cuda, function, site->gpu ? &site->device : NULL, config, &launch);
    return kstat_register_shape(site->client, &launch, &watch->sighting.shape) == 0;
}

void watch_end(struct watch *watch, struct CUfunc_st *function,
               const struct cuda_launch_config *config)
{
    const struct site *site = &watch->site;
    bool timed = config && watch->timed &&
                 site->cuda->cuEventRecord(watch->ticket->end, watch->stream) == CUDA_OK;
    bool kept = config && site->client && register_shape(watch, function, config);
    if (watch->tracker)
        tracker_give_back(watch->tracker, watch->ticket, kept && timed ? &watch->sighting : NULL);

    if (kept && !timed)
        sighting_store(site->client, &watch->sighting);
    else if (config && !kept && (site->client || watch->unsure))
        drop(session_open());
}
