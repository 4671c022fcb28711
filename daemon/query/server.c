#include "daemon/query/server.h"

#include <inttypes.h>
#include <stdlib.h>

#include "daemon/query/cursors.h"
#include "daemon/query/pager.h"
#include "daemon/query/reply.h"

enum {
    REQUESTS_MAX = 4, /* of one connection: a ping must get past a long query */
    REFUSED_CONNECTIONS_MAX = 16,
};

struct server {
    struct node node;
    struct pager *pager;
    int64_t user_connections;
    char instance[CURSOR_SIZE];
};

/* At once, so that the time in it is worth something. */
static void say_hello(const struct server *server, struct request *request)
{
    reply_object(request, json_pack("{s:s, s:s, s:s, s:I}", "node", server->node.name, "instance",
                                    server->instance, "version", KSTAT_VERSION, "now_ns",
                                    (json_int_t)clock_wall_ns()));
}

static int take_message(struct server *server, struct request *request, json_t *message,
                        struct error *error)
{
    const char *op = json_string_value(json_object_get(message, "op"));
    const json_t *version = json_object_get(message, "version");
    if (version && json_integer_value(version) != QUERY_VERSION)
        return error_set(error, -ENOTSUP, "kstatd " KSTAT_VERSION " speaks query version %d only",
                         QUERY_VERSION);
    if (op && strcmp(op, "hello") == 0) {
        say_hello(server, request);
        return 0;
    }
    return pager_take(server->pager, request, message, error);
}

static void turn_away(const struct server *server, struct request *request)
{
    struct error error;
    int rc = -EBUSY;
    if (request->peer.kind == PEER_MISNAMED)
        rc = error_set(&error, -EPERM,
                       "the common name of your certificate is nearly uid:N, but not quite: have "
                       "it issued again");
    else if (request->peer.kind != PEER_LOCAL)
        error_format(&error, "it has as many remote connections as it takes: ask again later");
    else
        error_format(&error,
                     "you have as many connections to kstatd as one user may (%" PRId64
                     "): close some, or have user-connections raised",
                     server->user_connections);
    reply_error(request, rc, error.text);
}

void server_take(struct server *server, struct request *request)
{
    struct error error;
    json_error_t flaw;
    int rc;

    if (request->peer.refused) {
        turn_away(server, request);
        return;
    }

    json_t *message = json_loadb(request->data, request->len, JSON_REJECT_DUPLICATES, &flaw);
    if (!message) {
        endpoint_count_bad_message(server->node.query);
        rc = error_set(&error, -EINVAL, "a request is a JSON object: at byte %d, %s", flaw.position,
                       flaw.text);
    } else {
        rc = take_message(server, request, message, &error);
        json_decref(message);
    }
    if (rc < 0)
        reply_error(request, rc, error.text);
}

static void on_request(void *server, struct request *request)
{
    server_take(server, request);
}

static void on_gone(void *context, uint32_t connection)
{
    pager_leave(((struct server *)context)->pager, connection, false);
}

void server_forget_remote(struct server *server, uint32_t connection)
{
    pager_leave(server->pager, connection, true);
}

void server_set_limits(struct server *server, struct peer_limits limits, int64_t user_queries)
{
    server->user_connections = limits.user_connections;
    pager_set_limits(server->pager, user_queries, limits.stall_timeout_ns);
    endpoint_set_limits(server->node.query, limits);
}

int server_open(struct mailbox *mailbox, const struct node *node, const char *path,
                struct server **out, struct error *error)
{
    struct server *server = calloc(1, sizeof(*server));
    if (!server || pager_open(mailbox->wake.loop, &server->node, &server->pager) < 0) {
        free(server);
        return error_set(error, -ENOMEM, "out of memory");
    }
    server->node = *node;

    struct endpoint_options options = {
        .path = path,
        .message_max = QUERY_REQUEST_MAX,
        .requests_max = REQUESTS_MAX,
        .context = server,
        .on_request = on_request,
        .on_gone = on_gone,
        .refused_max = REFUSED_CONNECTIONS_MAX,
    };
    int rc = cursor_make_name(server->instance);
    if (rc < 0)
        error_format(error, "cannot get random bytes: %s", strerror(-rc));
    else
        rc = endpoint_open(mailbox, &options, &server->node.query, error);
    if (rc < 0) {
        pager_close(server->pager);
        free(server);
        return rc;
    }
    *out = server;
    return 0;
}

void server_interrupt(struct server *server)
{
    endpoint_interrupt(server->node.query);
}

void server_close(struct server *server)
{
    endpoint_close(server->node.query);
    pager_close(server->pager);
    free(server);
}
