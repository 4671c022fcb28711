/* Occupancy against NVIDIA's own calculator, where the CUDA toolkit is installed. */
#include <stdio.h>

#include "tests/unit/unit.h"

#if __has_include(<cuda_occupancy.h>)
#include <cuda_occupancy.h>
#include <errno.h>
#include <kstat/occupancy.h>

#include "base/array.h"
#include "gpu/occupancy.h"

/* What the driver reports of each device. It is apart from kstat's table so as to check it. */
static const struct device {
    int sm;
    int threads;
    int block_registers;
    size_t shared_kib;
    size_t opt_in_kib;
} devices[] = {
    {50, 2048, 65536, 64, 48},    {52, 2048, 65536, 96, 48},    {53, 2048, 32768, 64, 48},
    {60, 2048, 65536, 64, 48},    {61, 2048, 65536, 96, 48},    {62, 2048, 32768, 64, 48},
    {70, 2048, 65536, 96, 96},    {72, 2048, 65536, 96, 96},    {75, 1024, 65536, 64, 64},
    {80, 2048, 65536, 164, 163},  {86, 1536, 65536, 100, 99},   {87, 1536, 65536, 164, 163},
    {88, 1536, 65536, 100, 99},   {89, 1536, 65536, 100, 99},   {90, 2048, 65536, 228, 227},
    {100, 2048, 65536, 228, 227}, {101, 1536, 65536, 228, 227}, {103, 2048, 65536, 228, 227},
    {110, 1536, 65536, 228, 227}, {120, 1536, 65536, 100, 99},  {121, 1536, 65536, 100, 99},
};

enum {
    SM_COUNT = 7
};

static const cudaOccDeviceState preferences = {.carveoutConfig = SHAREDMEM_CARVEOUT_DEFAULT};

static cudaOccDeviceProp properties_of(const struct device *device)
{
    return (cudaOccDeviceProp){
        .computeMajor = device->sm / 10,
        .computeMinor = device->sm % 10,
        .maxThreadsPerBlock = 1024,
        .maxThreadsPerMultiprocessor = device->threads,
        .regsPerBlock = device->block_registers,
        .regsPerMultiprocessor = 65536,
        .warpSize = 32,
        .sharedMemPerBlock = 49152,
        .sharedMemPerMultiprocessor = device->shared_kib * 1024,
        .numSms = SM_COUNT,
        .sharedMemPerBlockOptin = device->opt_in_kib * 1024,
        .reservedSharedMemPerBlock = device->sm >= 80 ? 1024 : 0,
    };
}

static cudaOccError ask_nvidia(const struct device *device, const struct occupancy_demand *demand,
                               cudaOccResult *result)
{
    cudaOccDeviceProp properties = properties_of(device);
    size_t static_part = (size_t)demand->shared_bytes / 5;
    size_t dynamic_part = (size_t)demand->shared_bytes - static_part;
    cudaOccFuncAttributes attributes = {
        .maxThreadsPerBlock = 1024,
        .numRegs = demand->registers,
        .sharedSizeBytes = static_part,
        .shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN,
        .maxDynamicSharedSizeBytes = dynamic_part,
        .numBlockBarriers = demand->barriers,
    };
    return cudaOccMaxActiveBlocksPerMultiprocessor(result, &properties, &attributes, &preferences,
                                                   (int)demand->threads, dynamic_part);
}

static void compare(const struct device *device, const struct gpu_arch *arch,
                    struct occupancy_demand demand)
{
    cudaOccResult theirs = {0};
    struct occupancy ours = occupancy_compute(arch, &demand);
    if (ask_nvidia(device, &demand, &theirs) != CUDA_OCC_SUCCESS ||
        ours.blocks != theirs.activeBlocksPerMultiprocessor ||
        ours.blocks_by[OCCUPANCY_WARPS] != theirs.blockLimitWarps ||
        ours.blocks_by[OCCUPANCY_REGISTERS] != theirs.blockLimitRegs ||
        ours.blocks_by[OCCUPANCY_SHARED_MEMORY] != theirs.blockLimitSharedMem ||
        ours.blocks_by[OCCUPANCY_BLOCKS] != theirs.blockLimitBlocks ||
        ours.blocks_by[OCCUPANCY_BARRIERS] != theirs.blockLimitBarriers)
        fail_msg("%s differs at %d threads, %d registers, %d shared bytes and %d barriers",
                 arch->name, (int)demand.threads, demand.registers, demand.shared_bytes,
                 demand.barriers);
}

/* Each limit depends on one or two inputs, which are swept whole while the others vary. */
static void sweep(const struct device *device, const struct gpu_arch *arch)
{
    for (int32_t threads = 1; threads <= 1100; threads++)
        for (int32_t registers = 0; registers <= 260; registers++)
            compare(device, arch,
                    (struct occupancy_demand){threads, registers, threads * registers % 60000,
                                              (threads + registers) % 17, 0});
    for (int32_t bytes = 0; bytes <= 230 * 1024; bytes++)
        compare(device, arch, (struct occupancy_demand){bytes % 1024 + 1, bytes % 97, bytes, 1, 0});
}

/* NVIDIA's callback takes no context. */
static size_t bytes_per_thread;

static size_t dynamic_bytes_of(int threads)
{
    return bytes_per_thread * (size_t)threads;
}

/* Through the public call, which is what a program would swap for NVIDIA's. */
static void compare_best(const struct device *device, const struct kstat_kernel *kernel,
                         int32_t most_threads)
{
    cudaOccDeviceProp properties = properties_of(device);
    cudaOccFuncAttributes attributes = {
        .maxThreadsPerBlock = most_threads ? most_threads : 1024,
        .numRegs = kernel->registers,
        .sharedSizeBytes = (size_t)kernel->shared_bytes,
        .shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN,
        .maxDynamicSharedSizeBytes = properties.sharedMemPerBlockOptin,
        .numBlockBarriers = kernel->barriers,
    };
    int grid = -1;
    int block = -1;
    bytes_per_thread = (size_t)kernel->shared_bytes_per_thread;
    assert_int_equal(cudaOccMaxPotentialOccupancyBlockSize(&grid, &block, &properties, &attributes,
                                                           &preferences, dynamic_bytes_of, 0),
                     CUDA_OCC_SUCCESS);

    struct kstat_occupancy ours = KSTAT_OCCUPANCY_INIT;
    int rc = kstat_occupancy_best_block(kernel, most_threads, &ours);
    if (rc != (block ? 0 : -ERANGE) || (block && ours.block_threads != block) ||
        ours.wave_blocks != grid)
        fail_msg("%s: %d threads and not %d, of at most %d, at %d registers, %d + %d a thread "
                 "shared bytes and %d barriers",
                 kernel->arch, ours.block_threads, block, most_threads, kernel->registers,
                 kernel->shared_bytes, kernel->shared_bytes_per_thread, kernel->barriers);
}

static void sweep_best(const struct device *device, const char *name)
{
    static const int32_t shared[] = {0, 1000, 5000, 12288, 30000, 49152, 100000, 240000};
    static const int32_t per_thread[] = {0, 4, 100, 2000};
    struct kstat_kernel kernel = KSTAT_KERNEL_INIT;
    kernel.arch = name;
    kernel.sm_count = SM_COUNT;

    int32_t tried = 0;
    for (kernel.registers = 0; kernel.registers <= 260; kernel.registers++) {
        for (size_t i = 0; i < ARRAY_LEN(shared) * ARRAY_LEN(per_thread); i++, tried++) {
            kernel.shared_bytes = shared[i % ARRAY_LEN(shared)];
            kernel.shared_bytes_per_thread = per_thread[i / ARRAY_LEN(shared)];
            kernel.barriers = tried % 17;
            compare_best(device, &kernel, tried % 3 ? 0 : tried % 1100 + 1);
        }
    }
}

static void every_architecture_equals_the_nvidia_header(void **state)
{
    (void)state;
    size_t known = 0;
    for (size_t i = 0; gpu_arch_at(i); i++)
        known += gpu_arch_at(i)->vendor == GPU_VENDOR_NVIDIA;
    assert_int_equal(known, ARRAY_LEN(devices));

    size_t compared = 0;
    for (size_t i = 0; i < ARRAY_LEN(devices); i++) {
        char name[16];
        (void)snprintf(name, sizeof(name), "sm_%d", devices[i].sm);
        assert_non_null(gpu_arch_find(name));

        cudaOccResult result;
        struct occupancy_demand least = {.threads = 1};
        if (ask_nvidia(&devices[i], &least, &result) == CUDA_OCC_ERROR_UNKNOWN_DEVICE) {
            print_message("# %s is not compared: this toolkit does not know it\n", name);
            continue;
        }
        sweep(&devices[i], gpu_arch_find(name));
        sweep_best(&devices[i], name);
        compared++;
    }
    assert_true(compared > 0);
}

#else

static void every_architecture_equals_the_nvidia_header(void **state)
{
    (void)state;
    print_message("# skipped: no cuda_occupancy.h; configure with --with-cuda=DIR\n");
    skip();
}

#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_architecture_equals_the_nvidia_header),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
