/* What the driver says about one GPU. None of it needs a context, but all of it needs cuInit. */
#ifndef DRIVER_DEVICE_H
#define DRIVER_DEVICE_H

#include "driver/cuda.h"
#include "proto/record.h"

/* It holds no pointers, so it can go through a pipe. */
struct device {
    uint8_t uuid[UUID_SIZE];  /* under MIG the instance's own; all 0 if the driver gives none */
    char name[LABEL_MAX + 1]; /* "NVIDIA H100 80GB HBM3" */
    char arch[32];            /* "sm_90"; "" if not known */
    struct gpu_limits limits;
};

/* `handle` is from cuDeviceGet or cuCtxGetDevice. Returns CUDA_OK, or the driver's error if there
 * is no such device. Whatever else the driver withholds is left unknown. */
unsigned device_describe(const struct cuda *cuda, int handle, struct device *device);

/* The number by which this process knows the device, or UNKNOWN. */
int32_t device_ordinal(const struct cuda *cuda, int handle);

#endif
