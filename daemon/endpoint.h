/* A listening socket and its connections. Only this, connection.c and transfer.c know nng.
 *
 * Requests can be answered in any order and at any time. Everything here is for the loop's thread,
 * unless it says otherwise. */
#ifndef DAEMON_ENDPOINT_H
#define DAEMON_ENDPOINT_H

#include "base/error.h"
#include "daemon/connection.h"

struct endpoint;

/* As in struct connection_host. */
struct endpoint_options {
    const char *path;
    size_t message_max;
    size_t requests_max;
    void *context;
    void (*on_request)(void *context, struct request *request);
    void (*on_gone)(void *context, uint32_t connection);

    /* How many connections past a user's limit are taken, as `refused`, and not just closed. */
    int64_t refused_max;
};

struct peer_limits {
    int64_t user_connections;
    int64_t stall_timeout_ns; /* for a message that has begun, in either direction */
};

int endpoint_open(struct mailbox *mailbox, const struct endpoint_options *options,
                  struct endpoint **out, struct error *error);

/* There are none until this is called. Connections that are already open stay. */
void endpoint_set_limits(struct endpoint *endpoint, struct peer_limits limits);

/* Removes the socket, stops taking requests, and marks those taken as abandoned. There are no more
 * callbacks. */
void endpoint_interrupt(struct endpoint *endpoint);

/* The same, and runs the loop until they are answered. Not to be called from inside the loop. */
void endpoint_close(struct endpoint *endpoint);

/* For one that its sender is told about in a reply. */
void endpoint_count_bad_message(struct endpoint *endpoint);

/* Any thread. */
int64_t endpoint_connections(struct endpoint *endpoint);
int64_t endpoint_bad_messages(struct endpoint *endpoint);

#endif
