/* A Driver API program that does as it is told: a command a line on standard input, an answer a
 * line on standard output. The answer is the driver's result, unless the command's table says
 * otherwise. It starts with cuInit and device 0's primary context, and ends with its input. */
#ifndef TESTS_TOOLS_CUDA_PROGRAM_H
#define TESTS_TOOLS_CUDA_PROGRAM_H

#include "tests/standin/libcuda.h"

struct command {
    const char *name;
    int64_t (*run)(void);
};

/* Each ends with a NULL name. */
extern const struct command gpu_commands[];
extern const struct command variant_commands[];

/* The present command's arguments, from 0. */
int64_t number(int index, int64_t otherwise);
const char *word(int index, const char *otherwise);

/* Makes that device's primary context current, with the kernel "work" on the NULL stream. */
unsigned use_device(int ordinal);

/* The driver's calls in cuda_program, and kstat's wrappers in cuda_wrapped. The second of each pair
 * is what code compiled for per-thread default streams calls. */
extern cuLaunchKernel_fn *launch_calls[2];
extern cuLaunchKernelEx_fn *launch_ex_calls[2];

/* Launches the present kernel `count` times, and returns the first failure. */
unsigned launch_many(int64_t count, int64_t duration_ns);

#endif
