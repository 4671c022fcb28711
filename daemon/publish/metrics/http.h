/* A small HTTP server on a thread of its own, for a port that anyone may reach.
 *
 * libmicrohttpd parses and answers. Its time-out starts anew with every byte, and when it is full
 * it takes no new connection, so both are done here: each connection gets one request and a fixed
 * time, and the oldest makes way for a newcomer. */
#ifndef DAEMON_PUBLISH_METRICS_HTTP_H
#define DAEMON_PUBLISH_METRICS_HTTP_H

#include "base/buf.h"
#include "base/error.h"

struct http;

/* It writes the body and returns the status. */
struct http_route {
    const char *path;
    const char *content_type;
    unsigned (*write)(void *context, struct buf *body);
};

enum {
    HTTP_ROUTES_MAX = 4,
    HTTP_OK = 200,
    HTTP_UNAVAILABLE = 503,
};

/* Takes ownership of the listening descriptor, also on failure. `routes` is borrowed. A route that
 * is asked for without pause repeats its answer, so that writing takes a twentieth of the time. */
int http_start(int listener, const struct http_route *routes, size_t route_count, void *context,
               struct http **out, struct error *error);

/* Waits for no peer. */
void http_stop(struct http *http);

#endif
