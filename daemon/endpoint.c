#include "daemon/endpoint.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <nng/nng.h>
#include <nng/protocol/reqrep0/rep.h>

#include "base/idmap.h"

enum {
    REQUEST_ID_SIZE = 4,
    /* A REQ socket has one request out, and a second when it gives up on the first. */
    REQUESTS_PER_CONNECTION = 4,
    SEND_TIMEOUT_MS = 1000,
};

struct endpoint {
    struct endpoint_options options;
    struct mailbox *mailbox;
    nng_socket socket;
    nng_listener listener;
    uv_poll_t readable;
    size_t unanswered;
    bool closing;
    atomic_llong rejected;

    pthread_mutex_t lock;     /* nng's threads add connections */
    struct idmap connections; /* by pipe id */
};

struct connection {
    struct peer peer;
    struct endpoint *endpoint;
    struct task ending;
    size_t unanswered;
    bool heard;
    bool ended;
};

struct open_request {
    struct request request;
    struct connection *connection;
    nng_msg *message;
};

static struct connection *find_connection(struct endpoint *endpoint, nng_pipe pipe)
{
    pthread_mutex_lock(&endpoint->lock);
    struct connection *connection = idmap_get_pointer(&endpoint->connections, pipe.id);
    pthread_mutex_unlock(&endpoint->lock);
    return connection;
}

static void forget_if_done(struct connection *connection)
{
    struct endpoint *endpoint = connection->endpoint;
    if (!connection->ended || connection->unanswered)
        return;

    pthread_mutex_lock(&endpoint->lock);
    idmap_remove(&endpoint->connections, connection->peer.connection);
    pthread_mutex_unlock(&endpoint->lock);
    if (!endpoint->closing)
        endpoint->options.on_gone(endpoint->options.context, connection->peer.connection);
    free(connection);
}

static void end_connection(struct task *task);

static int add_connection(struct endpoint *endpoint, nng_pipe pipe)
{
    uint64_t uid;
    uint64_t pid = 0;
    if (nng_pipe_get_uint64(pipe, NNG_OPT_IPC_PEER_UID, &uid) != 0)
        return -EACCES;
    (void)nng_pipe_get_uint64(pipe, NNG_OPT_IPC_PEER_PID, &pid);

    struct connection *connection = malloc(sizeof(*connection));
    if (!connection)
        return -ENOMEM;
    *connection = (struct connection){
        .peer = {pipe.id, (int64_t)uid, (int64_t)pid},
        .endpoint = endpoint,
        .ending.run = end_connection,
    };
    pthread_mutex_lock(&endpoint->lock);
    int rc = idmap_put_pointer(&endpoint->connections, pipe.id, connection);
    pthread_mutex_unlock(&endpoint->lock);
    if (rc < 0)
        free(connection);
    return rc;
}

/* On one of nng's threads. */
static void on_pipe_event(nng_pipe pipe, nng_pipe_ev event, void *argument)
{
    struct endpoint *endpoint = argument;
    if (event == NNG_PIPE_EV_ADD_PRE) {
        if (add_connection(endpoint, pipe) < 0)
            nng_pipe_close(pipe);
        return;
    }
    struct connection *connection = find_connection(endpoint, pipe);
    if (connection)
        mailbox_post(endpoint->mailbox, &connection->ending);
}

static void take_message(struct endpoint *endpoint, nng_msg *message)
{
    /* A message that outlived its connection was never acknowledged, so it may be dropped. */
    struct connection *connection = find_connection(endpoint, nng_msg_get_pipe(message));
    struct open_request *open = connection ? malloc(sizeof(*open)) : NULL;
    if (!open) {
        nng_pipe_close(nng_msg_get_pipe(message));
        nng_msg_free(message);
        return;
    }

    *open = (struct open_request){
        .request = {connection->peer, nng_msg_body(message), nng_msg_len(message)},
        .connection = connection,
        .message = message,
    };
    connection->heard = true;
    endpoint->unanswered++;
    if (++connection->unanswered > REQUESTS_PER_CONNECTION)
        endpoint_reject(&open->request);
    else
        endpoint->options.on_request(endpoint->options.context, &open->request);
}

static bool has_room(const struct endpoint *endpoint)
{
    return !endpoint->closing && endpoint->unanswered < endpoint->options.requests_max;
}

static bool receive(struct endpoint *endpoint)
{
    nng_msg *message;
    if (!has_room(endpoint) || nng_recvmsg(endpoint->socket, &message, NNG_FLAG_NONBLOCK) != 0)
        return false;
    take_message(endpoint, message);
    if (!has_room(endpoint))
        uv_poll_stop(&endpoint->readable);
    return true;
}

/* One at a time, so that a busy socket cannot keep the loop from its other work. */
static void on_readable(uv_poll_t *readable, int status, int events)
{
    (void)status;
    (void)events;
    receive(CONTAINER_OF(readable, struct endpoint, readable));
}

/* nng ends a connection over an oversized or badly framed message and does not say so. What shows
 * is a connection that greeted and never delivered: a REQ socket that is cut off dials again, and
 * sends the same message first. */
static void end_connection(struct task *task)
{
    struct connection *connection = CONTAINER_OF(task, struct connection, ending);
    struct endpoint *endpoint = connection->endpoint;

    for (size_t i = 0; !connection->heard && i < endpoint->options.requests_max; i++)
        if (!receive(endpoint))
            break;
    if (!connection->heard && has_room(endpoint))
        endpoint_count_bad_message(endpoint);
    connection->ended = true;
    forget_if_done(connection);
}

static void finish(struct open_request *open)
{
    struct connection *connection = open->connection;
    struct endpoint *endpoint = connection->endpoint;

    free(open);
    if (endpoint->unanswered-- == endpoint->options.requests_max && !endpoint->closing)
        uv_poll_start(&endpoint->readable, UV_READABLE, on_readable);
    connection->unanswered--;
    forget_if_done(connection);
}

void endpoint_reply(struct request *request, const void *data, size_t len)
{
    struct open_request *open = CONTAINER_OF(request, struct open_request, request);

    /* The request's header routes the reply. Without a reply the peer would wait for ever. */
    nng_msg_clear(open->message);
    if (nng_msg_append(open->message, data, len) != 0 ||
        nng_sendmsg(open->connection->endpoint->socket, open->message, 0) != 0) {
        nng_pipe_close(nng_msg_get_pipe(open->message));
        nng_msg_free(open->message);
    }
    finish(open);
}

void endpoint_count_bad_message(struct endpoint *endpoint)
{
    endpoint->rejected++;
}

void endpoint_reject(struct request *request)
{
    struct open_request *open = CONTAINER_OF(request, struct open_request, request);
    endpoint_count_bad_message(open->connection->endpoint);
    nng_pipe_close(nng_msg_get_pipe(open->message));
    nng_msg_free(open->message);
    finish(open);
}

int64_t endpoint_connections(struct endpoint *endpoint)
{
    pthread_mutex_lock(&endpoint->lock);
    size_t count = endpoint->connections.count;
    pthread_mutex_unlock(&endpoint->lock);
    return (int64_t)count;
}

/* A wrong greeting makes no connection at all, so only nng can count those. */
int64_t endpoint_bad_messages(struct endpoint *endpoint)
{
    nng_stat *all;
    if (nng_stats_get(&all) != 0)
        return endpoint->rejected;

    nng_stat *listener = nng_stat_find_listener(all, endpoint->listener);
    nng_stat *greetings = listener ? nng_stat_find(listener, "proto") : NULL;
    int64_t count = endpoint->rejected + (greetings ? (int64_t)nng_stat_value(greetings) : 0);
    nng_stats_free(all);
    return count;
}

static int check_path(const char *path, struct error *error)
{
    struct sockaddr_un address;
    struct stat status;
    if (strlen(path) >= sizeof(address.sun_path))
        return error_set(error, -ENAMETOOLONG,
                         "%s is too long for a socket (%zu bytes at most): choose a shorter "
                         "--socket-dir",
                         path, sizeof(address.sun_path) - 1);

    /* nng would delete it. */
    if (lstat(path, &status) == 0 && !S_ISSOCK(status.st_mode))
        return error_set(error, -EEXIST,
                         "%s exists and is not a socket: move it, or choose another --socket-dir",
                         path);
    return 0;
}

/* Returns one of nng's error numbers. */
static int listen_on(struct endpoint *endpoint, int *readable_fd)
{
    char url[sizeof("ipc://") + sizeof(struct sockaddr_un)];
    nng_socket socket = endpoint->socket;
    size_t size_limit = endpoint->options.message_max + REQUEST_ID_SIZE;
    int rv;

    (void)snprintf(url, sizeof(url), "ipc://%s", endpoint->options.path);
    rv = nng_socket_set_size(socket, NNG_OPT_RECVMAXSZ, size_limit);
    rv = rv ? rv : nng_socket_set_ms(socket, NNG_OPT_SENDTIMEO, SEND_TIMEOUT_MS);
    rv = rv ? rv : nng_socket_set_int(socket, NNG_OPT_SENDBUF, (int)endpoint->options.requests_max);
    rv = rv ? rv : nng_socket_get_int(socket, NNG_OPT_RECVFD, readable_fd);
    rv = rv ? rv : nng_pipe_notify(socket, NNG_PIPE_EV_ADD_PRE, on_pipe_event, endpoint);
    rv = rv ? rv : nng_pipe_notify(socket, NNG_PIPE_EV_REM_POST, on_pipe_event, endpoint);
    rv = rv ? rv : nng_listener_create(&endpoint->listener, socket, url);

    /* Anyone may connect. What they may do follows from their uid. */
    rv = rv ? rv : nng_listener_set_int(endpoint->listener, NNG_OPT_IPC_PERMISSIONS, 0666);
    return rv ? rv : nng_listener_start(endpoint->listener, 0);
}

static void free_endpoint(uv_handle_t *readable)
{
    struct endpoint *endpoint = CONTAINER_OF(readable, struct endpoint, readable);
    idmap_free(&endpoint->connections);
    pthread_mutex_destroy(&endpoint->lock);
    free(endpoint);
}

/* Closing the socket ends every connection, and each ending comes through the mailbox. */
static void close_socket(struct endpoint *endpoint)
{
    endpoint->closing = true;
    nng_close(endpoint->socket);
    while (endpoint_connections(endpoint) > 0)
        uv_run(endpoint->mailbox->wake.loop, UV_RUN_ONCE);
}

int endpoint_open(struct mailbox *mailbox, const struct endpoint_options *options,
                  struct endpoint **out, struct error *error)
{
    int rc = check_path(options->path, error);
    if (rc < 0)
        return rc;
    struct endpoint *endpoint = malloc(sizeof(*endpoint));
    if (!endpoint)
        return error_set(error, -ENOMEM, "out of memory");
    *endpoint = (struct endpoint){.options = *options, .mailbox = mailbox};
    pthread_mutex_init(&endpoint->lock, NULL);

    int fd = -1;
    int rv = nng_rep0_open_raw(&endpoint->socket);
    rv = rv ? rv : listen_on(endpoint, &fd);
    if (rv == 0 && uv_poll_init(mailbox->wake.loop, &endpoint->readable, fd) == 0) {
        uv_poll_start(&endpoint->readable, UV_READABLE, on_readable);
        *out = endpoint;
        return 0;
    }

    close_socket(endpoint);
    free_endpoint((uv_handle_t *)&endpoint->readable);
    if (rv == NNG_EADDRINUSE)
        return error_set(error, -EADDRINUSE,
                         "another kstatd is listening on %s: stop it, or choose another "
                         "--socket-dir",
                         options->path);
    return error_set(error, -EIO, "cannot listen on %s: %s", options->path,
                     nng_strerror(rv ? rv : NNG_EINTERNAL));
}

void endpoint_close(struct endpoint *endpoint)
{
    endpoint->closing = true;
    uv_poll_stop(&endpoint->readable);
    while (endpoint->unanswered)
        uv_run(endpoint->mailbox->wake.loop, UV_RUN_ONCE);
    close_socket(endpoint);
    uv_close((uv_handle_t *)&endpoint->readable, free_endpoint);
}
