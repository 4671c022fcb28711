/* Host twins of the kernels whose results a program checks. STANDIN_IDLE=1 leaves them out, as a
 * GPU that computes nothing would. */
#include <string.h>

#include "tests/standin/cuda/state.h"

static void *pointer_at(void *parameter)
{
    return (void *)(uintptr_t) * (unsigned long long *)parameter;
}

/* saxpy(u32 count, f32 a, x, y): y = a * x + y, a thread an element. */
static void saxpy(const struct standin_kernel *kernel, void **parameters)
{
    const float *x = pointer_at(parameters[2]);
    float *y = pointer_at(parameters[3]);
    for (uint32_t i = 0; i < *(uint32_t *)parameters[0] && i < kernel->grid[0] * kernel->block[0];
         i++)
        y[i] += *(float *)parameters[1] * x[i];
}

void twin_run(const struct standin_kernel *kernel, void **parameters)
{
    if (strcmp(kernel->name, "saxpy") == 0 && !standin_setting("STANDIN_IDLE", 0))
        saxpy(kernel, parameters);
}
