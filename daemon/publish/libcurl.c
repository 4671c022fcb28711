#include "daemon/publish/libcurl.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#include "base/array.h"

#define LIBRARY "libcurl.so.4"

static const struct {
    const char *name;
    size_t offset;
} calls[] = {
#define X(name) {"curl_" #name, offsetof(struct libcurl, name)},
    LIBCURL_CALLS(X)
#undef X
};

int libcurl_load(const struct libcurl **out, struct error *error)
{
    static struct libcurl curl;
    static bool loaded;
    *out = &curl;
    if (loaded)
        return 0;

    void *library = dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return error_set(error, -ENOENT, "%s: install libcurl", dlerror());
    for (size_t i = 0; i < ARRAY_LEN(calls); i++) {
        void *address = dlsym(library, calls[i].name);
        if (!address)
            return error_set(error, -ENOTSUP, LIBRARY " lacks %s: 7.66 or later is needed",
                             calls[i].name);
        memcpy((char *)&curl + calls[i].offset, &address, sizeof(address));
    }
    CURLcode code = curl.global_init(CURL_GLOBAL_DEFAULT);
    loaded = code == CURLE_OK;
    return loaded ? 0 : error_set(error, -EIO, "libcurl: %s", curl.easy_strerror(code));
}
