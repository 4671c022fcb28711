#include "client/cuda/function.h"

#include <stdbool.h>
#include <string.h>

#include "client/source.h"

struct subject {
    const struct cuda *cuda;
    struct CUfunc_st *function;
    struct CUkern_st *kernel; /* the same handle, once it has failed as a function */
    const int *device;
};

static int32_t attribute(const struct subject *subject, unsigned which)
{
    const struct cuda *cuda = subject->cuda;
    int value = KSTAT_UNKNOWN;
    unsigned result = CUDA_NOT_SUPPORTED;
    if (!subject->kernel)
        result = cuda->cuFuncGetAttribute(&value, which, subject->function);
    else if (cuda->cuKernelGetAttribute && subject->device)
        result = cuda->cuKernelGetAttribute(&value, which, subject->kernel, *subject->device);
    return result == CUDA_OK && value >= 0 ? value : KSTAT_UNKNOWN;
}

static const char *name_of(const struct subject *subject)
{
    const struct cuda *cuda = subject->cuda;
    const char *name = NULL;
    unsigned result = CUDA_NOT_SUPPORTED;
    if (!subject->kernel && cuda->cuFuncGetName)
        result = cuda->cuFuncGetName(&name, subject->function);
    else if (subject->kernel && cuda->cuKernelGetName)
        result = cuda->cuKernelGetName(&name, subject->kernel);
    return result == CUDA_OK && name && *name ? name : UNNAMED_KERNEL;
}

/* The launch gives it, or else the function may have been compiled for one. */
static void read_cluster(const struct subject *subject, const struct cuda_launch_config *config,
                         uint32_t cluster[3])
{
    static const unsigned required[3] = {CUDA_FUNCTION_CLUSTER_X, CUDA_FUNCTION_CLUSTER_Y,
                                         CUDA_FUNCTION_CLUSTER_Z};
    const unsigned *given = NULL;
    for (unsigned i = 0; i < config->attribute_count; i++)
        if (config->attributes[i].id == CUDA_LAUNCH_CLUSTER)
            given = config->attributes[i].value.cluster;

    for (size_t i = 0; i < 3; i++) {
        int32_t size = given ? (int32_t)given[i] : attribute(subject, required[i]);
        if (size <= 0) {
            memset(cluster, 0, 3 * sizeof(*cluster));
            return;
        }
        cluster[i] = (uint32_t)size;
    }
}

void function_describe(const struct cuda *cuda, struct CUfunc_st *function, const int *device,
                       const struct cuda_launch_config *config, struct kstat_launch *launch)
{
    struct subject subject = {.cuda = cuda, .function = function, .device = device};
    launch->registers = attribute(&subject, CUDA_FUNCTION_REGISTERS);
    if (launch->registers == KSTAT_UNKNOWN) {
        subject.kernel = (struct CUkern_st *)function;
        launch->registers = attribute(&subject, CUDA_FUNCTION_REGISTERS);
    }
    launch->name = name_of(&subject);
    launch->static_shared_bytes = attribute(&subject, CUDA_FUNCTION_SHARED_BYTES);
    launch->local_bytes = attribute(&subject, CUDA_FUNCTION_LOCAL_BYTES);
    launch->dynamic_shared_bytes = (int32_t)config->shared_bytes;
    memcpy(launch->grid, config->grid, sizeof(launch->grid));
    memcpy(launch->block, config->block, sizeof(launch->block));
    read_cluster(&subject, config, launch->cluster);
}
