#include "tls/channel.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/await.h"
#include "proto/framing.h"
#include "tls/failure.h"

enum step {
    STEP_HANDSHAKE,
    STEP_READ,
    STEP_WRITE,
};

static bool expect_host(SSL *ssl, const char *host)
{
    if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(ssl), host) == 1)
        return true;
    SSL_set_hostflags(ssl, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
    return *host && SSL_set1_host(ssl, host) == 1 && SSL_set_tlsext_host_name(ssl, host) == 1;
}

int tls_channel_open(struct tls_channel *channel, const struct tls_context *context, int fd,
                     const char *host, struct error *error)
{
    int on = 1;
    (void)setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on));
    (void)setsockopt(fd, SOL_SOCKET, SO_KEEPALIVE, &on, sizeof(on));

    *channel = (struct tls_channel){SSL_new(context->ssl), fd};
    if (!channel->ssl || SSL_set_fd(channel->ssl, fd) != 1 ||
        (context->role == TLS_CLIENT && !expect_host(channel->ssl, host))) {
        tls_channel_close(channel);
        return error_set(error, -ENOMEM, "out of memory");
    }
    SSL_set_read_ahead(channel->ssl, 1);
    if (context->role == TLS_CLIENT)
        SSL_set_connect_state(channel->ssl);
    else
        SSL_set_accept_state(channel->ssl);
    return 0;
}

void tls_channel_close(struct tls_channel *channel)
{
    SSL_free(channel->ssl);
    channel->ssl = NULL;
}

/* Moves all `len` bytes. */
static int take_step(struct tls_channel *channel, enum step step, void *bytes, size_t len,
                     int64_t deadline_ns, struct error *error)
{
    SSL *ssl = channel->ssl;
    for (size_t done = 0;;) {
        size_t moved = 0;
        char *at = bytes ? (char *)bytes + done : NULL;
        ERR_clear_error();
        int result = step == STEP_READ    ? SSL_read_ex(ssl, at, len - done, &moved)
                     : step == STEP_WRITE ? SSL_write_ex(ssl, at, len - done, &moved)
                                          : SSL_do_handshake(ssl);
        done += moved;
        if (result == 1 && done == len)
            return 0;
        if (result == 1)
            continue;

        int need = SSL_get_error(ssl, result);
        if (need != SSL_ERROR_WANT_READ && need != SSL_ERROR_WANT_WRITE)
            return tls_failure(ssl, error);
        if (!await_fd(channel->fd, need == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT, deadline_ns))
            return error_set(error, -ETIMEDOUT, "it did not answer in time");
    }
}

/* In TLS 1.3 a client has finished its handshake before the server has looked at its certificate.
 * So it waits for the server's greeting, or its alert, before it sends its own. */
int tls_channel_greet(struct tls_channel *channel, int64_t deadline_ns, struct error *error)
{
    bool serving = SSL_is_server(channel->ssl);
    char greeting[GREETING_SIZE];
    int rc = take_step(channel, STEP_HANDSHAKE, NULL, 0, deadline_ns, error);
    if (rc == 0 && serving)
        rc = take_step(channel, STEP_WRITE, REP_GREETING, GREETING_SIZE, deadline_ns, error);
    if (rc == 0)
        rc = take_step(channel, STEP_READ, greeting, GREETING_SIZE, deadline_ns, error);
    if (rc == 0 && memcmp(greeting, serving ? REQ_GREETING : REP_GREETING, GREETING_SIZE) != 0)
        return error_set(error, -EPROTO, "it speaks TLS, but not kstat's protocol");
    if (rc == 0 && !serving)
        rc = take_step(channel, STEP_WRITE, REQ_GREETING, GREETING_SIZE, deadline_ns, error);
    return rc;
}

int tls_channel_send(struct tls_channel *channel, const void *route, size_t route_len,
                     const void *body, size_t len, int64_t deadline_ns, struct error *error)
{
    struct buf frame = {0};
    framing_begin_over_tcp(&frame, route, route_len, len);
    buf_put(&frame, body, len);
    int rc = frame.failed
                 ? error_set(error, -ENOMEM, "out of memory")
                 : take_step(channel, STEP_WRITE, frame.data, frame.len, deadline_ns, error);
    buf_free(&frame);
    return rc;
}

int tls_channel_receive(struct tls_channel *channel, size_t body_max, struct buf *message,
                        size_t *route_len, int64_t deadline_ns, struct error *error)
{
    char length[LENGTH_SIZE];
    int rc = take_step(channel, STEP_READ, length, sizeof(length), deadline_ns, error);
    if (rc < 0)
        return rc;
    size_t len = framing_length(length, body_max);
    if (len == 0)
        return error_set(error, -EPROTO, "it sent a message of a length that none has");

    buf_clear(message);
    char *room = buf_room(message, len);
    if (!room)
        return error_set(error, -ENOMEM, "out of memory");
    rc = take_step(channel, STEP_READ, room, len, deadline_ns, error);
    if (rc < 0)
        return rc;
    message->len = len;
    *route_len = framing_route_len(message);
    if (*route_len == 0 || len - *route_len > body_max)
        return error_set(error, -EPROTO, "it sent a message that is badly framed");
    return 0;
}

void tls_channel_linger(struct tls_channel *channel, int64_t deadline_ns)
{
    char dropped[4096];
    (void)shutdown(channel->fd, SHUT_WR);
    while (clock_steady_ns() < deadline_ns && await_fd(channel->fd, POLLIN, deadline_ns) &&
           read(channel->fd, dropped, sizeof(dropped)) > 0)
        continue;
}

/* The chain has been verified, so its first is the peer's own. */
static const X509 *peer_certificate(const struct tls_channel *channel)
{
    return sk_X509_value(SSL_get0_verified_chain(channel->ssl), 0);
}

int64_t tls_channel_peer_expires_ns(const struct tls_channel *channel)
{
    return tls_expires_ns(peer_certificate(channel));
}

int tls_channel_peer_name(const struct tls_channel *channel, size_t n, struct buf *name)
{
    X509_NAME *subject = X509_get_subject_name(peer_certificate(channel));
    int place = -1;
    for (size_t i = 0; i <= n; i++) {
        place = X509_NAME_get_index_by_NID(subject, NID_commonName, place);
        if (place < 0)
            return 0;
    }

    unsigned char *text;
    int len =
        ASN1_STRING_to_UTF8(&text, X509_NAME_ENTRY_get_data(X509_NAME_get_entry(subject, place)));
    if (len < 0)
        return -EPROTO;
    buf_put(name, text, (size_t)len);
    OPENSSL_free(text);
    return name->failed ? -EPROTO : 1;
}
