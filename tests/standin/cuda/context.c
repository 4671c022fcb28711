/* Contexts, and each thread's stack of them. */
#include "base/array.h"
#include "tests/standin/cuda/state.h"

static struct CUctx_st primaries[DEVICES_MAX];
static _Thread_local struct CUctx_st *stack[16];
static _Thread_local size_t depth;

/* The context of which cuCtxGetId last told this thread that it was alive. */
static _Thread_local const struct life *vouched;

static void begin_life(struct CUctx_st *context, int device)
{
    static uint32_t last_id;
    context->life = standin_new(sizeof(*context->life));
    context->life->id = ++last_id;
    context->life->device = DEVICE_ORDINAL(device);
    context->life->legacy = stream_new(context, true);
}

static void end_life(struct CUctx_st *context)
{
    if (context->life)
        context->life->destroyed = true;
    vouched = NULL;
}

static struct CUctx_st *top(void)
{
    return depth ? stack[depth - 1] : NULL;
}

static void push(struct CUctx_st *context)
{
    if (depth == ARRAY_LEN(stack))
        standin_violation("contexts are pushed and not popped");
    if (context->life->destroyed)
        standin_violation("a destroyed context is made current");
    stack[depth++] = context;
}

unsigned context_current(struct CUctx_st **context)
{
    *context = top();
    if (!*context)
        return CUDA_INVALID_CONTEXT;
    return (*context)->life->destroyed ? CUDA_CONTEXT_IS_DESTROYED : CUDA_OK;
}

/* A thread that asked first cannot help being overtaken by the destruction, and is told once. */
unsigned context_check_owned(const struct life *life, const char *call)
{
    if (!life->destroyed)
        return CUDA_OK;
    if (vouched != life)
        standin_violation("%s on what belonged to a destroyed context", call);
    vouched = NULL;
    return CUDA_CONTEXT_IS_DESTROYED;
}

unsigned cuDevicePrimaryCtxRetain(struct CUctx_st **context, int device)
{
    ENTER(cuDevicePrimaryCtxRetain);
    if (!device_exists(device))
        return CUDA_INVALID_DEVICE;
    *context = &primaries[DEVICE_ORDINAL(device)];
    if (!(*context)->life || (*context)->life->destroyed)
        begin_life(*context, device);
    (*context)->retained++;
    return CUDA_OK;
}

unsigned cuDevicePrimaryCtxRelease(int device)
{
    ENTER(cuDevicePrimaryCtxRelease);
    if (!device_exists(device))
        return CUDA_INVALID_DEVICE;
    struct CUctx_st *context = &primaries[DEVICE_ORDINAL(device)];
    if (!context->retained)
        return CUDA_INVALID_CONTEXT;
    if (--context->retained == 0)
        end_life(context);
    return CUDA_OK;
}

unsigned cuDevicePrimaryCtxReset_v2(int device)
{
    ENTER(cuDevicePrimaryCtxReset);
    if (!device_exists(device))
        return CUDA_INVALID_DEVICE;
    end_life(&primaries[DEVICE_ORDINAL(device)]);
    return CUDA_OK;
}

unsigned cuCtxCreate_v2(struct CUctx_st **context, unsigned flags, int device)
{
    ENTER(cuCtxCreate);
    if (flags || !device_exists(device))
        return CUDA_INVALID_VALUE;
    *context = standin_new(sizeof(**context));
    begin_life(*context, device);
    push(*context);
    return CUDA_OK;
}

unsigned cuCtxDestroy_v2(struct CUctx_st *context)
{
    ENTER(cuCtxDestroy);
    end_life(context);
    depth -= top() == context;
    return CUDA_OK;
}

unsigned cuCtxGetCurrent(struct CUctx_st **context)
{
    ENTER(cuCtxGetCurrent);
    *context = top();
    return CUDA_OK;
}

unsigned cuCtxSetCurrent(struct CUctx_st *context)
{
    ENTER(cuCtxSetCurrent);
    depth -= depth > 0;
    if (context)
        push(context);
    return CUDA_OK;
}

unsigned cuCtxPushCurrent(struct CUctx_st *context)
{
    ENTER(cuCtxPushCurrent);
    push(context);
    return CUDA_OK;
}

unsigned cuCtxPopCurrent(struct CUctx_st **context)
{
    ENTER(cuCtxPopCurrent);
    if (!depth)
        return CUDA_INVALID_CONTEXT;
    if (context)
        *context = top();
    depth--;
    return CUDA_OK;
}

unsigned cuCtxGetDevice(int *device)
{
    ENTER(cuCtxGetDevice);
    struct CUctx_st *context;
    unsigned result = context_current(&context);
    if (result == CUDA_OK)
        *device = DEVICE_HANDLE(context->life->device);
    return result;
}

unsigned cuCtxGetId(struct CUctx_st *context, unsigned long long *id)
{
    ENTER(cuCtxGetId);
    vouched = NULL;
    if (context && context != top() && context->life->destroyed)
        standin_violation("cuCtxGetId on a destroyed context that is not current");
    unsigned result = context && context != top() ? CUDA_OK : context_current(&context);
    if (result != CUDA_OK)
        return result;
    vouched = context->life;
    *id = context->life->id;
    return CUDA_OK;
}

static unsigned read_busy_until(int64_t *until_ns)
{
    ENTER(cuCtxSynchronize);
    struct CUctx_st *context;
    unsigned result = context_current(&context);
    capture_check_unsafe("cuCtxSynchronize");
    if (result == CUDA_OK)
        *until_ns = context->life->busy_until_ns;
    return result;
}

unsigned cuCtxSynchronize(void)
{
    int64_t until_ns = 0;
    unsigned result = read_busy_until(&until_ns);
    struct timespec until = {until_ns / NS_PER_SECOND, until_ns % NS_PER_SECOND};
    while (clock_wall_ns() < until_ns)
        clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &until, NULL);
    return result;
}
