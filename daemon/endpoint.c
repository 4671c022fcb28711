#include "daemon/endpoint.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <nng/nng.h>

#include "base/clock.h"
#include "base/idmap.h"
#include "daemon/log.h"

enum {
    /* After a failure, which is nearly always for want of descriptors. */
    ACCEPT_PAUSE_MS = 100,
};

struct endpoint {
    struct connection_host host;
    struct endpoint_options options;
    nng_stream_listener *listener;
    nng_aio *accept;
    struct task accepted;
    uv_timer_t pause;
    bool accepting;
    bool failing;
    bool closing;

    struct idmap connections; /* by their number */
    uint32_t last_number;
    _Atomic int64_t connection_count;
};

static void on_request(struct connection_host *host, struct request *request)
{
    struct endpoint *endpoint = CONTAINER_OF(host, struct endpoint, host);
    if (endpoint->closing)
        request_drop(request);
    else
        endpoint->options.on_request(endpoint->options.context, request);
}

static void on_gone(struct connection_host *host, uint32_t connection)
{
    struct endpoint *endpoint = CONTAINER_OF(host, struct endpoint, host);
    idmap_remove(&endpoint->connections, connection);
    endpoint->connection_count--;
    if (!endpoint->closing)
        endpoint->options.on_gone(endpoint->options.context, connection);
}

static void add_connection(struct endpoint *endpoint, nng_stream *stream)
{
    uint64_t uid;
    uint64_t pid = 0;
    uint64_t gid = UINT32_MAX;
    if (endpoint->closing || nng_stream_get_uint64(stream, NNG_OPT_IPC_PEER_UID, &uid) != 0) {
        nng_stream_free(stream);
        return;
    }
    (void)nng_stream_get_uint64(stream, NNG_OPT_IPC_PEER_PID, &pid);
    (void)nng_stream_get_uint64(stream, NNG_OPT_IPC_PEER_GID, &gid);

    do {
        endpoint->last_number++;
    } while (endpoint->last_number == 0 ||
             idmap_get(&endpoint->connections, endpoint->last_number));

    struct peer peer = {endpoint->last_number, (int64_t)uid, (int64_t)pid, (int64_t)gid,
                        clock_read_ns(CLOCK_BOOTTIME)};
    struct connection *connection;
    if (connection_open(&endpoint->host, stream, &peer, &connection) < 0)
        return;
    endpoint->connection_count++;
    if (idmap_put_pointer(&endpoint->connections, peer.connection, connection) < 0)
        connection_hang_up(connection);
}

static void accept_next(uv_timer_t *pause)
{
    struct endpoint *endpoint = CONTAINER_OF(pause, struct endpoint, pause);
    endpoint->accepting = !endpoint->closing;
    if (endpoint->accepting)
        nng_stream_listener_accept(endpoint->listener, endpoint->accept);
}

static void after_accept(struct task *task)
{
    struct endpoint *endpoint = CONTAINER_OF(task, struct endpoint, accepted);
    int rv = nng_aio_result(endpoint->accept);

    if (rv != 0 && !endpoint->failing && !endpoint->closing)
        log_line(LOG_LEVEL_WARNING, "cannot take more connections for now: %s", nng_strerror(rv));
    endpoint->failing = rv != 0;
    endpoint->accepting = false;
    if (rv != 0) {
        uv_timer_start(&endpoint->pause, accept_next, ACCEPT_PAUSE_MS, 0);
        return;
    }
    add_connection(endpoint, nng_aio_get_output(endpoint->accept, 0));
    accept_next(&endpoint->pause);
}

/* On one of nng's threads. */
static void on_accept(void *argument)
{
    struct endpoint *endpoint = argument;
    mailbox_post(endpoint->host.mailbox, &endpoint->accepted);
}

void endpoint_count_bad_message(struct endpoint *endpoint)
{
    endpoint->host.bad_messages++;
}

int64_t endpoint_connections(struct endpoint *endpoint)
{
    return endpoint->connection_count;
}

int64_t endpoint_bad_messages(struct endpoint *endpoint)
{
    return endpoint->host.bad_messages;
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
static int listen_on(struct endpoint *endpoint, const char *path)
{
    char url[sizeof("ipc://") + sizeof(struct sockaddr_un)];
    (void)snprintf(url, sizeof(url), "ipc://%s", path);
    int rv = nng_stream_listener_alloc(&endpoint->listener, url);
    rv = rv ? rv : nng_aio_alloc(&endpoint->accept, on_accept, endpoint);

    /* Anyone may connect. What they may do follows from their uid. */
    rv = rv ? rv : nng_stream_listener_set_int(endpoint->listener, NNG_OPT_IPC_PERMISSIONS, 0666);
    return rv ? rv : nng_stream_listener_listen(endpoint->listener);
}

static void free_endpoint(uv_handle_t *pause)
{
    struct endpoint *endpoint = CONTAINER_OF(pause, struct endpoint, pause);
    idmap_free(&endpoint->connections);
    free(endpoint);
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
    *endpoint = (struct endpoint){
        .host = {mailbox, options->message_max, options->requests_max, .on_request = on_request,
                 .on_gone = on_gone},
        .options = *options,
        .accepted.run = after_accept,
    };
    uv_timer_init(mailbox->wake.loop, &endpoint->pause);

    int rv = listen_on(endpoint, options->path);
    if (rv == 0) {
        accept_next(&endpoint->pause);
        *out = endpoint;
        return 0;
    }
    endpoint_close(endpoint);
    if (rv == NNG_EADDRINUSE)
        return error_set(error, -EADDRINUSE,
                         "another kstatd is listening on %s: stop it, or choose another "
                         "--socket-dir",
                         options->path);
    return error_set(error, -EIO, "cannot listen on %s: %s", options->path, nng_strerror(rv));
}

void endpoint_close(struct endpoint *endpoint)
{
    uv_loop_t *loop = endpoint->pause.loop;
    endpoint->closing = true;
    if (endpoint->listener)
        nng_stream_listener_close(endpoint->listener);
    while (endpoint->host.unanswered || endpoint->accepting)
        uv_run(loop, UV_RUN_ONCE);

    for (size_t i = 0; i < endpoint->connections.capacity; i++)
        if (endpoint->connections.slots[i].key)
            connection_hang_up(endpoint->connections.slots[i].pointer);
    while (endpoint->connection_count)
        uv_run(loop, UV_RUN_ONCE);

    nng_aio_free(endpoint->accept);
    if (endpoint->listener)
        nng_stream_listener_free(endpoint->listener);
    uv_close((uv_handle_t *)&endpoint->pause, free_endpoint);
}
