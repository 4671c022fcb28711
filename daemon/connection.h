/* nng's REP protocol on one of nng's byte streams. docs/protocol.md has the framing.
 *
 * nng's own REP socket cannot be left running for months. In 1.5.2, a peer that hangs up before the
 * greeting ends the listener (nanomsg/nng#1518), and closing a connection in the middle of a
 * message can deadlock the thread that closes them all (nanomsg/nng#1813 reports the like
 * of 1.7.3). It also cannot tell an oversized message from a goodbye. Its streams have none of
 * that, as long as no transfer starts after a close.
 *
 * Everything here is for the loop's thread. */
#ifndef DAEMON_CONNECTION_H
#define DAEMON_CONNECTION_H

#include "base/buf.h"
#include "daemon/budget.h"
#include "daemon/mailbox.h"

struct nng_stream;
struct connection;

enum peer_kind {
    PEER_LOCAL,
    PEER_REMOTE_USER, /* by its certificate, and never an administrator, whatever the uid */
    PEER_REMOTE_ADMIN,
    PEER_MISNAMED, /* its certificate makes it neither */
};

/* What the limits on a user count remote administrators as. No process has it. */
#define REMOTE_ADMIN_UID ((INT64_C(1) << 32) + 1)

struct peer {
    uint32_t connection; /* never 0 */
    int64_t uid;
    int64_t pid; /* 0 if the peer is in a pid namespace that kstatd cannot see */
    int64_t gid;
    int64_t boot_ns; /* when the connection was taken, by CLOCK_BOOTTIME */
    bool refused;    /* its user has too many connections: it stays only to be told so */
    enum peer_kind kind;
};

/* Any thread may read a request until it is answered or rejected. */
struct request {
    struct peer peer;
    const void *data;
    size_t len;
    atomic_bool *abandoned; /* set once its sender has gone, or the socket is closing */
    void (*reply)(struct request *request, const void *data, size_t len, struct buf rest);
};

/* What the connections of one socket share. */
struct connection_host {
    struct mailbox *mailbox;
    size_t message_max;  /* a longer one costs its sender the connection */
    size_t requests_max; /* with so many replies not yet sent, a connection is not read */

    /* Each request gets one request_reply() or request_reject(), at once or later. */
    void (*on_request)(struct connection_host *host, struct request *request);

    /* The connection has ended, all its requests have been answered, and it is about to be freed.
     */
    void (*on_gone)(struct connection_host *host, const struct peer *peer);

    struct connection *waiting; /* for their user's budget, the first to come first */
    size_t unanswered;
    _Atomic int64_t bad_messages;
};

/* Takes ownership of the stream, also if it fails. The connection frees itself. The user's budget
 * must last until it is gone. */
int connection_open(struct connection_host *host, struct nng_stream *stream,
                    const struct peer *peer, struct budget *budget, struct connection **out);

/* It is gone only later, from the loop. */
void connection_hang_up(struct connection *connection);

/* Hangs up on a peer that has held a message half-way for `patience_ns`, or for a second while its
 * user is over budget, and on a refused one that has had the time to hear of it. */
void connection_check(struct connection *connection, int64_t now_ns, int64_t patience_ns);

/* Marks its requests as abandoned. Their replies are still sent. */
void connection_abandon(struct connection *connection);

static inline void request_reply(struct request *request, const void *data, size_t len)
{
    request->reply(request, data, len, (struct buf){0});
}

/* The same for a reply that goes on with `rest`, which it takes over, and so need not copy. */
static inline void request_reply_long(struct request *request, const void *data, size_t len,
                                      struct buf *rest)
{
    request->reply(request, data, len, *rest);
    *rest = (struct buf){0};
}

/* Ends a local sender's connection with no reply. The second counts a bad message too. */
void request_drop(struct request *request);
void request_reject(struct request *request);

#endif
