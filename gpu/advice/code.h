/* Advice from a kernel's PTX, checked with the launches that really ran. */
#ifndef GPU_ADVICE_CODE_H
#define GPU_ADVICE_CODE_H

#include "gpu/advice/advice.h"
#include "gpu/ptx/module.h"

struct kernel_code {
    const char *file;
    const struct ptx_module *module;
    const struct ptx_function *function;
};

/* How well code of the kernel's name fits it: higher for the target that its GPU would choose, and
 * 0 if none of its launches can have been of this code. */
int advice_code_fit(const struct workload_kernel *kernel, const struct kernel_code *code);

/* Appends a line for each category of findings. It borrows nothing of the code. Returns 0 or
 * -ENOMEM. */
int advice_from_code(struct advice_list *list, const struct workload_kernel *kernel,
                     const struct kernel_code *code);

#endif
