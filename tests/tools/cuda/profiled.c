/* cuda_profiled: cuda_program with a profiler inside, which uses CUPTI as torch.profiler does. */
#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>

#include "base/clock.h"
#include "tests/standin/libcupti.h"
#include "tests/tools/cuda/program.h"

cuLaunchKernel_fn *launch_calls[2] = {cuLaunchKernel, cuLaunchKernel_ptsz};
cuLaunchKernelEx_fn *launch_ex_calls[2] = {cuLaunchKernelEx, cuLaunchKernelEx_ptsz};

enum {
    BUFFERS = 32,
    BUFFER_BYTES = 1 << 20
};

static _Alignas(8) uint8_t buffers[BUFFERS][BUFFER_BYTES];
static atomic_uint lent;
static atomic_int kernels;
static atomic_int strangers;

static void lend(uint8_t **buffer, size_t *size, size_t *records_max)
{
    *buffer = buffers[lent++ % BUFFERS];
    *size = BUFFER_BYTES;
    *records_max = 0;
}

/* A buffer that is not its own is thrown away. */
static void receive(struct CUctx_st *context, uint32_t stream, uint8_t *buffer, size_t size,
                    size_t filled)
{
    (void)context;
    (void)stream;
    (void)size;
    if ((uintptr_t)buffer - (uintptr_t)buffers >= sizeof(buffers)) {
        strangers++;
        return;
    }
    struct cupti_record *record = NULL;
    while (cuptiActivityGetNextRecord(buffer, filled, &record) == CUPTI_OK)
        kernels += record->kind == CUPTI_KIND_CONCURRENT_KERNEL;
}

static uint64_t own_clock(void)
{
    return (uint64_t)clock_steady_ns();
}

static int64_t do_profile(void)
{
    bool linked = strcmp(word(0, "linked"), "linked") == 0;
    struct cupti found = {
        .register_clock = dlsym(RTLD_DEFAULT, "cuptiActivityRegisterTimestampCallback"),
        .register_callbacks = dlsym(RTLD_DEFAULT, "cuptiActivityRegisterCallbacks"),
    };
    struct CUpti_Subscriber_st *subscriber;
    uint32_t result = cuptiSubscribe(&subscriber, NULL, NULL);
    if (!result && word(1, NULL))
        result = linked ? cuptiActivityRegisterTimestampCallback(own_clock)
                        : found.register_clock(own_clock);
    if (!result)
        result = linked ? cuptiActivityRegisterCallbacks(lend, receive)
                        : found.register_callbacks(lend, receive);
    return result ? result : cuptiActivityEnable(CUPTI_KIND_CONCURRENT_KERNEL);
}

static int64_t do_end_profile(void)
{
    if (cuCtxSynchronize() || cuptiActivityDisable(CUPTI_KIND_CONCURRENT_KERNEL) ||
        cuptiActivityFlushAll(CUPTI_FLUSH_FORCED))
        return -1;
    return kernels;
}

static int64_t do_strangers(void)
{
    return strangers;
}

static int64_t do_inject(void)
{
    void *library = dlopen(word(0, ""), RTLD_NOW);
    int (*initialize)(void) = library ? (int (*)(void))dlsym(library, "InitializeInjection") : NULL;
    errno = EDOM;
    return initialize && initialize() == 1 && errno == EDOM ? 0 : -1;
}

const struct command variant_commands[] = {
    {"profile", do_profile}, /* [linked|dlsym [clock]]: how it calls, and if it sets a clock */
    {"end-profile", do_end_profile}, /* answers how many kernels it saw */
    {"strangers", do_strangers},     /* answers how many buffers it threw away */
    {"inject", do_inject}, /* PATH: as the driver does; 0 if it succeeds and keeps errno */
    {NULL, NULL},
};
