/* Devices, and their memory, which is the host's. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/arith.h"
#include "tests/standin/cuda/state.h"

int standin_device_count(void)
{
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    if (visible && !*visible)
        return 0;
    return (int)min_i64(standin_setting("STANDIN_DEVICES", 1), DEVICES_MAX);
}

struct device standin_device(int ordinal)
{
    struct device device = {
        .uuid = {0x57, 0xa4, 0xd1, [UUID_SIZE - 1] = (uint8_t)ordinal},
        .name = "NVIDIA Stand-in",
        .arch = "sm_90",
        .limits = {132, 32, 2048, 32, 65536, 65536, 228 * 1024, 227 * 1024},
    };
    if (standin_setting("STANDIN_MIG", 0)) {
        strcpy(device.name, "NVIDIA Stand-in MIG 1g.10gb");
        device.limits.sm_count = 16;
    }
    return device;
}

bool device_exists(int handle)
{
    return DEVICE_ORDINAL(handle) >= 0 && DEVICE_ORDINAL(handle) < standin_device_count();
}

unsigned cuDeviceGetCount(int *count)
{
    ENTER(cuDeviceGetCount);
    *count = standin_device_count();
    return CUDA_OK;
}

unsigned cuDeviceGet(int *device, int ordinal)
{
    ENTER(cuDeviceGet);
    *device = DEVICE_HANDLE(ordinal);
    return device_exists(*device) ? CUDA_OK : CUDA_INVALID_DEVICE;
}

unsigned cuDeviceGetName(char *name, int size, int device)
{
    ENTER(cuDeviceGetName);
    if (!device_exists(device))
        return CUDA_INVALID_DEVICE;
    struct device described = standin_device(DEVICE_ORDINAL(device));
    snprintf(name, (size_t)size, "%s", described.name);
    return CUDA_OK;
}

unsigned cuDeviceGetUuid(struct CUuuid_st *uuid, int device)
{
    ENTER(cuDeviceGetUuid);
    if (!device_exists(device))
        return CUDA_INVALID_DEVICE;
    struct device described = standin_device(DEVICE_ORDINAL(device));
    memcpy(uuid, described.uuid, UUID_SIZE);
    return CUDA_OK;
}

unsigned cuDeviceGetAttribute(int *value, unsigned attribute, int device)
{
    ENTER(cuDeviceGetAttribute);
    if (!device_exists(device))
        return CUDA_INVALID_DEVICE;
    struct gpu_limits limits = standin_device(DEVICE_ORDINAL(device)).limits;
    const int values[] = {
        [CUDA_DEVICE_WARP_SIZE] = limits.warp_size,
        [CUDA_DEVICE_REGISTERS_PER_BLOCK] = limits.registers_per_block,
        [CUDA_DEVICE_SM_COUNT] = limits.sm_count,
        [CUDA_DEVICE_THREADS_PER_SM] = limits.threads_per_sm,
        [CUDA_DEVICE_MAJOR] = (int)standin_setting("STANDIN_MAJOR", 9),
        [CUDA_DEVICE_MINOR] = 0,
        [CUDA_DEVICE_SHARED_PER_SM] = limits.shared_bytes_per_sm,
        [CUDA_DEVICE_REGISTERS_PER_SM] = limits.registers_per_sm,
        [CUDA_DEVICE_SHARED_PER_BLOCK] = limits.shared_bytes_per_block,
        [CUDA_DEVICE_BLOCKS_PER_SM] = limits.blocks_per_sm,
    };
    if (attribute > CUDA_DEVICE_BLOCKS_PER_SM)
        return CUDA_INVALID_VALUE;
    *value = values[attribute];
    return CUDA_OK;
}

unsigned cuMemAlloc(unsigned long long *address, size_t size)
{
    ENTER(cuMemAlloc);
    struct CUctx_st *context;
    unsigned result = context_current(&context);
    capture_check_unsafe("cuMemAlloc");
    if (result == CUDA_OK)
        *address = (uintptr_t)standin_new(size);
    return result;
}

unsigned cuMemFree(unsigned long long address)
{
    ENTER(cuMemFree);
    return address ? CUDA_OK : CUDA_INVALID_VALUE;
}

unsigned cuMemcpyHtoD(unsigned long long to, const void *from, size_t size)
{
    ENTER(cuMemcpyHtoD);
    memcpy((void *)(uintptr_t)to, from, size);
    return CUDA_OK;
}

unsigned cuMemcpyDtoH(void *to, unsigned long long from, size_t size)
{
    ENTER(cuMemcpyDtoH);
    memcpy(to, (void *)(uintptr_t)from, size);
    return CUDA_OK;
}
