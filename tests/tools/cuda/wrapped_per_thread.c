/* The part of cuda_wrapped that is compiled for per-thread default streams. */
#define CUDA_API_PER_THREAD_DEFAULT_STREAM
#include <kstat/cuda.h>

#include "tests/tools/cuda/program.h"

__attribute__((constructor)) static void offer_calls(void)
{
    launch_calls[1] = kstat_cu_launch;
    launch_ex_calls[1] = kstat_cu_launch_ex;
}
