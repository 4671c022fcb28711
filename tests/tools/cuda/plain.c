/* cuda_program: launches go straight to the driver, and nothing of kstat is linked. */
#include "tests/tools/cuda/program.h"

cuLaunchKernel_fn *launch_calls[2] = {cuLaunchKernel, cuLaunchKernel_ptsz};
cuLaunchKernelEx_fn *launch_ex_calls[2] = {cuLaunchKernelEx, cuLaunchKernelEx_ptsz};

const struct command variant_commands[] = {{NULL, NULL}};
