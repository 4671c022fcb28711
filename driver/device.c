#include "driver/device.h"

#include <stdio.h>
#include <string.h>

static int32_t attribute(const struct cuda *cuda, int handle, unsigned which, int least)
{
    int value = 0;
    unsigned result = cuda->cuDeviceGetAttribute(&value, which, handle);
    return result == CUDA_OK && value >= least ? value : UNKNOWN;
}

unsigned device_describe(const struct cuda *cuda, int handle, struct device *device)
{
    memset(device, 0, sizeof(*device));
    unsigned result = cuda->cuDeviceGetName(device->name, LABEL_MAX, handle);
    if (result != CUDA_OK)
        return result;

    /* The older version of this call gives every MIG instance the UUID of the whole GPU. */
    if (cuda->cuDeviceGetUuid &&
        cuda->cuDeviceGetUuid((struct CUuuid_st *)device->uuid, handle) != CUDA_OK)
        memset(device->uuid, 0, sizeof(device->uuid));

    int major = attribute(cuda, handle, CUDA_DEVICE_MAJOR, 1);
    int minor = attribute(cuda, handle, CUDA_DEVICE_MINOR, 0);
    if (major != UNKNOWN && minor != UNKNOWN)
        snprintf(device->arch, sizeof(device->arch), "sm_%d%d", major, minor);

    device->limits = (struct gpu_limits){
        .sm_count = attribute(cuda, handle, CUDA_DEVICE_SM_COUNT, 1),
        .warp_size = attribute(cuda, handle, CUDA_DEVICE_WARP_SIZE, 1),
        .threads_per_sm = attribute(cuda, handle, CUDA_DEVICE_THREADS_PER_SM, 1),
        .blocks_per_sm = attribute(cuda, handle, CUDA_DEVICE_BLOCKS_PER_SM, 1),
        .registers_per_sm = attribute(cuda, handle, CUDA_DEVICE_REGISTERS_PER_SM, 1),
        .registers_per_block = attribute(cuda, handle, CUDA_DEVICE_REGISTERS_PER_BLOCK, 1),
        .shared_bytes_per_sm = attribute(cuda, handle, CUDA_DEVICE_SHARED_PER_SM, 1),
        .shared_bytes_per_block = attribute(cuda, handle, CUDA_DEVICE_SHARED_PER_BLOCK, 1),
    };
    return CUDA_OK;
}

int32_t device_ordinal(const struct cuda *cuda, int handle)
{
    int count = 0;
    if (cuda->cuDeviceGetCount(&count) != CUDA_OK)
        return UNKNOWN;
    for (int ordinal = 0, found; ordinal < count; ordinal++)
        if (cuda->cuDeviceGet(&found, ordinal) == CUDA_OK && found == handle)
            return ordinal;
    return UNKNOWN;
}
