#include "daemon/query/server.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/text.h"
#include "daemon/query/cursors.h"
#include "daemon/query/turns.h"
#include "daemon/refusals.h"

enum {
    REQUESTS_MAX = 4, /* of one connection: a ping must get past a long query */
    REFUSED_CONNECTIONS_MAX = 16,
    IDLE_CONNECTIONS_MAX = BRIEF_WORKERS + LONG_WORKERS,
    EXPIRY_PERIOD_MS = 1000,
};

struct server {
    struct node node;
    struct cursors cursors;
    uv_timer_t expiry;
    struct turns turns;
    struct peer_limits limits;
    int64_t user_queries;
    char instance[CURSOR_SIZE];

    pthread_mutex_t lock; /* for the connections that no worker is using */
    struct db *idle[IDLE_CONNECTIONS_MAX];
    size_t idle_count;
};

static const char expired[] = "the rest of that answer is gone, since it was not read in time or "
                              "kstatd was restarted or short of memory: ask again";

/* One page being made. */
struct paging {
    struct turn turn;
    uv_work_t work;
    struct server *server;
    struct request *request;
    struct answer *answer; /* NULL while it is still with the cursors, as `claimed` */
    char claimed[CURSOR_SIZE];
    char cursor[CURSOR_SIZE];
    struct buf page;
    int result; /* of answer_page() */
};

static const char *error_code(int rc)
{
    switch (rc) {
    case -EINVAL:
        return "bad_request";
    case -ENOTSUP:
        return "unsupported";
    case -ESTALE:
        return "expired";
    case -EPERM:
        return "refused";
    case -EBUSY:
        return "busy";
    default:
        return "failed";
    }
}

static void reply_error(struct request *request, int rc, const char *message)
{
    static const char fallback[] =
        "{\"error\":{\"code\":\"failed\",\"message\":\"out of memory\"}}\n";
    struct buf reply = {0};

    buf_printf(&reply, "{\"error\":{\"code\":\"%s\",\"message\":", error_code(rc));
    text_put_json(&reply, message, strlen(message));
    buf_puts(&reply, "}}\n");
    if (reply.failed)
        request_reply(request, fallback, strlen(fallback));
    else
        request_reply(request, reply.data, reply.len);
    buf_free(&reply);
}

static int borrow_connection(struct server *server, struct db **db, struct error *error)
{
    pthread_mutex_lock(&server->lock);
    *db = server->idle_count ? server->idle[--server->idle_count] : NULL;
    pthread_mutex_unlock(&server->lock);
    return *db ? 0 : store_connect(server->node.store, db, error);
}

static void return_connection(struct server *server, struct db *db)
{
    pthread_mutex_lock(&server->lock);
    bool kept = server->idle_count < IDLE_CONNECTIONS_MAX;
    if (kept)
        server->idle[server->idle_count++] = db;
    pthread_mutex_unlock(&server->lock);
    if (!kept)
        db_close(db);
}

/* On a worker. */
static void make_page(uv_work_t *work)
{
    struct paging *paging = CONTAINER_OF(work, struct paging, work);
    struct db *db;

    if (*paging->request->abandoned) {
        paging->result = error_set(&paging->answer->error, -EINTR, "kstatd is stopping");
        return;
    }
    paging->result = borrow_connection(paging->server, &db, &paging->answer->error);
    if (paging->result < 0)
        return;
    db_watch(db, paging->request->abandoned);
    paging->result = answer_page(paging->answer, db, paging->cursor, &paging->page);
    db_watch(db, NULL);
    return_connection(paging->server, db);
}

static void start_pages(struct server *server);

static void send_page(uv_work_t *work, int status)
{
    struct paging *paging = CONTAINER_OF(work, struct paging, work);
    struct answer *answer = paging->answer;
    int rc = paging->result;
    (void)status;

    if (rc > 0 && cursors_keep(&paging->server->cursors, answer, paging->cursor,
                               &paging->request->peer, clock_steady_ns()) < 0)
        rc = error_set(&answer->error, -EBUSY,
                       "too many long answers are being read at once: try again when one is done");
    if (rc < 0)
        reply_error(paging->request, rc, answer->error.text);
    else
        request_reply(paging->request, paging->page.data, paging->page.len);

    if (rc <= 0)
        answer_free(answer);
    buf_free(&paging->page);
    turns_remove(&paging->server->turns, &paging->turn);
    start_pages(paging->server);
    free(paging);
}

/* Queueing work fails only for want of a function to run. */
static void start_pages(struct server *server)
{
    for (struct turn *turn; (turn = turns_start(&server->turns));) {
        struct paging *paging = CONTAINER_OF(turn, struct paging, turn);
        if (!paging->answer)
            paging->answer = cursors_take(&server->cursors, paging->claimed, turn->uid);
        if (paging->answer) {
            (void)uv_queue_work(server->expiry.loop, &paging->work, make_page, send_page);
            continue;
        }
        turns_remove(&server->turns, turn);
        reply_error(paging->request, -ESTALE, expired);
        free(paging);
    }
}

static enum lane lane_of(const struct operation *operation)
{
    bool brief = operation == &status_operation || operation == &pause_operation ||
                 operation == &resume_operation;
    return brief ? LANE_BRIEF : LANE_LONG;
}

/* An answer that has begun is never refused a turn: cursors are few. */
static int queue_next(struct paging *paging, const json_t *message, struct error *error)
{
    struct server *server = paging->server;
    const char *cursor = json_string_value(json_object_get(message, "cursor"));
    if (!cursor)
        return error_set(error, -EINVAL, "the request \"next\" needs a \"cursor\"");
    const struct answer *answer = cursors_claim(&server->cursors, cursor, &paging->request->peer);
    if (!answer)
        return error_set(error, -ESTALE, "%s", expired);

    memcpy(paging->claimed, cursor, CURSOR_SIZE);
    paging->turn.lane = lane_of(answer->operation);
    (void)turns_add(&server->turns, &paging->turn, INT64_MAX);
    return 0;
}

static int queue_first(struct paging *paging, json_t *message, struct error *error)
{
    struct server *server = paging->server;
    const struct peer *peer = &paging->request->peer;
    int rc = answer_open(&server->node, json_incref(message), peer, &paging->answer, error);
    if (rc < 0)
        return rc;

    /* A statement can keep its worker for minutes, and take much memory. */
    paging->turn.exclusive = paging->answer->operation == &sql_operation;
    paging->turn.lane = lane_of(paging->answer->operation);
    if (turns_add(&server->turns, &paging->turn, server->user_queries))
        return 0;
    answer_free(paging->answer);
    refusal_note(REFUSAL_QUERY, peer->uid);
    return error_set(error, -EBUSY,
                     "you have as many queries under way as one user may (%" PRId64
                     "): ask again when one is done, or have user-queries raised",
                     server->user_queries);
}

/* At once, so that the time in it is worth something. */
static int say_hello(const struct server *server, struct request *request, struct error *error)
{
    json_t *hello =
        json_pack("{s:s, s:s, s:s, s:I}", "node", server->node.name, "instance", server->instance,
                  "version", KSTAT_VERSION, "now_ns", (json_int_t)clock_wall_ns());
    struct buf reply = {0};
    int rc = hello ? query_put_json(&reply, hello) : -ENOMEM;
    buf_putc(&reply, '\n');
    if (rc == 0 && !reply.failed)
        request_reply(request, reply.data, reply.len);
    else
        rc = error_set(error, -ENOMEM, "out of memory");
    buf_free(&reply);
    json_decref(hello);
    return rc;
}

static int queue_page(struct server *server, struct request *request, json_t *message,
                      struct error *error)
{
    const char *op = json_string_value(json_object_get(message, "op"));
    const json_t *version = json_object_get(message, "version");
    if (version && json_integer_value(version) != QUERY_VERSION)
        return error_set(error, -ENOTSUP, "kstatd " KSTAT_VERSION " speaks query version %d only",
                         QUERY_VERSION);
    if (op && strcmp(op, "hello") == 0)
        return say_hello(server, request, error);

    struct paging *paging = malloc(sizeof(*paging));
    if (!paging)
        return error_set(error, -ENOMEM, "out of memory");
    *paging = (struct paging){.turn.uid = request->peer.uid, .server = server, .request = request};

    int rc = cursor_make_name(paging->cursor);
    if (rc < 0)
        error_format(error, "cannot answer: %s", strerror(-rc));
    else if (op && strcmp(op, "next") == 0)
        rc = queue_next(paging, message, error);
    else
        rc = queue_first(paging, message, error);

    if (rc < 0)
        free(paging);
    return rc;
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
                     server->limits.user_connections);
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
        rc = queue_page(server, request, message, &error);
        json_decref(message);
    }
    if (rc < 0)
        reply_error(request, rc, error.text);
    else
        start_pages(server);
}

static void on_request(void *server, struct request *request)
{
    server_take(server, request);
}

static void on_gone(void *context, uint32_t connection)
{
    cursors_leave(&((struct server *)context)->cursors, connection, false);
}

void server_forget_remote(struct server *server, uint32_t connection)
{
    cursors_leave(&server->cursors, connection, true);
}

static void on_expiry(uv_timer_t *expiry)
{
    struct server *server = CONTAINER_OF(expiry, struct server, expiry);
    cursors_expire(&server->cursors, clock_steady_ns() - server->limits.stall_timeout_ns);
}

void server_set_limits(struct server *server, struct peer_limits limits, int64_t user_queries)
{
    server->limits = limits;
    server->user_queries = user_queries;
    endpoint_set_limits(server->node.query, limits);
}

int server_open(struct mailbox *mailbox, const struct node *node, const char *path,
                struct server **out, struct error *error)
{
    struct server *server = calloc(1, sizeof(*server));
    if (!server)
        return error_set(error, -ENOMEM, "out of memory");
    server->node = *node;
    server->limits = (struct peer_limits){INT64_MAX, INT64_MAX};
    server->user_queries = INT64_MAX;

    struct endpoint_options options = {
        path,       QUERY_REQUEST_MAX, REQUESTS_MAX,           server,
        on_request, on_gone,           REFUSED_CONNECTIONS_MAX};
    int rc = cursor_make_name(server->instance);
    if (rc < 0)
        error_format(error, "cannot get random bytes: %s", strerror(-rc));
    else
        rc = endpoint_open(mailbox, &options, &server->node.query, error);
    if (rc < 0) {
        free(server);
        return rc;
    }
    pthread_mutex_init(&server->lock, NULL);
    uv_timer_init(mailbox->wake.loop, &server->expiry);
    uv_timer_start(&server->expiry, on_expiry, EXPIRY_PERIOD_MS, EXPIRY_PERIOD_MS);
    *out = server;
    return 0;
}

static void free_server(uv_handle_t *expiry)
{
    free(CONTAINER_OF(expiry, struct server, expiry));
}

void server_interrupt(struct server *server)
{
    endpoint_interrupt(server->node.query);
}

void server_close(struct server *server)
{
    endpoint_close(server->node.query);
    cursors_expire(&server->cursors, INT64_MAX);
    while (server->idle_count)
        db_close(server->idle[--server->idle_count]);
    pthread_mutex_destroy(&server->lock);
    uv_close((uv_handle_t *)&server->expiry, free_server);
}
