/* libmicrohttpd, loaded when the port is opened. */
#ifndef DAEMON_PUBLISH_METRICS_LIBMHD_H
#define DAEMON_PUBLISH_METRICS_LIBMHD_H

#include <microhttpd.h>

#include "base/error.h"

#define LIBMHD_CALLS(X)                                                                            \
    X(start_daemon)                                                                                \
    X(stop_daemon)                                                                                 \
    X(run)                                                                                         \
    X(add_connection)                                                                              \
    X(get_timeout)                                                                                 \
    X(get_daemon_info)                                                                             \
    X(get_connection_info)                                                                         \
    X(create_response_from_buffer)                                                                 \
    X(add_response_header)                                                                         \
    X(queue_response)                                                                              \
    X(destroy_response)

struct libmhd {
#define X(name) __typeof__(MHD_##name) *(name);
    LIBMHD_CALLS(X)
#undef X
};

int libmhd_load(struct libmhd *mhd, struct error *error);

#endif
