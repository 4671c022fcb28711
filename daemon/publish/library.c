#include "daemon/publish/library.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

int library_load(const struct library *library, void *table, struct error *error)
{
    void *handle = dlopen(library->file, RTLD_NOW | RTLD_LOCAL);
    if (!handle)
        return error_set(error, -ENOENT, "%s: install %s", dlerror(), library->wanted);
    for (size_t i = 0; i < library->call_count; i++) {
        const struct library_call *call = &library->calls[i];
        void *address = dlsym(handle, call->name);
        if (!address)
            return error_set(error, -ENOTSUP, "%s lacks %s: install %s", library->file, call->name,
                             library->wanted);
        memcpy((char *)table + call->offset, &address, sizeof(address));
    }
    return 0;
}
