#include "daemon/connection.h"

#include <errno.h>
#include <stdlib.h>

#include "base/clock.h"
#include "daemon/transfer.h"
#include "proto/framing.h"

#define OVER_BUDGET_PATIENCE_NS NS_PER_SECOND
#define REFUSED_LIFE_NS (5 * NS_PER_SECOND)
#define GREETING_TIMEOUT_MS 10000

/* A request and then its reply. */
struct exchange {
    struct request request;
    struct connection *connection;
    struct exchange *next; /* in the queue of replies */
    struct buf bytes;
    struct buf rest; /* of a reply; it becomes `bytes` when those have been sent */
    size_t route_len;
    enum flow flow; /* that they count against */
};

enum awaited {
    AWAIT_GREETING,
    AWAIT_FRAME,
    AWAIT_BUDGET,
    AWAIT_BODY,
};

struct connection {
    struct connection_host *host;
    struct peer peer;
    struct duplex duplex;
    struct budget *budget;
    int64_t opened_ns;
    atomic_bool abandoned;

    struct transfer in;
    enum awaited awaited;
    char frame[FRAME_SIZE];
    size_t announced; /* the length in the frame */
    struct connection *next_waiting;
    struct buf body;

    struct transfer out;
    bool greeted;
    struct exchange *replies; /* once greeted, the first is being sent */
    size_t exchanges;
};

static void await_frame(struct connection *connection)
{
    connection->awaited = AWAIT_FRAME;
    nng_aio_set_timeout(connection->in.aio, NNG_DURATION_INFINITE);
    transfer_move(&connection->in, connection->frame, FRAME_SIZE);
}

static void refuse(struct connection *connection)
{
    connection->host->bad_messages++;
    transfer_finish(&connection->in, true);
}

static void await_body(struct connection *connection)
{
    char *room = buf_room(&connection->body, connection->announced);
    connection->body.len = connection->announced;
    budget_take(connection->budget, FLOW_IN, connection->body.len);
    connection->awaited = AWAIT_BODY;
    connection->in.since_ns = clock_steady_ns();
    if (room)
        transfer_move(&connection->in, room, connection->body.len);
    else
        transfer_finish(&connection->in, true);
}

static void read_frame(struct connection *connection)
{
    connection->announced = framing_announced(connection->frame, connection->host->message_max);
    connection->awaited = AWAIT_BUDGET;
    if (connection->announced == 0)
        refuse(connection);
    else if (budget_admits(connection->budget, connection->announced))
        await_body(connection);
    else
        transfer_finish(&connection->in, false);
}

/* These two run on nng's threads. */
static void on_received(struct transfer *in)
{
    struct connection *connection = CONTAINER_OF(in, struct connection, in);
    if (connection->awaited == AWAIT_BODY)
        transfer_finish(&connection->in, false);
    else if (connection->awaited == AWAIT_FRAME)
        read_frame(connection);
    else if (memcmp(connection->frame, REQ_GREETING, GREETING_SIZE) == 0)
        await_frame(connection);
    else
        refuse(connection);
}

static void on_sent(struct transfer *out)
{
    transfer_finish(out, false);
}

/* A closed connection passes too, and fails at once. */
static void admit_waiting(struct connection_host *host)
{
    for (struct connection **at = &host->waiting; *at;) {
        struct connection *connection = *at;
        if (connection->duplex.closed || budget_admits(connection->budget, connection->announced)) {
            *at = connection->next_waiting;
            await_body(connection);
        } else {
            at = &connection->next_waiting;
        }
    }
}

static void wait_for_budget(struct connection *connection)
{
    struct connection **end = &connection->host->waiting;
    while (*end)
        end = &(*end)->next_waiting;
    *end = connection;
    connection->next_waiting = NULL;
    admit_waiting(connection->host);
}

static void free_message(struct connection *connection, enum flow flow, struct buf *bytes)
{
    budget_give(connection->budget, flow, bytes->len);
    buf_free(bytes);
    admit_waiting(connection->host);
}

static void free_connection(struct connection *connection)
{
    transfer_free(&connection->in);
    transfer_free(&connection->out);
    duplex_free(&connection->duplex);
    free(connection);
}

static void free_exchange(struct exchange *exchange)
{
    exchange->connection->exchanges--;
    free_message(exchange->connection, exchange->flow, &exchange->bytes);
    free_message(exchange->connection, exchange->flow, &exchange->rest);
    free(exchange);
}

void connection_hang_up(struct connection *connection)
{
    duplex_close(&connection->duplex);
    connection_abandon(connection);
    admit_waiting(connection->host);
}

void connection_abandon(struct connection *connection)
{
    connection->abandoned = true;
}

void connection_check(struct connection *connection, int64_t now_ns, int64_t patience_ns)
{
    const int64_t since_ns[FLOWS] = {connection->in.since_ns, connection->out.since_ns};
    bool overdue = connection->peer.refused && now_ns - connection->opened_ns >= REFUSED_LIFE_NS;

    for (enum flow flow = 0; flow < FLOWS; flow++) {
        int64_t stalled_ns = since_ns[flow] ? now_ns - since_ns[flow] : 0;
        overdue |= stalled_ns >= patience_ns || (stalled_ns >= OVER_BUDGET_PATIENCE_NS &&
                                                 budget_is_over(connection->budget, flow));
    }
    if (overdue)
        connection_hang_up(connection);
}

/* Starts whatever can now be started. The connection may be gone afterwards. */
static void proceed(struct connection *connection)
{
    if (!connection->out.busy && connection->replies) {
        struct buf *reply = &connection->replies->bytes;
        connection->out.busy = true;
        connection->out.since_ns = clock_steady_ns();
        transfer_move(&connection->out, reply->data, reply->len);
    }
    if (!connection->in.busy && !connection->duplex.closed &&
        connection->exchanges < connection->host->requests_max) {
        connection->in.busy = true;
        await_frame(connection);
    }
    if (!connection->in.busy && !connection->out.busy && connection->exchanges == 0) {
        connection->host->on_gone(connection->host, &connection->peer);
        free_connection(connection);
    }
}

static void send_reply(struct request *request, const void *data, size_t len, struct buf rest);

static struct exchange *take_request(struct connection *connection)
{
    const struct buf *body = &connection->body;
    size_t route_len = framing_route_len(body);
    if (route_len == 0 || body->len - route_len > connection->host->message_max) {
        connection->host->bad_messages++;
        return NULL;
    }

    struct exchange *exchange = malloc(sizeof(*exchange));
    if (!exchange)
        return NULL;
    *exchange = (struct exchange){
        .request = {connection->peer, body->data + route_len, body->len - route_len,
                    &connection->abandoned, send_reply},
        .connection = connection,
        .bytes = *body,
        .route_len = route_len,
    };
    connection->body = (struct buf){0};
    connection->exchanges++;
    connection->host->unanswered++;
    return exchange;
}

static void after_receiving(struct task *task)
{
    struct connection *connection = CONTAINER_OF(task, struct connection, in.finished);
    struct connection_host *host = connection->host;
    if (!connection->in.failed && connection->awaited == AWAIT_BUDGET) {
        wait_for_budget(connection);
        return;
    }

    struct exchange *exchange = connection->in.failed ? NULL : take_request(connection);
    connection->in.busy = false;
    if (!exchange) {
        connection_hang_up(connection);
        free_message(connection, FLOW_IN, &connection->body);
    }
    proceed(connection);
    if (exchange)
        host->on_request(host, &exchange->request);
}

static void after_sending(struct task *task)
{
    struct connection *connection = CONTAINER_OF(task, struct connection, out.finished);
    struct exchange *sent = connection->replies;

    if (connection->greeted && sent->rest.len) {
        free_message(connection, FLOW_OUT, &sent->bytes);
        sent->bytes = sent->rest;
        sent->rest = (struct buf){0};
    } else if (connection->greeted) {
        connection->replies = sent->next;
        free_exchange(sent);
    }
    connection->greeted = true;
    if (connection->out.failed)
        connection_hang_up(connection);
    connection->out.busy = false;
    proceed(connection);
}

void request_drop(struct request *request)
{
    struct exchange *exchange = CONTAINER_OF(request, struct exchange, request);
    struct connection *connection = exchange->connection;
    connection->host->unanswered--;
    free_exchange(exchange);
    connection_hang_up(connection);
    proceed(connection);
}

void request_reject(struct request *request)
{
    CONTAINER_OF(request, struct exchange, request)->connection->host->bad_messages++;
    request_drop(request);
}

static void send_reply(struct request *request, const void *data, size_t len, struct buf rest)
{
    struct exchange *exchange = CONTAINER_OF(request, struct exchange, request);
    struct connection *connection = exchange->connection;
    struct buf reply = {0};

    framing_begin(&reply, exchange->bytes.data, exchange->route_len, len + rest.len);
    buf_put(&reply, data, len);
    budget_take(connection->budget, FLOW_OUT, reply.len + rest.len);
    free_message(connection, FLOW_IN, &exchange->bytes);
    exchange->bytes = reply;
    exchange->rest = rest;
    exchange->flow = FLOW_OUT;

    /* Without a reply the peer would wait for ever. */
    if (reply.failed) {
        request_drop(request);
        return;
    }
    struct exchange **end = &connection->replies;
    while (*end)
        end = &(*end)->next;
    *end = exchange;
    connection->host->unanswered--;
    proceed(connection);
}

int connection_open(struct connection_host *host, nng_stream *stream, const struct peer *peer,
                    struct budget *budget, struct connection **out)
{
    struct connection *connection = malloc(sizeof(*connection));
    if (!connection) {
        nng_stream_free(stream);
        return -ENOMEM;
    }
    *connection = (struct connection){
        .host = host,
        .peer = *peer,
        .budget = budget,
        .opened_ns = clock_steady_ns(),
        .in = {nng_stream_recv, on_received, {.run = after_receiving}, .busy = true},
        .out = {nng_stream_send, on_sent, {.run = after_sending}, .busy = true},
    };
    duplex_init(&connection->duplex, stream, host->mailbox);
    if (transfer_init(&connection->in, &connection->duplex) < 0 ||
        transfer_init(&connection->out, &connection->duplex) < 0) {
        free_connection(connection);
        return -ENOMEM;
    }

    nng_aio_set_timeout(connection->in.aio, GREETING_TIMEOUT_MS);
    transfer_move(&connection->out, (char *)REP_GREETING, GREETING_SIZE);
    transfer_move(&connection->in, connection->frame, GREETING_SIZE);
    *out = connection;
    return 0;
}
