#include "daemon/remote/session.h"

#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"
#include "daemon/remote/holder.h"
#include "proto/query.h"

#define GREETING_NS (10 * NS_PER_SECOND)
#define LINGER_NS NS_PER_SECOND

enum {
    STACK_BYTES = 512 * 1024,
};

struct session {
    struct session_host *host;
    struct tls_channel channel;
    pthread_t thread;
    struct task asked;
    struct task ended;
    atomic_bool abandoned;

    /* These pass to the loop with `asked`, and back with a write to `answered`. */
    struct request request;
    struct buf reply;
    _Atomic bool has_reply;
    int answered;

    struct error refusal; /* empty if it got in */
};

static void hand_over_request(struct task *task)
{
    struct session *session = CONTAINER_OF(task, struct session, asked);
    session->host->on_request(session->host, session, &session->request);
}

static void take_reply(struct request *request, const void *data, size_t len, struct buf rest)
{
    struct session *session = CONTAINER_OF(request, struct session, request);
    buf_put(&session->reply, data, len);
    buf_put(&session->reply, rest.data, rest.len);
    buf_free(&rest);
    session->has_reply = true;
    (void)eventfd_write(session->answered, 1);
}

/* The loop owns the request until it replies, so this waits even for a peer that has gone. */
static void await_reply(struct session *session)
{
    struct pollfd watched[] = {{session->answered, POLLIN, 0}, {session->channel.fd, POLLRDHUP, 0}};
    eventfd_t count;
    while (eventfd_read(session->answered, &count) < 0 || !session->has_reply) {
        if (poll(watched, 2, -1) > 0 && watched[1].revents) {
            session->abandoned = true;
            watched[1].fd = -1;
        }
    }
    session->has_reply = false;
}

static int serve_request(struct session *session, struct buf *message)
{
    struct tls_channel *channel = &session->channel;
    struct error error;
    size_t route_len;
    int rc = tls_channel_receive(channel, QUERY_REQUEST_MAX, message, &route_len,
                                 clock_steady_ns() + session->host->patience_ns, &error);
    if (rc < 0)
        return rc;

    /* A view that polls could otherwise outlast its certificate by months. */
    if (tls_channel_peer_expires_ns(channel) < clock_wall_ns())
        return -EKEYEXPIRED;

    session->request.data = message->data + route_len;
    session->request.len = message->len - route_len;
    mailbox_post(session->host->mailbox, &session->asked);
    await_reply(session);

    rc = buf_status(&session->reply);
    if (rc == 0)
        rc = tls_channel_send(channel, message->data, route_len, session->reply.data,
                              session->reply.len, clock_steady_ns() + session->host->patience_ns,
                              &error);
    buf_free(&session->reply);
    return rc == 0 && (session->request.peer.refused || session->abandoned) ? -ECONNRESET : rc;
}

static void *run_session(void *argument)
{
    struct session *session = argument;
    struct buf message = {0};
    (void)pthread_setname_np(pthread_self(), "kstat-remote");

    int rc =
        tls_channel_greet(&session->channel, clock_steady_ns() + GREETING_NS, &session->refusal);
    if (rc == 0)
        holder_identify(&session->channel, &session->request.peer);

    /* Port scanners and health checks come and go without a word, and are no news. */
    if (rc == -ECONNRESET || rc == -ETIMEDOUT)
        session->refusal.text[0] = '\0';
    while (rc == 0)
        rc = serve_request(session, &message);

    buf_free(&message);
    tls_channel_linger(&session->channel, clock_steady_ns() + LINGER_NS);
    mailbox_post(session->host->mailbox, &session->ended);
    return NULL;
}

static void free_session(struct session *session)
{
    tls_channel_close(&session->channel);
    close(session->channel.fd);
    if (session->answered >= 0)
        close(session->answered);
    free(session);
}

static void after_end(struct task *task)
{
    struct session *session = CONTAINER_OF(task, struct session, ended);
    pthread_join(session->thread, NULL);
    session->host->on_gone(session->host, session,
                           session->refusal.text[0] ? session->refusal.text : NULL);
    free_session(session);
}

static int start_thread(struct session *session)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    (void)pthread_attr_setstacksize(&attributes, STACK_BYTES);
    int rc = pthread_create(&session->thread, &attributes, run_session, session);
    pthread_attr_destroy(&attributes);
    return -rc;
}

int session_open(struct session_host *host, const struct tls_context *context, int fd,
                 uint32_t number, struct session **out)
{
    struct session *session = malloc(sizeof(*session));
    if (!session) {
        close(fd);
        return -ENOMEM;
    }
    *session = (struct session){
        .host = host,
        .channel.fd = fd,
        .asked.run = hand_over_request,
        .ended.run = after_end,
        .request = {.peer.connection = number,
                    .abandoned = &session->abandoned,
                    .reply = take_reply},
        .answered = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
    };

    struct error error;
    int rc = session->answered < 0 ? -errno : 0;
    if (rc == 0)
        rc = tls_channel_open(&session->channel, context, fd, NULL, &error);
    if (rc == 0)
        rc = start_thread(session);
    if (rc < 0)
        free_session(session);
    else
        *out = session;
    return rc;
}

void session_hang_up(struct session *session)
{
    session->abandoned = true;
    (void)shutdown(session->channel.fd, SHUT_RDWR);
}
