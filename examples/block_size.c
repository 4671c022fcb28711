/* Chooses a block size and a grid for a reduction that keeps one float of shared memory a thread.
 *
 *     cc block_size.c $(pkg-config --cflags --libs kstat) -o block_size
 *     ./block_size h100 72
 *
 * A CUDA program has the GPU from cudaGetDeviceProperties(), and the registers from
 * cudaFuncGetAttributes(). */
#include <kstat/occupancy.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv)
{
    char *end = NULL;
    long registers = argc == 3 ? strtol(argv[2], &end, 10) : 0;
    if (registers <= 0 || registers > INT32_MAX || *end) {
        (void)fprintf(stderr, "usage: block_size GPU REGISTERS\n");
        return 2;
    }

    struct kstat_kernel kernel = KSTAT_KERNEL_INIT;
    kernel.arch = argv[1];
    kernel.registers = (int32_t)registers;
    kernel.shared_bytes_per_thread = sizeof(float);

    struct kstat_occupancy best = KSTAT_OCCUPANCY_INIT;
    int rc = kstat_occupancy_best_block(&kernel, 0, &best);
    if (rc < 0) {
        (void)fprintf(stderr, "block_size: %s\n", strerror(-rc));
        return 1;
    }

    printf("%d threads reach an occupancy of %.3g%%\n", best.block_threads, 100 * best.occupancy);
    if (best.wave_blocks > 0)
        printf("%lld blocks fill the GPU\n", (long long)best.wave_blocks);
    return 0;
}
