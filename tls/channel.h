/* One connection of nng's tls+tcp transport, REQ on the client's side and REP on the server's.
 *
 * It is OpenSSL underneath, because nng 1.5.2 tells neither whose certificate it has accepted nor
 * why it has refused one. docs/protocol.md has the bytes.
 *
 * A channel is for one thread at a time. Its calls wait, until a deadline by clock_steady_ns().
 * They fail with the error set to a clause about the peer, such as "it hung up", and with:
 *
 *   -ETIMEDOUT     the deadline has passed
 *   -ECONNRESET    the connection has ended
 *   -EKEYREJECTED  we do not accept the peer's certificate
 *   -EACCES        the peer does not accept ours
 *   -EPROTO        it speaks something else, or its message is too long
 *   -ENOMEM */
#ifndef TLS_CHANNEL_H
#define TLS_CHANNEL_H

#include "base/buf.h"
#include "tls/context.h"

struct ssl_st;

/* A zeroed one is closed. */
struct tls_channel {
    struct ssl_st *ssl;
    int fd;
};

/* `fd` is connected and does not block. It stays the caller's, who must ignore SIGPIPE. `host` is
 * the name or address that a server's certificate must have; a server passes NULL. */
int tls_channel_open(struct tls_channel *channel, const struct tls_context *context, int fd,
                     const char *host, struct error *error);
void tls_channel_close(struct tls_channel *channel);

/* The handshake and the greetings. When it returns 0, each side has accepted the other. */
int tls_channel_greet(struct tls_channel *channel, int64_t deadline_ns, struct error *error);

/* A message is its route and then its body. */
int tls_channel_send(struct tls_channel *channel, const void *route, size_t route_len,
                     const void *body, size_t len, int64_t deadline_ns, struct error *error);

/* Replaces the content of `message`, and sets the length of its route. */
int tls_channel_receive(struct tls_channel *channel, size_t body_max, struct buf *message,
                        size_t *route_len, int64_t deadline_ns, struct error *error);

/* Reads and drops what comes until the peer hangs up. Closing with bytes unread resets the
 * connection, and the peer may then lose our last words, such as why it was refused. */
void tls_channel_linger(struct tls_channel *channel, int64_t deadline_ns);

/* These are about the certificate of a peer that has been greeted. */
int64_t tls_channel_peer_expires_ns(const struct tls_channel *channel);

/* Appends the nth of its common names, which may hold any bytes. Returns 1, 0 if it has no more,
 * or -EPROTO. */
int tls_channel_peer_name(const struct tls_channel *channel, size_t n, struct buf *name);

#endif
