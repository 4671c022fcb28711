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
#include "daemon/chore.h"
#include "daemon/log.h"
#include "daemon/refusals.h"

enum {
    /* After a failure, which is nearly always for want of descriptors. */
    ACCEPT_PAUSE_MS = 100,

    CHECK_PERIOD_MS = 500,
};

/* A user who is connected. */
struct account {
    struct budget budget;
    int64_t connections;
    int64_t refused; /* of those */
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

    struct peer_limits limits;
    struct idmap accounts; /* by uid + 1 */
    struct budget budget;
    uv_timer_t check;
    int open_timers;
};

static struct account *open_account(struct endpoint *endpoint, uint64_t uid)
{
    struct account *account = idmap_get_pointer(&endpoint->accounts, uid + 1);
    if (account)
        return account;
    account = calloc(1, sizeof(*account));
    if (!account || idmap_put_pointer(&endpoint->accounts, uid + 1, account) < 0) {
        free(account);
        return NULL;
    }
    account->budget.socket = &endpoint->budget;
    return account;
}

static void leave_account(struct endpoint *endpoint, const struct peer *peer)
{
    uint64_t key = (uint64_t)peer->uid + 1;
    struct account *account = idmap_get_pointer(&endpoint->accounts, key);
    account->refused -= peer->refused;
    if (--account->connections == 0) {
        idmap_remove(&endpoint->accounts, key);
        free(account);
    }
}

static void check_connections(uv_timer_t *check)
{
    struct endpoint *endpoint = CONTAINER_OF(check, struct endpoint, check);
    int64_t now_ns = clock_steady_ns();
    for (size_t i = 0; i < endpoint->connections.capacity; i++)
        if (endpoint->connections.slots[i].key)
            connection_check(endpoint->connections.slots[i].pointer, now_ns,
                             endpoint->limits.stall_timeout_ns);
    if (endpoint->connections.count)
        chore_schedule(check, check_connections, CHECK_PERIOD_MS);
}

static void for_each_connection(struct endpoint *endpoint, void (*call)(struct connection *))
{
    for (size_t i = 0; i < endpoint->connections.capacity; i++)
        if (endpoint->connections.slots[i].key)
            call(endpoint->connections.slots[i].pointer);
}

void endpoint_set_limits(struct endpoint *endpoint, struct peer_limits limits)
{
    endpoint->limits = limits;
}

static void on_request(struct connection_host *host, struct request *request)
{
    struct endpoint *endpoint = CONTAINER_OF(host, struct endpoint, host);
    if (endpoint->closing)
        request_drop(request);
    else
        endpoint->options.on_request(endpoint->options.context, request);
}

static void on_gone(struct connection_host *host, const struct peer *peer)
{
    struct endpoint *endpoint = CONTAINER_OF(host, struct endpoint, host);
    idmap_remove(&endpoint->connections, peer->connection);
    leave_account(endpoint, peer);
    endpoint->connection_count--;
    if (!endpoint->closing)
        endpoint->options.on_gone(endpoint->options.context, peer->connection);
}

static void add_connection(struct endpoint *endpoint, nng_stream *stream)
{
    uint64_t uid;
    uint64_t pid = 0;
    uint64_t gid = UINT32_MAX;
    struct account *account = NULL;
    if (!endpoint->closing && nng_stream_get_uint64(stream, NNG_OPT_IPC_PEER_UID, &uid) == 0)
        account = open_account(endpoint, uid);
    if (!account) {
        nng_stream_free(stream);
        return;
    }
    (void)nng_stream_get_uint64(stream, NNG_OPT_IPC_PEER_PID, &pid);
    (void)nng_stream_get_uint64(stream, NNG_OPT_IPC_PEER_GID, &gid);

    do {
        endpoint->last_number++;
    } while (endpoint->last_number == 0 ||
             idmap_get(&endpoint->connections, endpoint->last_number));

    bool refused = account->connections - account->refused >= endpoint->limits.user_connections;
    struct peer peer = {endpoint->last_number,         (int64_t)uid, (int64_t)pid, (int64_t)gid,
                        clock_read_ns(CLOCK_BOOTTIME), refused,      PEER_LOCAL};
    account->connections++;
    account->refused += peer.refused;
    if (peer.refused)
        refusal_note(REFUSAL_CONNECTION, peer.uid);

    bool taken = !peer.refused || account->refused <= endpoint->options.refused_max;
    struct connection *connection;
    if (!taken)
        nng_stream_free(stream);
    if (!taken ||
        connection_open(&endpoint->host, stream, &peer, &account->budget, &connection) < 0) {
        leave_account(endpoint, &peer);
        return;
    }
    endpoint->connection_count++;
    if (!uv_is_active((uv_handle_t *)&endpoint->check))
        chore_schedule(&endpoint->check, check_connections, CHECK_PERIOD_MS);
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

/* With the last of its timers. */
static void free_endpoint(uv_handle_t *timer)
{
    struct endpoint *endpoint = timer->data;
    if (--endpoint->open_timers > 0)
        return;
    idmap_free(&endpoint->connections);
    idmap_free(&endpoint->accounts);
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
        .limits = {INT64_MAX, INT64_MAX},
        .pause.data = endpoint,
        .check.data = endpoint,
        .open_timers = 2,
    };
    uv_timer_init(mailbox->wake.loop, &endpoint->check);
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

void endpoint_interrupt(struct endpoint *endpoint)
{
    if (endpoint->listener && !endpoint->closing)
        nng_stream_listener_close(endpoint->listener);
    endpoint->closing = true;
    for_each_connection(endpoint, connection_abandon);
}

void endpoint_close(struct endpoint *endpoint)
{
    uv_loop_t *loop = endpoint->pause.loop;
    endpoint_interrupt(endpoint);
    while (endpoint->host.unanswered || endpoint->accepting)
        uv_run(loop, UV_RUN_ONCE);

    for_each_connection(endpoint, connection_hang_up);
    while (endpoint->connection_count)
        uv_run(loop, UV_RUN_ONCE);

    nng_aio_free(endpoint->accept);
    if (endpoint->listener)
        nng_stream_listener_free(endpoint->listener);
    uv_close((uv_handle_t *)&endpoint->pause, free_endpoint);
    uv_close((uv_handle_t *)&endpoint->check, free_endpoint);
}
