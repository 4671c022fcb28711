#include "daemon/publish/libcurl.h"

#include <errno.h>
#include <stdbool.h>

#include "base/array.h"
#include "daemon/publish/library.h"

static const struct library_call calls[] = {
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

    const struct library library = {"libcurl.so.4", "libcurl 7.66 or later", calls,
                                    ARRAY_LEN(calls)};
    int rc = library_load(&library, &curl, error);
    if (rc < 0)
        return rc;
    CURLcode code = curl.global_init(CURL_GLOBAL_DEFAULT);
    loaded = code == CURLE_OK;
    return loaded ? 0 : error_set(error, -EIO, "libcurl: %s", curl.easy_strerror(code));
}
