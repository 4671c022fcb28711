#include "daemon/remote/gateway.h"

#include <netdb.h>
#include <stdlib.h>
#include <unistd.h>

#include "daemon/listener.h"
#include "daemon/log.h"
#include "daemon/remote/credentials.h"
#include "daemon/remote/session.h"

#define REFUSAL_LOG_PERIOD_NS (10 * NS_PER_MINUTE)

enum {
    /* Past this, the stranger who came first is hung up on. */
    STRANGERS_MAX = 64,

    /* Each can hold a page, so these bound the memory. */
    GUESTS_A_HOLDER = 16, /* all administrators are one holder */
    USER_GUESTS_MAX = 48,
    GUESTS_MAX = USER_GUESTS_MAX + GUESTS_A_HOLDER,

    /* With room for those that have been hung up on and have not ended yet. */
    SLOTS = 2 * (STRANGERS_MAX + GUESTS_MAX),

    /* Between connections. It bounds the processor time that handshakes take from jobs, and gives
     * each stranger a third of a second, however many come. */
    ACCEPT_PAUSE_MS = 5,

    EXPIRY_PERIOD_MS = 60 * 60 * 1000,
};

enum standing {
    VACANT,
    STRANGER,
    GUEST,
    LEAVING,
};

struct slot {
    enum standing standing;
    struct session *session;
    uint32_t number;
    int64_t came_ns;
    int64_t uid; /* of a guest */
    char address[64];
};

struct gateway {
    struct session_host host;
    struct server *server;
    struct tls_context context;
    int fd;
    uv_poll_t incoming;
    uv_timer_t pause;
    uv_timer_t expiry;
    int open_handles;

    struct slot slots[SLOTS];
    size_t sessions;
    uint32_t last_number;

    int64_t unlogged_refusals;
    int64_t quiet_until_ns;
};

static struct slot *slot_of(struct gateway *gateway, const struct session *session)
{
    for (struct slot *slot = gateway->slots; slot < gateway->slots + SLOTS; slot++)
        if (slot->session == session)
            return slot;
    return NULL;
}

static void send_away(struct slot *slot)
{
    slot->standing = LEAVING;
    session_hang_up(slot->session);
}

static void send_all_away(struct gateway *gateway)
{
    for (struct slot *slot = gateway->slots; slot < gateway->slots + SLOTS; slot++)
        if (slot->standing != VACANT)
            send_away(slot);
}

static bool has_room_for(struct gateway *gateway, int64_t uid)
{
    size_t users = 0;
    size_t own = 0;
    for (struct slot *slot = gateway->slots; slot < gateway->slots + SLOTS; slot++) {
        users += slot->standing == GUEST && slot->uid != REMOTE_ADMIN_UID;
        own += slot->standing == GUEST && slot->uid == uid;
    }
    return own < GUESTS_A_HOLDER && (uid == REMOTE_ADMIN_UID || users < USER_GUESTS_MAX);
}

static void on_request(struct session_host *host, struct session *session, struct request *request)
{
    struct gateway *gateway = CONTAINER_OF(host, struct gateway, host);
    struct slot *slot = slot_of(gateway, session);
    struct peer *peer = &request->peer;
    if (slot->standing == STRANGER && peer->kind != PEER_MISNAMED &&
        has_room_for(gateway, peer->uid)) {
        slot->standing = GUEST;
        slot->uid = peer->uid;
    }
    peer->refused = slot->standing != GUEST;
    server_take(gateway->server, request);
}

static void log_refusal(struct gateway *gateway, const char *address, const char *why)
{
    int64_t now_ns = clock_steady_ns();
    if (now_ns < gateway->quiet_until_ns) {
        gateway->unlogged_refusals++;
        return;
    }
    if (gateway->unlogged_refusals)
        log_line(LOG_LEVEL_WARNING, "no remote queries for %s: %s; nor for %lld others before it",
                 address, why, (long long)gateway->unlogged_refusals);
    else
        log_line(LOG_LEVEL_WARNING, "no remote queries for %s: %s", address, why);
    gateway->unlogged_refusals = 0;
    gateway->quiet_until_ns = now_ns + REFUSAL_LOG_PERIOD_NS;
}

static void on_gone(struct session_host *host, struct session *session, const char *refusal)
{
    struct gateway *gateway = CONTAINER_OF(host, struct gateway, host);
    struct slot *slot = slot_of(gateway, session);
    if (refusal)
        log_refusal(gateway, slot->address, refusal);
    server_forget_remote(gateway->server, slot->number);
    *slot = (struct slot){0};
    gateway->sessions--;
}

static void make_room_for_stranger(struct gateway *gateway)
{
    struct slot *first = NULL;
    size_t strangers = 0;
    for (struct slot *slot = gateway->slots; slot < gateway->slots + SLOTS; slot++) {
        strangers += slot->standing == STRANGER;
        if (slot->standing == STRANGER && (!first || slot->came_ns < first->came_ns))
            first = slot;
    }
    if (strangers >= STRANGERS_MAX)
        send_away(first);
}

static void take_connection(struct gateway *gateway)
{
    struct slot *slot = slot_of(gateway, NULL);
    struct sockaddr_storage from;
    socklen_t len = sizeof(from);
    int fd = slot ? accept4(gateway->fd, (void *)&from, &len, SOCK_CLOEXEC | SOCK_NONBLOCK) : -1;
    if (fd < 0)
        return;

    make_room_for_stranger(gateway);
    gateway->last_number = gateway->last_number % UINT32_MAX + 1;
    struct session *session;
    if (session_open(&gateway->host, &gateway->context, fd, gateway->last_number, &session) < 0)
        return;
    *slot = (struct slot){STRANGER, session, gateway->last_number, .came_ns = clock_steady_ns()};
    (void)getnameinfo((void *)&from, len, slot->address, sizeof(slot->address), NULL, 0,
                      NI_NUMERICHOST);
    gateway->sessions++;
}

static void listen_again(uv_timer_t *pause);

static void on_incoming(uv_poll_t *incoming, int status, int events)
{
    struct gateway *gateway = incoming->data;
    (void)status;
    (void)events;
    take_connection(gateway);
    uv_poll_stop(incoming);
    uv_timer_start(&gateway->pause, listen_again, ACCEPT_PAUSE_MS, 0);
}

static void listen_again(uv_timer_t *pause)
{
    struct gateway *gateway = pause->data;
    uv_poll_start(&gateway->incoming, UV_READABLE, on_incoming);
}

static void check_expiry(uv_timer_t *expiry)
{
    credentials_watch(&((struct gateway *)expiry->data)->context, clock_wall_ns());
}

int gateway_reload(struct gateway *gateway, const struct settings *settings, struct error *error)
{
    struct tls_context fresh;
    gateway->host.patience_ns = settings->stall_timeout_ns;
    int rc = credentials_load(&fresh, settings, error);
    if (rc < 0)
        return rc;
    if (fresh.may_ask && !gateway->context.may_ask)
        log_line(LOG_LEVEL_WARNING,
                 "%s is not for serving only, so whoever has this node's key can read every "
                 "node: issue it with kstat-certs, or with extendedKeyUsage=serverAuth",
                 settings->tls_cert);
    if (fresh.trust != gateway->context.trust)
        send_all_away(gateway);
    tls_context_close(&gateway->context);
    gateway->context = fresh;
    credentials_watch(&fresh, clock_wall_ns());
    return 0;
}

int gateway_open(struct mailbox *mailbox, struct server *server, const struct settings *settings,
                 struct gateway **out, struct error *error)
{
    struct gateway *gateway = calloc(1, sizeof(*gateway));
    if (!gateway)
        return error_set(error, -ENOMEM, "out of memory");
    gateway->host = (struct session_host){mailbox, .on_request = on_request, .on_gone = on_gone};
    gateway->server = server;

    uv_loop_t *loop = mailbox->wake.loop;
    int rc = gateway_reload(gateway, settings, error);
    if (rc == 0)
        rc = gateway->fd =
            listener_open("remote-listen", settings->remote_listen, REMOTE_PORT, error);
    if (rc >= 0 && (rc = uv_poll_init(loop, &gateway->incoming, gateway->fd)) < 0) {
        error_format(error, "remote-listen: %s", uv_strerror(rc));
        close(gateway->fd);
    }
    if (rc < 0) {
        tls_context_close(&gateway->context);
        free(gateway);
        return rc;
    }

    uv_timer_init(loop, &gateway->pause);
    uv_timer_init(loop, &gateway->expiry);
    gateway->incoming.data = gateway->pause.data = gateway->expiry.data = gateway;
    gateway->open_handles = 3;
    uv_timer_start(&gateway->expiry, check_expiry, EXPIRY_PERIOD_MS, EXPIRY_PERIOD_MS);
    listen_again(&gateway->pause);
    *out = gateway;
    return 0;
}

static void free_with_last_handle(uv_handle_t *handle)
{
    struct gateway *gateway = handle->data;
    if (--gateway->open_handles == 0)
        free(gateway);
}

void gateway_close(struct gateway *gateway)
{
    uv_poll_stop(&gateway->incoming);
    uv_timer_stop(&gateway->pause);
    send_all_away(gateway);
    while (gateway->sessions)
        uv_run(gateway->pause.loop, UV_RUN_ONCE);

    tls_context_close(&gateway->context);
    uv_close((uv_handle_t *)&gateway->incoming, free_with_last_handle);
    close(gateway->fd);
    uv_close((uv_handle_t *)&gateway->pause, free_with_last_handle);
    uv_close((uv_handle_t *)&gateway->expiry, free_with_last_handle);
}
