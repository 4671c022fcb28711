#include "daemon/connection.h"

#include <endian.h>
#include <errno.h>
#include <stdlib.h>

#include <nng/nng.h>

#include "base/buf.h"
#include "base/clock.h"

#define OVER_BUDGET_PATIENCE_NS NS_PER_SECOND
#define REFUSED_LIFE_NS (5 * NS_PER_SECOND)

enum {
    GREETING_SIZE = 8,
    GREETING_TIMEOUT_MS = 10000,
    FRAME_SIZE = 9, /* the byte 1 and a length */
    ID_SIZE = 4,
    ROUTE_MAX = 9 * ID_SIZE, /* the request's id, after one for each device that it passed */
};

static const char rep_greeting[GREETING_SIZE] = {0, 'S', 'P', 0, 0, 0x31, 0, 0};
static const char req_greeting[GREETING_SIZE] = {0, 'S', 'P', 0, 0, 0x30, 0, 0};

/* A request and then its reply. */
struct exchange {
    struct request request;
    struct connection *connection;
    struct exchange *next; /* in the queue of replies */
    struct buf bytes;
    size_t route_len;
    enum flow flow; /* that `bytes` count against */
};

/* Bytes on their way in or out. While it is `busy` it belongs to nng's threads, which carry on by
 * themselves and tell the loop only when a whole message has passed or cannot. */
struct transfer {
    nng_aio *aio;
    char *at;
    size_t left;
    bool failed;
    bool busy;
    _Atomic int64_t since_ns; /* while a body or a reply is on its way; otherwise 0 */
    struct task finished;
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
    nng_stream *stream;
    struct budget *budget;
    int64_t opened_ns;
    atomic_bool abandoned;

    pthread_mutex_t lock; /* keeps a transfer from starting after the close */
    bool closed;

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

static void finish(struct connection *connection, struct transfer *transfer, bool failed)
{
    transfer->failed = failed;
    transfer->since_ns = 0;
    mailbox_post(connection->host->mailbox, &transfer->finished);
}

static void move(struct connection *connection, struct transfer *transfer, void *at, size_t len)
{
    transfer->at = at;
    transfer->left = len;
    nng_aio_set_iov(transfer->aio, 1, &(nng_iov){at, len});

    pthread_mutex_lock(&connection->lock);
    bool closed = connection->closed;
    if (!closed)
        (transfer == &connection->in ? nng_stream_recv : nng_stream_send)(connection->stream,
                                                                          transfer->aio);
    pthread_mutex_unlock(&connection->lock);
    if (closed)
        finish(connection, transfer, true);
}

/* Whether all the bytes have moved. If not, it has gone on or has finished as failed. */
static bool advance(struct connection *connection, struct transfer *transfer)
{
    if (nng_aio_result(transfer->aio) != 0) {
        finish(connection, transfer, true);
        return false;
    }
    size_t moved = nng_aio_count(transfer->aio);
    if (moved == transfer->left)
        return true;
    move(connection, transfer, transfer->at + moved, transfer->left - moved);
    return false;
}

static void await_frame(struct connection *connection)
{
    connection->awaited = AWAIT_FRAME;
    nng_aio_set_timeout(connection->in.aio, NNG_DURATION_INFINITE);
    move(connection, &connection->in, connection->frame, FRAME_SIZE);
}

static void refuse(struct connection *connection)
{
    connection->host->bad_messages++;
    finish(connection, &connection->in, true);
}

static void await_body(struct connection *connection)
{
    char *room = buf_room(&connection->body, connection->announced);
    connection->body.len = connection->announced;
    budget_take(connection->budget, FLOW_IN, connection->body.len);
    connection->awaited = AWAIT_BODY;
    connection->in.since_ns = clock_steady_ns();
    if (room)
        move(connection, &connection->in, room, connection->body.len);
    else
        finish(connection, &connection->in, true);
}

static void read_frame(struct connection *connection)
{
    uint64_t len;
    memcpy(&len, connection->frame + 1, sizeof(len));
    len = be64toh(len);
    if (connection->frame[0] != 1 || len < ID_SIZE ||
        len > connection->host->message_max + ROUTE_MAX) {
        refuse(connection);
        return;
    }

    connection->announced = len;
    connection->awaited = AWAIT_BUDGET;
    if (budget_admits(connection->budget, len))
        await_body(connection);
    else
        finish(connection, &connection->in, false);
}

/* These two run on nng's threads. */
static void on_received(void *argument)
{
    struct connection *connection = argument;
    if (!advance(connection, &connection->in))
        return;

    if (connection->awaited == AWAIT_BODY)
        finish(connection, &connection->in, false);
    else if (connection->awaited == AWAIT_FRAME)
        read_frame(connection);
    else if (memcmp(connection->frame, req_greeting, GREETING_SIZE) == 0)
        await_frame(connection);
    else
        refuse(connection);
}

static void on_sent(void *argument)
{
    struct connection *connection = argument;
    if (advance(connection, &connection->out))
        finish(connection, &connection->out, false);
}

/* A closed connection passes too, and fails at once. */
static void admit_waiting(struct connection_host *host)
{
    for (struct connection **at = &host->waiting; *at;) {
        struct connection *connection = *at;
        if (connection->closed || budget_admits(connection->budget, connection->announced)) {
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
    nng_aio_free(connection->in.aio);
    nng_aio_free(connection->out.aio);
    nng_stream_free(connection->stream);
    pthread_mutex_destroy(&connection->lock);
    free(connection);
}

static void free_exchange(struct exchange *exchange)
{
    exchange->connection->exchanges--;
    free_message(exchange->connection, exchange->flow, &exchange->bytes);
    free(exchange);
}

void connection_hang_up(struct connection *connection)
{
    pthread_mutex_lock(&connection->lock);
    if (!connection->closed)
        nng_stream_close(connection->stream);
    connection->closed = true;
    pthread_mutex_unlock(&connection->lock);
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
        move(connection, &connection->out, reply->data, reply->len);
    }
    if (!connection->in.busy && !connection->closed &&
        connection->exchanges < connection->host->requests_max) {
        connection->in.busy = true;
        await_frame(connection);
    }
    if (!connection->in.busy && !connection->out.busy && connection->exchanges == 0) {
        connection->host->on_gone(connection->host, &connection->peer);
        free_connection(connection);
    }
}

/* The ids before the body, of which only the last has its top bit set. 0 if there are none. */
static size_t route_len_of(const struct buf *body)
{
    for (size_t len = ID_SIZE; len <= body->len && len <= ROUTE_MAX; len += ID_SIZE)
        if (body->data[len - ID_SIZE] & 0x80)
            return len;
    return 0;
}

static struct exchange *take_request(struct connection *connection)
{
    const struct buf *body = &connection->body;
    size_t route_len = route_len_of(body);
    if (route_len == 0 || body->len - route_len > connection->host->message_max) {
        connection->host->bad_messages++;
        return NULL;
    }

    struct exchange *exchange = malloc(sizeof(*exchange));
    if (!exchange)
        return NULL;
    *exchange = (struct exchange){
        .request = {connection->peer, body->data + route_len, body->len - route_len,
                    &connection->abandoned},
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

    if (connection->greeted) {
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

void request_reply(struct request *request, const void *data, size_t len)
{
    struct exchange *exchange = CONTAINER_OF(request, struct exchange, request);
    struct connection *connection = exchange->connection;
    uint64_t wire_len = htobe64(exchange->route_len + len);
    struct buf reply = {0};

    buf_putc(&reply, 1);
    buf_put(&reply, &wire_len, sizeof(wire_len));
    buf_put(&reply, exchange->bytes.data, exchange->route_len);
    buf_put(&reply, data, len);
    budget_take(connection->budget, FLOW_OUT, reply.len);
    free_message(connection, FLOW_IN, &exchange->bytes);
    exchange->bytes = reply;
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
        .stream = stream,
        .budget = budget,
        .opened_ns = clock_steady_ns(),
        .in = {.busy = true, .finished.run = after_receiving},
        .out = {.busy = true, .finished.run = after_sending},
    };
    pthread_mutex_init(&connection->lock, NULL);
    if (nng_aio_alloc(&connection->in.aio, on_received, connection) != 0 ||
        nng_aio_alloc(&connection->out.aio, on_sent, connection) != 0) {
        free_connection(connection);
        return -ENOMEM;
    }

    nng_aio_set_timeout(connection->in.aio, GREETING_TIMEOUT_MS);
    move(connection, &connection->out, (char *)rep_greeting, GREETING_SIZE);
    move(connection, &connection->in, connection->frame, GREETING_SIZE);
    *out = connection;
    return 0;
}
