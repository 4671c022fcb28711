#include "daemon/query/server.h"

#include <stdlib.h>

#include "base/text.h"
#include "daemon/query/cursors.h"

enum {
    REQUESTS_MAX = 4, /* of one connection: a ping must get past a long query */
    IDLE_CONNECTIONS_MAX = 4,
    EXPIRY_PERIOD_MS = 60 * 1000,
};

struct server {
    struct node node;
    struct cursors cursors;
    uv_timer_t expiry;
    atomic_bool stopping;

    pthread_mutex_t lock; /* for the connections that no worker is using */
    struct db *idle[IDLE_CONNECTIONS_MAX];
    size_t idle_count;
};

/* One page being made. */
struct turn {
    uv_work_t work;
    struct server *server;
    struct request *request;
    struct answer *answer;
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
    if (*db)
        return 0;

    int rc = store_connect(server->node.store, db, error);
    if (rc == 0)
        db_watch(*db, &server->stopping);
    return rc;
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
    struct turn *turn = CONTAINER_OF(work, struct turn, work);
    struct db *db;

    turn->result = borrow_connection(turn->server, &db, &turn->answer->error);
    if (turn->result < 0)
        return;
    turn->result = answer_page(turn->answer, db, turn->cursor, &turn->page);
    return_connection(turn->server, db);
}

static void send_page(uv_work_t *work, int status)
{
    struct turn *turn = CONTAINER_OF(work, struct turn, work);
    struct answer *answer = turn->answer;
    int rc = turn->result;
    (void)status;

    if (rc > 0 && cursors_keep(&turn->server->cursors, answer, turn->cursor, &turn->request->peer,
                               clock_steady_ns()) < 0)
        rc = error_set(&answer->error, -EBUSY,
                       "too many long answers are being read at once: try again when one is done");
    if (rc < 0)
        reply_error(turn->request, rc, answer->error.text);
    else
        request_reply(turn->request, turn->page.data, turn->page.len);

    if (rc <= 0)
        answer_free(answer);
    buf_free(&turn->page);
    free(turn);
}

static int resume(struct server *server, const struct request *request, const json_t *message,
                  struct answer **answer, struct error *error)
{
    const char *cursor = json_string_value(json_object_get(message, "cursor"));
    if (!cursor)
        return error_set(error, -EINVAL, "the request \"next\" needs a \"cursor\"");
    *answer = cursors_take(&server->cursors, cursor, request->peer.uid);
    if (!*answer)
        return error_set(error, -ESTALE,
                         "the rest of that answer is gone, since kstatd was restarted or it was "
                         "not read for ten minutes: ask again");
    return 0;
}

/* Takes ownership of the message. */
static int find_answer(struct server *server, const struct request *request, json_t *message,
                       struct answer **answer, struct error *error)
{
    const char *op = json_string_value(json_object_get(message, "op"));
    const json_t *version = json_object_get(message, "version");
    int rc;

    if (version && json_integer_value(version) != QUERY_VERSION)
        rc = error_set(error, -ENOTSUP, "kstatd " KSTAT_VERSION " speaks query version %d only",
                       QUERY_VERSION);
    else if (op && strcmp(op, "next") == 0)
        rc = resume(server, request, message, answer, error);
    else
        return answer_open(&server->node, message, &request->peer, answer, error);
    json_decref(message);
    return rc;
}

/* Takes ownership of the answer if it succeeds. */
static int start_turn(struct server *server, struct request *request, struct answer *answer)
{
    struct turn *turn = malloc(sizeof(*turn));
    if (!turn)
        return -ENOMEM;
    *turn = (struct turn){.server = server, .request = request, .answer = answer};

    int rc = cursor_make_name(turn->cursor);
    if (rc == 0)
        rc = uv_queue_work(server->expiry.loop, &turn->work, make_page, send_page);
    if (rc < 0)
        free(turn);
    return rc;
}

static void on_request(void *context, struct request *request)
{
    struct server *server = context;
    struct answer *answer = NULL;
    struct error error;
    json_error_t flaw;
    int rc;

    json_t *message = json_loadb(request->data, request->len, JSON_REJECT_DUPLICATES, &flaw);
    if (!message) {
        endpoint_count_bad_message(server->node.query);
        rc = error_set(&error, -EINVAL, "a request is a JSON object: at byte %d, %s", flaw.position,
                       flaw.text);
    } else {
        rc = find_answer(server, request, message, &answer, &error);
    }
    if (rc == 0 && (rc = start_turn(server, request, answer)) < 0) {
        error_format(&error, "cannot answer: %s", strerror(-rc));
        answer_free(answer);
    }
    if (rc < 0)
        reply_error(request, rc, error.text);
}

static void on_gone(void *context, uint32_t connection)
{
    cursors_leave(&((struct server *)context)->cursors, connection);
}

static void on_expiry(uv_timer_t *expiry)
{
    cursors_expire(&CONTAINER_OF(expiry, struct server, expiry)->cursors, clock_steady_ns());
}

int server_open(struct mailbox *mailbox, const struct node *node, const char *path,
                struct server **out, struct error *error)
{
    struct server *server = calloc(1, sizeof(*server));
    if (!server)
        return error_set(error, -ENOMEM, "out of memory");
    server->node = *node;

    struct endpoint_options options = {path,   QUERY_REQUEST_MAX, REQUESTS_MAX,
                                       server, on_request,        on_gone};
    int rc = endpoint_open(mailbox, &options, &server->node.query, error);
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

void server_close(struct server *server)
{
    server->stopping = true;
    endpoint_close(server->node.query);
    cursors_expire(&server->cursors, INT64_MAX);
    while (server->idle_count)
        db_close(server->idle[--server->idle_count]);
    pthread_mutex_destroy(&server->lock);
    uv_close((uv_handle_t *)&server->expiry, free_server);
}
