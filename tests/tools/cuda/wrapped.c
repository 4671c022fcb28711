/* cuda_wrapped: launches go through libkstat's wrappers. */
#include <kstat/cuda.h>

#include "tests/tools/cuda/program.h"

cuLaunchKernel_fn *launch_calls[2] = {kstat_cu_launch};
cuLaunchKernelEx_fn *launch_ex_calls[2] = {kstat_cu_launch_ex};

static int64_t do_flush(void)
{
    return kstat_cu_flush((int)number(0, 60000));
}

const struct command variant_commands[] = {
    {"flush", do_flush}, /* [MS] */
    {NULL, NULL},
};
