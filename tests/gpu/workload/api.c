#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if __has_include(<cudaTypedefs.h>)
#include "tests/gpu/workload/api.h"

struct api api;

void fail(const char *format, ...)
{
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof(message), format, arguments);
    va_end(arguments);
    for (char *c = message; *c; c++)
        if (*c == '"' || *c == '\\' || *c < ' ')
            *c = '?';
    printf("{\"error\": \"%s\"}\n", message);
    exit(EXIT_FAILURE);
}

void api_check(CUresult result, const char *what)
{
    const char *name = NULL;
    if (result == CUDA_SUCCESS)
        return;
    if (api.error_name)
        api.error_name(result, &name);
    fail("%s: CUDA error %d (%s)", what, (int)result, name ? name : "no name");
}

static void resolve(void *library, void *member, const char *symbol)
{
    void *address = dlsym(library, symbol);
    memcpy(member, &address, sizeof(address));
}

void api_load(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    if (!library)
        fail("no NVIDIA driver: %s", dlerror());
#define RESOLVE(member, function, version, suffix) resolve(library, &api.member, #function suffix);
    API_FUNCTIONS(RESOLVE)
    if (!api.launch_ex)
        fail("the NVIDIA driver is too old: it has no cuLaunchKernelEx");
}
#endif
