/* A user's program that never calls cuInit, which the tests compile as C and as C++. With NVIDIA's
 * header first, it also proves that the wrappers have the types of the driver's calls. */
#include <errno.h>
#include <kstat/cuda.h>
#include <stdio.h>

int main(void)
{
#ifdef CUDA_VERSION
    __typeof__(cuLaunchKernel) *launch = kstat_cu_launch;
    __typeof__(cuLaunchKernelEx) *launch_ex = kstat_cu_launch_ex;
#else
    __typeof__(kstat_cu_launch) *launch = kstat_cu_launch;
    __typeof__(kstat_cu_launch_ex) *launch_ex = kstat_cu_launch_ex;
#endif
    errno = EDOM;
    unsigned plain = launch(NULL, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL);
    unsigned extended = launch_ex(NULL, NULL, NULL, NULL);
    int flushed = kstat_cu_flush(-1);
    printf("%u %u %d %s\n", plain, extended, flushed, errno == EDOM ? "kept" : "changed");
    return 0;
}
