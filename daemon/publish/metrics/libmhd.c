#include "daemon/publish/metrics/libmhd.h"

#include "base/array.h"
#include "daemon/publish/library.h"

static const struct library_call calls[] = {
#define X(name) {"MHD_" #name, offsetof(struct libmhd, name)},
    LIBMHD_CALLS(X)
#undef X
};

int libmhd_load(struct libmhd *mhd, struct error *error)
{
    const struct library library = {"libmicrohttpd.so.12", "libmicrohttpd for metrics-listen",
                                    calls, ARRAY_LEN(calls)};
    return library_load(&library, mhd, error);
}
