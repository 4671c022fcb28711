/* libcurl, loaded when it is first needed. */
#ifndef DAEMON_PUBLISH_LIBCURL_H
#define DAEMON_PUBLISH_LIBCURL_H

#include <curl/curl.h>

#include "base/error.h"

#define LIBCURL_CALLS(X)                                                                           \
    X(global_init)                                                                                 \
    X(easy_init)                                                                                   \
    X(easy_setopt)                                                                                 \
    X(easy_getinfo)                                                                                \
    X(easy_strerror)                                                                               \
    X(easy_cleanup)                                                                                \
    X(multi_init)                                                                                  \
    X(multi_add_handle)                                                                            \
    X(multi_perform)                                                                               \
    X(multi_poll)                                                                                  \
    X(multi_info_read)                                                                             \
    X(multi_remove_handle)                                                                         \
    X(multi_cleanup)                                                                               \
    X(slist_append)                                                                                \
    X(slist_free_all)

struct libcurl {
#define X(name) __typeof__(curl_##name) *(name);
    LIBCURL_CALLS(X)
#undef X
};

/* One thread at a time. It is never unloaded. */
int libcurl_load(const struct libcurl **out, struct error *error);

#endif
