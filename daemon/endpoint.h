/* A listening nng REP socket on the event loop. With hangup.c, this is all that knows nng.
 *
 * The socket is raw, so requests can be answered in any order and at any time. Everything here is
 * for the loop's thread, unless it says otherwise. */
#ifndef DAEMON_ENDPOINT_H
#define DAEMON_ENDPOINT_H

#include "base/error.h"
#include "daemon/mailbox.h"

struct endpoint;

struct peer {
    uint32_t connection; /* never 0 */
    int64_t uid;
    int64_t pid; /* 0 if the peer is in a pid namespace that kstatd cannot see */
};

/* Any thread may read a request until it is answered or rejected. */
struct request {
    struct peer peer;
    const void *data;
    size_t len;
};

struct endpoint_options {
    const char *path;
    size_t message_max;  /* a longer one costs its sender the connection */
    size_t requests_max; /* with so many unanswered, the rest wait in their sockets */
    void *context;

    /* Each request gets one endpoint_reply() or endpoint_reject(), at once or later. */
    void (*on_request)(void *context, struct request *request);

    /* The connection has ended, and all its requests have been answered. */
    void (*on_gone)(void *context, uint32_t connection);
};

int endpoint_open(struct mailbox *mailbox, const struct endpoint_options *options,
                  struct endpoint **out, struct error *error);

/* Stops taking requests, runs the loop until those taken are answered, and removes the socket.
 * There are no callbacks after it. Not to be called from inside the loop. */
void endpoint_close(struct endpoint *endpoint);

void endpoint_reply(struct request *request, const void *data, size_t len);

/* Ends the sender's connection, and counts a bad message. */
void endpoint_reject(struct request *request);

/* Counts one that its sender is told about in a reply. */
void endpoint_count_bad_message(struct endpoint *endpoint);

/* Any thread. */
int64_t endpoint_connections(struct endpoint *endpoint);
int64_t endpoint_bad_messages(struct endpoint *endpoint);

#endif
