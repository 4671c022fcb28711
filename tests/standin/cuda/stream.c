/* Streams, their capture, and events. */
#include <stdlib.h>

#include "base/arith.h"
#include "tests/standin/cuda/state.h"

struct CUevent_st {
    struct life *life;
    bool recorded;
    int64_t done_ns;  /* wall */
    int64_t stamp_ns; /* the GPU's clock */
};

static int64_t skew_ns;
static int global_captures;
static _Thread_local int own_captures; /* those that are not relaxed */
static _Thread_local unsigned thread_mode = CUDA_CAPTURE_GLOBAL;
static _Thread_local struct CUstream_st *own_stream;

struct CUstream_st *stream_new(struct CUctx_st *context, bool blocking)
{
    static uint32_t last_id = 6;
    struct CUstream_st *stream = standin_new(sizeof(*stream));
    *stream = (struct CUstream_st){
        .context = context, .life = context->life, .id = ++last_id, .blocking = blocking};
    return stream;
}

unsigned stream_resolve(struct CUstream_st **stream)
{
    if ((uintptr_t)*stream > (uintptr_t)CUDA_PER_THREAD_STREAM)
        return context_check_owned((*stream)->life, "a stream call");
    struct CUctx_st *context;
    unsigned result = context_current(&context);
    if (result != CUDA_OK)
        return result;
    if (*stream != CUDA_PER_THREAD_STREAM) {
        *stream = context->life->legacy;
        return context->life->blocking_captures ? CUDA_CAPTURE_IMPLICIT : CUDA_OK;
    }
    if (!own_stream || own_stream->life != context->life)
        own_stream = stream_new(context, true);
    *stream = own_stream;
    return CUDA_OK;
}

unsigned cuStreamCreate(struct CUstream_st **stream, unsigned flags)
{
    ENTER(cuStreamCreate);
    struct CUctx_st *context;
    unsigned result = context_current(&context);
    if (result == CUDA_OK)
        *stream = stream_new(context, flags != CUDA_NON_BLOCKING);
    return result;
}

unsigned cuStreamGetCtx(struct CUstream_st *stream, struct CUctx_st **context)
{
    ENTER(cuStreamGetCtx);
    unsigned result = stream_resolve(&stream);
    if (result == CUDA_OK)
        *context = stream->context;
    return result;
}

unsigned cuStreamGetId(struct CUstream_st *stream, unsigned long long *id)
{
    ENTER(cuStreamGetId);
    unsigned result = stream_resolve(&stream);
    if (result == CUDA_OK)
        *id = stream->id;
    return result;
}

unsigned cuStreamIsCapturing(struct CUstream_st *stream, unsigned *status)
{
    ENTER(cuStreamIsCapturing);
    unsigned result = stream_resolve(&stream);
    if (result == CUDA_OK)
        *status = stream->capture ? CUDA_CAPTURING : CUDA_NOT_CAPTURING;
    return result;
}

static void count_capture(const struct CUstream_st *stream, int change)
{
    stream->life->blocking_captures += stream->blocking ? change : 0;
    global_captures += stream->capture_mode == CUDA_CAPTURE_GLOBAL ? change : 0;
    own_captures += stream->capture_mode != CUDA_CAPTURE_RELAXED ? change : 0;
}

unsigned cuStreamBeginCapture_v2(struct CUstream_st *stream, unsigned mode)
{
    ENTER(cuStreamBeginCapture);
    unsigned result = stream_resolve(&stream);
    if (result != CUDA_OK)
        return result;
    if (stream->capture || stream == stream->life->legacy)
        return CUDA_INVALID_VALUE;
    stream->capture = standin_new(sizeof(*stream->capture));
    stream->capture_mode = mode;
    count_capture(stream, 1);
    return CUDA_OK;
}

unsigned cuStreamEndCapture(struct CUstream_st *stream, struct CUgraph_st **graph)
{
    ENTER(cuStreamEndCapture);
    unsigned result = stream_resolve(&stream);
    if (result != CUDA_OK)
        return result;
    if (!stream->capture)
        return CUDA_INVALID_VALUE;
    *graph = stream->capture;
    stream->capture = NULL;
    count_capture(stream, -1);
    return CUDA_OK;
}

unsigned cuThreadExchangeStreamCaptureMode(unsigned *mode)
{
    ENTER(cuThreadExchangeStreamCaptureMode);
    unsigned before = thread_mode;
    thread_mode = *mode;
    *mode = before;
    return CUDA_OK;
}

void capture_check_unsafe(const char *call)
{
    if (thread_mode != CUDA_CAPTURE_RELAXED &&
        (own_captures || (thread_mode == CUDA_CAPTURE_GLOBAL && global_captures)))
        standin_violation("%s during a graph capture, by a thread not in relaxed mode", call);
}

unsigned cuEventCreate(struct CUevent_st **event, unsigned flags)
{
    ENTER(cuEventCreate);
    struct CUctx_st *context;
    unsigned result = flags == CUDA_TIMED_EVENT ? context_current(&context) : CUDA_NOT_SUPPORTED;
    if (result != CUDA_OK)
        return result;
    *event = standin_new(sizeof(**event));
    (*event)->life = context->life;
    return CUDA_OK;
}

static int64_t lag_of(const struct CUstream_st *stream)
{
    const char *ms = getenv("STANDIN_LAG");
    return ms && !stream->blocking ? strtol(ms, NULL, 10) * NS_PER_MS : 0;
}

/* The GPU is ideal: nothing comes between a kernel and the events around it. */
unsigned cuEventRecord(struct CUevent_st *event, struct CUstream_st *stream)
{
    ENTER(cuEventRecord);
    unsigned result = context_check_owned(event->life, "cuEventRecord");
    if (result == CUDA_OK)
        result = stream_resolve(&stream);
    if (result == CUDA_CAPTURE_IMPLICIT || (result == CUDA_OK && stream->capture))
        standin_violation("cuEventRecord joins a graph capture");
    if (result != CUDA_OK)
        return result;
    if (stream->life != event->life)
        standin_violation("cuEventRecord with an event and a stream of different contexts");

    if (stream->last != STEP_TIMED_KERNEL)
        stream->tail_ns = max_i64(stream->tail_ns, clock_wall_ns() + lag_of(stream));
    stream->last = stream->last == STEP_TIMED_KERNEL ? STEP_OTHER : STEP_EVENT;
    *event = (struct CUevent_st){event->life, true, stream->tail_ns, stream->tail_ns + skew_ns};
    return CUDA_OK;
}

static unsigned query(const struct CUevent_st *event, const char *call)
{
    unsigned result = context_check_owned(event->life, call);
    capture_check_unsafe(call);
    return result == CUDA_OK && event->done_ns > clock_wall_ns() ? CUDA_NOT_READY : result;
}

unsigned cuEventQuery(struct CUevent_st *event)
{
    ENTER(cuEventQuery);
    return query(event, "cuEventQuery");
}

unsigned cuEventElapsedTime(float *ms, struct CUevent_st *start, struct CUevent_st *end)
{
    ENTER(cuEventElapsedTime);
    if (!start->recorded || !end->recorded || start->life != end->life)
        return CUDA_INVALID_HANDLE;
    unsigned result = query(start->done_ns > end->done_ns ? start : end, "cuEventElapsedTime");
    if (result == CUDA_OK)
        *ms = (float)((double)(end->stamp_ns - start->stamp_ns) / NS_PER_MS);
    return result;
}

static unsigned add_skew(int64_t ns)
{
    ENTER(standin_skew);
    skew_ns += ns;
    return CUDA_OK;
}

void standin_skew(int64_t ns)
{
    (void)add_skew(ns);
}
