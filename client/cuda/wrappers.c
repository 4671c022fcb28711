/* The calls of <kstat/cuda.h>. The driver gets the program's arguments as they are. */
#undef CUDA_API_PER_THREAD_DEFAULT_STREAM /* both variants are defined here */
#include <errno.h>
#include <kstat/cuda.h>

#include "client/cuda/session.h"
#include "client/cuda/watch.h"

cuLaunchKernel_fn kstat_cu_launch_ptsz;
cuLaunchKernelEx_fn kstat_cu_launch_ex_ptsz;

enum variant {
    EXTENDED = 1 << 0,
    PER_THREAD = 1 << 1,
};

static unsigned forward(const struct cuda *cuda, unsigned variant,
                        const struct cuda_launch_config *config, struct CUfunc_st *function,
                        void **parameters, void **extra)
{
    bool per_thread = variant & PER_THREAD;
    if (variant & EXTENDED) {
        cuLaunchKernelEx_fn *call =
            per_thread ? cuda->cuLaunchKernelEx_ptsz : cuda->cuLaunchKernelEx;
        return call ? call((const struct CUlaunchConfig_st *)config, function, parameters, extra)
                    : CUDA_NOT_SUPPORTED;
    }
    cuLaunchKernel_fn *call = per_thread ? cuda->cuLaunchKernel_ptsz : cuda->cuLaunchKernel;
    return call(function, config->grid[0], config->grid[1], config->grid[2], config->block[0],
                config->block[1], config->block[2], config->shared_bytes, config->stream,
                parameters, extra);
}

static unsigned launch(unsigned variant, const struct cuda_launch_config *config,
                       struct CUfunc_st *function, void **parameters, void **extra)
{
    int saved_errno = errno;
    const struct cuda *cuda = session_driver();
    unsigned result = CUDA_NOT_INITIALIZED; /* with no driver, cuInit() cannot have been called */
    if (cuda->cuLaunchKernel) {
        struct watch watch = {0};
        struct CUstream_st *null =
            variant & PER_THREAD ? CUDA_PER_THREAD_STREAM : CUDA_LEGACY_STREAM;
        if (config)
            watch_begin(&watch, cuda, config->stream ? config->stream : null);
        result = forward(cuda, variant, config, function, parameters, extra);
        watch_end(&watch, function, result == CUDA_OK ? config : NULL);
    }
    errno = saved_errno;
    return result;
}

unsigned kstat_cu_launch(struct CUfunc_st *function, unsigned grid_x, unsigned grid_y,
                         unsigned grid_z, unsigned block_x, unsigned block_y, unsigned block_z,
                         unsigned shared_bytes, struct CUstream_st *stream, void **parameters,
                         void **extra)
{
    struct cuda_launch_config config = {
        {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes, stream, NULL, 0};
    return launch(0, &config, function, parameters, extra);
}

unsigned kstat_cu_launch_ptsz(struct CUfunc_st *function, unsigned grid_x, unsigned grid_y,
                              unsigned grid_z, unsigned block_x, unsigned block_y, unsigned block_z,
                              unsigned shared_bytes, struct CUstream_st *stream, void **parameters,
                              void **extra)
{
    struct cuda_launch_config config = {
        {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes, stream, NULL, 0};
    return launch(PER_THREAD, &config, function, parameters, extra);
}

unsigned kstat_cu_launch_ex(const struct CUlaunchConfig_st *config, struct CUfunc_st *function,
                            void **parameters, void **extra)
{
    return launch(EXTENDED, (const struct cuda_launch_config *)config, function, parameters, extra);
}

unsigned kstat_cu_launch_ex_ptsz(const struct CUlaunchConfig_st *config, struct CUfunc_st *function,
                                 void **parameters, void **extra)
{
    return launch(EXTENDED | PER_THREAD, (const struct cuda_launch_config *)config, function,
                  parameters, extra);
}

int kstat_cu_flush(int timeout_ms)
{
    int saved_errno = errno;
    int rc = session_flush(timeout_ms);
    errno = saved_errno;
    return rc;
}
