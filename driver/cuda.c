#include "driver/cuda.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"

static const struct call {
    const char *name;
    size_t offset;
    int version;
    unsigned flags;
} calls[] = {
#define X(name, version, ...) {#name, offsetof(struct cuda, name), version, CUDA_FIND_LEGACY},
    CUDA_CALLS(X)
#undef X
#define X(name, version) {#name, offsetof(struct cuda, name##_ptsz), version, CUDA_FIND_PER_THREAD},
        CUDA_PER_THREAD_CALLS(X)
#undef X
};

static int fail(struct cuda *cuda, int code, const char *what, const char *detail)
{
    *cuda = (struct cuda){0};
    snprintf(cuda->failure, sizeof(cuda->failure), "%s%s", what, detail);
    return code;
}

int cuda_load(struct cuda *cuda)
{
    *cuda = (struct cuda){0};
    void *library = dlopen(CUDA_LIBRARY, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return fail(cuda, -ENOENT, "", dlerror());
    cuGetProcAddress_fn *find = (cuGetProcAddress_fn *)dlsym(library, "cuGetProcAddress");
    if (!find)
        return fail(cuda, -ENOTSUP, "the driver is older than CUDA 11.3: ", dlerror());

    /* A missing call is an error in some drivers, and success with NULL in others. */
    for (const struct call *call = calls; call < calls + ARRAY_LEN(calls); call++) {
        void *address = NULL;
        unsigned result = find(call->name, &address, call->version, call->flags);
        if (result == CUDA_STUB_LIBRARY)
            return fail(cuda, -ENOTSUP, CUDA_LIBRARY, " is the toolkit's stub, not a driver");
        if (result == CUDA_OK && address)
            memcpy((char *)cuda + call->offset, &address, sizeof(address));
        else if (call->version <= CUDA_OLDEST_DRIVER)
            return fail(cuda, -ENOTSUP, CUDA_LIBRARY " does not give ", call->name);
    }
    return 0;
}

static const char *describe(cuGetErrorName_fn *call, unsigned result)
{
    const char *words = NULL;
    return call && call(result, &words) == CUDA_OK && words ? words : "an unknown CUDA error";
}

const char *cuda_error_name(const struct cuda *cuda, unsigned result)
{
    return describe(cuda->cuGetErrorName, result);
}

const char *cuda_error_text(const struct cuda *cuda, unsigned result)
{
    return describe(cuda->cuGetErrorString, result);
}
