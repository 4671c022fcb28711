/* A launch's shape, from its arguments and from what the driver says about the function. */
#ifndef CLIENT_CUDA_FUNCTION_H
#define CLIENT_CUDA_FUNCTION_H

#include <kstat/kstat.h>

#include "driver/cuda.h"

/* Call it just after the launch: lazy loading is then done, and the module, with which the name
 * ends, is still loaded. Nothing is cached, as another function can get the same address and name.
 * `device` is NULL if it is not known. */
void function_describe(const struct cuda *cuda, struct CUfunc_st *function, const int *device,
                       const struct cuda_launch_config *config, struct kstat_launch *launch);

#endif
