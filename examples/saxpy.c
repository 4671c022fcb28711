/* A CUDA Driver API program whose launches kstat records: y = a * x + y, at three block sizes.
 *
 *     cc saxpy.c $(pkg-config --cflags --libs kstat) -o saxpy
 *     ./saxpy && kstatctl kernels --by shape
 *
 * Only two calls are kstat's: kstat_cu_launch() in place of cuLaunchKernel(), and kstat_cu_flush().
 * With --probe, it only says by its exit status whether there is a GPU.
 */
#include <dlfcn.h>
#include <kstat/cuda.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    COUNT = 1 << 16,
    ROUNDS = 200,
};

static const char ptx[] =
    ".version 6.3\n"
    ".target sm_50\n"
    ".address_size 64\n"
    ".visible .entry saxpy(.param .u32 count, .param .f32 a, .param .u64 x, .param .u64 y)\n"
    "{\n"
    "    .reg .pred %past;\n"
    "    .reg .u32 %i, %count, %block, %width, %thread;\n"
    "    .reg .u64 %x, %y;\n"
    "    .reg .f32 %a, %xi, %yi;\n"
    "    mov.u32 %block, %ctaid.x;\n"
    "    mov.u32 %width, %ntid.x;\n"
    "    mov.u32 %thread, %tid.x;\n"
    "    mad.lo.u32 %i, %block, %width, %thread;\n"
    "    ld.param.u32 %count, [count];\n"
    "    setp.ge.u32 %past, %i, %count;\n"
    "    @%past ret;\n"
    "    ld.param.f32 %a, [a];\n"
    "    ld.param.u64 %x, [x];\n"
    "    ld.param.u64 %y, [y];\n"
    "    cvta.to.global.u64 %x, %x;\n"
    "    cvta.to.global.u64 %y, %y;\n"
    "    mad.wide.u32 %x, %i, 4, %x;\n"
    "    mad.wide.u32 %y, %i, 4, %y;\n"
    "    ld.global.f32 %xi, [%x];\n"
    "    ld.global.f32 %yi, [%y];\n"
    "    fma.rn.f32 %yi, %a, %xi, %yi;\n"
    "    st.global.f32 [%y], %yi;\n"
    "    ret;\n"
    "}\n";

/* With the CUDA toolkit, <cuda.h> and -lcuda replace all of this down to check(). */
struct CUctx_st;
struct CUmod_st;
static unsigned (*cuGetErrorName)(unsigned result, const char **name);
static unsigned (*cuInit)(unsigned flags);
static unsigned (*cuDeviceGet)(int *device, int ordinal);
static unsigned (*cuDeviceGetName)(char *name, int size, int device);
static unsigned (*cuDevicePrimaryCtxRetain)(struct CUctx_st **context, int device);
static unsigned (*cuDevicePrimaryCtxRelease)(int device);
static unsigned (*cuCtxSetCurrent)(struct CUctx_st *context);
static unsigned (*cuModuleLoadData)(struct CUmod_st **module, const void *image);
static unsigned (*cuModuleGetFunction)(struct CUfunc_st **, struct CUmod_st *, const char *name);
static unsigned (*cuMemAlloc)(unsigned long long *address, size_t size);
static unsigned (*cuMemcpyHtoD)(unsigned long long to, const void *from, size_t size);
static unsigned (*cuMemcpyDtoH)(void *to, unsigned long long from, size_t size);

static void find(void *call, const char *symbol)
{
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    void *address = driver ? dlsym(driver, symbol) : NULL;
    if (!address) {
        fprintf(stderr, "saxpy: no CUDA driver: %s\n", dlerror());
        exit(1);
    }
    memcpy(call, &address, sizeof(address));
}

static void load_driver(void)
{
    find(&cuGetErrorName, "cuGetErrorName");
    find(&cuInit, "cuInit");
    find(&cuDeviceGet, "cuDeviceGet");
    find(&cuDeviceGetName, "cuDeviceGetName");
    find(&cuDevicePrimaryCtxRetain, "cuDevicePrimaryCtxRetain");
    find(&cuDevicePrimaryCtxRelease, "cuDevicePrimaryCtxRelease_v2");
    find(&cuCtxSetCurrent, "cuCtxSetCurrent");
    find(&cuModuleLoadData, "cuModuleLoadData");
    find(&cuModuleGetFunction, "cuModuleGetFunction");
    find(&cuMemAlloc, "cuMemAlloc_v2");
    find(&cuMemcpyHtoD, "cuMemcpyHtoD_v2");
    find(&cuMemcpyDtoH, "cuMemcpyDtoH_v2");
}

static void check(unsigned result, const char *doing)
{
    const char *name = NULL;
    if (result == 0)
        return;
    cuGetErrorName(result, &name);
    fprintf(stderr, "saxpy: cannot %s: %s\n", doing, name ? name : "an unknown error");
    exit(1);
}

static unsigned long long upload(const float *values)
{
    unsigned long long address;
    check(cuMemAlloc(&address, COUNT * sizeof(*values)), "allocate memory");
    check(cuMemcpyHtoD(address, values, COUNT * sizeof(*values)), "copy to the GPU");
    return address;
}

/* Returns the number of launches. All values are small integers, so the sums are exact. */
static int compute(struct CUfunc_st *saxpy)
{
    static float x[COUNT];
    static float y[COUNT];
    for (int i = 0; i < COUNT; i++) {
        x[i] = (float)(i % 100);
        y[i] = 1;
    }
    unsigned count = COUNT;
    float a = 2;
    unsigned long long gpu_x = upload(x);
    unsigned long long gpu_y = upload(y);
    void *parameters[] = {&count, &a, &gpu_x, &gpu_y};

    int launches = 0;
    for (unsigned block = 64; block <= 1024; block *= 4)
        for (int round = 0; round < ROUNDS; round++, launches++)
            check(
                kstat_cu_launch(saxpy, COUNT / block, 1, 1, block, 1, 1, 0, NULL, parameters, NULL),
                "launch");

    check(cuMemcpyDtoH(y, gpu_y, sizeof(y)), "copy from the GPU");
    for (int i = 0; i < COUNT; i++) {
        float expected = 1 + (float)launches * a * x[i];
        if (y[i] != expected) {
            fprintf(stderr, "saxpy: y[%d] is %g, not %g\n", i, y[i], expected);
            exit(1);
        }
    }
    return launches;
}

int main(int argc, char **argv)
{
    int probe = argc == 2 && strcmp(argv[1], "--probe") == 0;
    if (argc > 1 && !probe) {
        fputs("usage: saxpy [--probe]\n", stderr);
        return 2;
    }

    int device;
    char name[256];
    struct CUctx_st *context;
    load_driver();
    check(cuInit(0), "start CUDA");
    check(cuDeviceGet(&device, 0), "find a GPU");
    check(cuDeviceGetName(name, sizeof(name), device), "name the GPU");
    check(cuDevicePrimaryCtxRetain(&context, device), "use the GPU");
    if (probe)
        return 0;

    struct CUmod_st *module;
    struct CUfunc_st *saxpy;
    check(cuCtxSetCurrent(context), "use the GPU");
    check(cuModuleLoadData(&module, ptx), "compile the kernel");
    check(cuModuleGetFunction(&saxpy, module, "saxpy"), "find the kernel");
    printf("%d launches on %s gave the right result\n", compute(saxpy), name);

    /* The events that time the launches end with the context. */
    int rc = kstat_cu_flush(5000);
    check(cuDevicePrimaryCtxRelease(device), "release the GPU");
    if (rc < 0)
        fprintf(stderr, "saxpy: not stored: %s. Is kstatd running?\n", strerror(-rc));
    return rc < 0;
}
