/* The memory that messages take on one socket, in all and for each user. Any thread.
 *
 * A user is over budget when the socket is and they hold more than a small share of their own.
 * Their messages then wait in their senders, and nobody else's do. */
#ifndef DAEMON_BUDGET_H
#define DAEMON_BUDGET_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

enum {
    BUDGET_SOCKET_BYTES = 16 * 1024 * 1024, /* each way */
    BUDGET_USER_BYTES = 1024 * 1024,

    /* A request up to this size waits only for the user's replies to be read. */
    BUDGET_SMALL_BYTES = 4096,
};

enum flow {
    FLOW_IN,  /* from a request's first byte until it is answered */
    FLOW_OUT, /* until a reply's last byte is sent */
    FLOWS,
};

struct budget {
    struct budget *socket; /* NULL in the socket's own */
    _Atomic size_t bytes[FLOWS];
};

static inline void budget_take(struct budget *user, enum flow flow, size_t bytes)
{
    user->bytes[flow] += bytes;
    user->socket->bytes[flow] += bytes;
}

static inline void budget_give(struct budget *user, enum flow flow, size_t bytes)
{
    user->bytes[flow] -= bytes;
    user->socket->bytes[flow] -= bytes;
}

static inline bool budget_is_over(const struct budget *user, enum flow flow)
{
    return user->socket->bytes[flow] > BUDGET_SOCKET_BYTES && user->bytes[flow] > BUDGET_USER_BYTES;
}

static inline bool budget_admits(const struct budget *user, size_t request_bytes)
{
    return !budget_is_over(user, FLOW_OUT) &&
           (request_bytes <= BUDGET_SMALL_BYTES || !budget_is_over(user, FLOW_IN));
}

#endif
