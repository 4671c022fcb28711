#include "daemon/ingest/ingest.h"

#include <inttypes.h>
#include <stdlib.h>

#include "daemon/ingest/attribution.h"
#include "daemon/ingest/naming.h"
#include "daemon/log.h"
#include "daemon/publish/metrics/metrics.h"
#include "daemon/store/producers.h"
#include "demangler/demangler.h"

enum {
    BATCHES_MAX = 1, /* of one connection, taken and not yet acknowledged */
    RETRY_MS = 1000,
};

#define BAD_MESSAGE_LOG_PERIOD_NS NS_PER_MINUTE

struct ingest {
    struct mailbox *mailbox;
    struct writer *writer;
    struct producers *producers; /* the writer's thread only */
    struct attribution *attribution;
    struct naming *naming;
    struct endpoint *endpoint;
    struct metrics *metrics; /* NULL: they are off */
    int64_t quiet_until_ns;

    size_t departures; /* with the writer */
    struct task *failed_departures;
    uv_timer_t retry;
};

struct arrival {
    struct ingest *ingest;
    struct request *request;
    bool has_mangled_names;
    struct attribution_job attribution;
    struct naming_job naming;
    struct write_job write;
    struct task answer;
    struct wire_ack ack;

    /* Only with metrics. */
    struct receipt receipt;
    int64_t queued_ns; /* 0 for a batch without records */
};

struct departure {
    struct ingest *ingest;
    uint32_t connection;
    int64_t when_ns;
    struct write_job write;
    struct task finish;
};

static void reject(struct ingest *ingest, struct request *request)
{
    int64_t now_ns = clock_steady_ns();
    if (now_ns >= ingest->quiet_until_ns) {
        ingest->quiet_until_ns = now_ns + BAD_MESSAGE_LOG_PERIOD_NS;
        log_line(LOG_LEVEL_WARNING,
                 "pid %" PRId64 " of uid %" PRId64 " sent a malformed batch and was disconnected; "
                 "'kstatctl status' counts them all",
                 request->peer.pid, request->peer.uid);
    }
    request_reject(request);
}

static void acknowledge(struct request *request, const struct wire_ack *ack)
{
    uint8_t bytes[WIRE_ACK_SIZE];
    wire_write_ack(bytes, ack);
    request_reply(request, bytes, sizeof(bytes));
}

static void answer_arrival(struct task *task)
{
    struct arrival *arrival = CONTAINER_OF(task, struct arrival, answer);
    int status = arrival->write.status;

    if (status < 0)
        arrival->ack =
            (struct wire_ack){.status = status == -ESTALE ? WIRE_START_OVER : WIRE_TRY_LATER};
    if (status == -EBADMSG)
        reject(arrival->ingest, arrival->request);
    else
        acknowledge(arrival->request, &arrival->ack);
    naming_job_free(&arrival->naming);
    free(arrival);
}

static int apply_arrival(struct write_job *job, struct db *db)
{
    struct arrival *arrival = CONTAINER_OF(job, struct arrival, write);
    const struct request *request = arrival->request;
    struct batch batch = {
        .uid = request->peer.uid,
        .pid = request->peer.pid,
        .connection = request->peer.connection,
        .data = request->data,
        .len = request->len,
        .demangled = (const char *const *)arrival->naming.names,
        .origin = arrival->attribution.origin,
        .age_ns = writer_age_ns(arrival->ingest->writer),
        .left_out = job->left_out,
        .receipt = job->committed ? &arrival->receipt : NULL,
    };
    return producers_apply(arrival->ingest->producers, db, &batch, clock_wall_ns(), &arrival->ack);
}

static void undo_arrival(struct write_job *job)
{
    producers_forget(CONTAINER_OF(job, struct arrival, write)->ingest->producers);
}

static void meter_arrival(struct write_job *job, struct db *db)
{
    struct arrival *arrival = CONTAINER_OF(job, struct arrival, write);
    if (job->status < 0)
        receipt_void(&arrival->receipt);
    meter_count(metrics_meter(arrival->ingest->metrics), db, &arrival->receipt,
                arrival->request->peer.connection);
}

static void begin_metering(struct arrival *arrival)
{
    arrival->write.committed = meter_arrival;
    if (!arrival->write.grows)
        return;
    arrival->queued_ns = clock_steady_ns();
    ingest_queue_enter(metrics_queue(arrival->ingest->metrics), arrival->write.size);
}

static void after_write(struct task *task)
{
    struct arrival *arrival = CONTAINER_OF(task, struct arrival, write.done);
    if (arrival->queued_ns)
        ingest_queue_leave(metrics_queue(arrival->ingest->metrics), arrival->write.size,
                           arrival->write.status, clock_steady_ns() - arrival->queued_ns);
    entries_free(&arrival->receipt.entries);
    mailbox_post(arrival->ingest->mailbox, &arrival->answer);
}

static void after_naming(struct task *task)
{
    struct arrival *arrival = CONTAINER_OF(task, struct arrival, naming.done);
    writer_submit(arrival->ingest->writer, &arrival->write);
}

static void name_and_write(struct arrival *arrival)
{
    if (arrival->has_mangled_names)
        naming_submit(arrival->ingest->naming, &arrival->naming);
    else
        writer_submit(arrival->ingest->writer, &arrival->write);
}

static void after_attribution(struct task *task)
{
    name_and_write(CONTAINER_OF(task, struct arrival, attribution.done));
}

struct contents {
    bool live_process;
    bool mangled_names;
};

/* Returns 0, or what is wrong with the batch's form. */
static int inspect(const struct request *request, struct contents *has)
{
    struct bytes in = bytes_over(request->data, request->len);
    struct wire_header header;
    struct wire_record record;

    int rc = wire_read_header(&in, &header);
    while (rc >= 0 && (rc = wire_read(&in, &record)) > 0) {
        if (record.type == WIRE_PROCESS)
            has->live_process |= !record.process.imported;
        if (record.type == WIRE_NAME)
            has->mangled_names |= demangler_wants(record.name.text.data, record.name.text.len);
    }
    return rc;
}

static void on_request(void *context, struct request *request)
{
    struct ingest *ingest = context;
    struct contents has = {0};
    int rc = inspect(request, &has);
    if (rc == -EBADMSG) {
        reject(ingest, request);
        return;
    }
    struct arrival *arrival = rc < 0 ? NULL : malloc(sizeof(*arrival));
    if (!arrival) {
        acknowledge(request,
                    &(struct wire_ack){.status = rc < 0 ? WIRE_UNSUPPORTED : WIRE_TRY_LATER});
        return;
    }

    *arrival = (struct arrival){
        .ingest = ingest,
        .request = request,
        .has_mangled_names = has.mangled_names,
        .attribution = {.done.run = after_attribution, .peer = &request->peer},
        .naming = {.done.run = after_naming, .data = request->data, .len = request->len},
        .write = {.done.run = after_write,
                  .apply = apply_arrival,
                  .undone = undo_arrival,
                  .grows = request->len > WIRE_HEADER_SIZE,
                  .polls = request->len == WIRE_HEADER_SIZE,
                  .size = request->len},
        .answer.run = answer_arrival,
    };
    if (ingest->metrics)
        begin_metering(arrival);
    if (has.live_process)
        attribution_submit(ingest->attribution, &arrival->attribution);
    else
        name_and_write(arrival);
}

static int apply_departure(struct write_job *job, struct db *db)
{
    struct departure *departure = CONTAINER_OF(job, struct departure, write);
    return producers_depart(departure->ingest->producers, db, departure->connection,
                            departure->when_ns);
}

static void after_departure(struct task *task)
{
    struct departure *departure = CONTAINER_OF(task, struct departure, write.done);
    if (departure->ingest->metrics && departure->write.status == 0)
        meter_depart(metrics_meter(departure->ingest->metrics), departure->connection);
    mailbox_post(departure->ingest->mailbox, &departure->finish);
}

static void submit_departure(struct departure *departure)
{
    departure->ingest->departures++;
    writer_submit(departure->ingest->writer, &departure->write);
}

static struct departure *take_failed(struct ingest *ingest)
{
    struct task *task = ingest->failed_departures;
    if (!task)
        return NULL;
    ingest->failed_departures = task->next;
    return CONTAINER_OF(task, struct departure, finish);
}

static void retry_departures(uv_timer_t *timer)
{
    struct ingest *ingest = CONTAINER_OF(timer, struct ingest, retry);
    for (struct departure *departure; (departure = take_failed(ingest));)
        submit_departure(departure);
}

/* One that is not written would leave a dead process shown as running and whole. */
static void finish_departure(struct task *task)
{
    struct departure *departure = CONTAINER_OF(task, struct departure, finish);
    struct ingest *ingest = departure->ingest;

    ingest->departures--;
    if (departure->write.status == 0) {
        free(departure);
        return;
    }
    task->next = ingest->failed_departures;
    ingest->failed_departures = task;
    if (!uv_is_active((uv_handle_t *)&ingest->retry))
        uv_timer_start(&ingest->retry, retry_departures, RETRY_MS, 0);
}

static void on_gone(void *context, uint32_t connection)
{
    struct departure *departure = malloc(sizeof(*departure));
    if (!departure) {
        log_line(LOG_LEVEL_ERROR, "out of memory: a process that ended may be shown as running");
        return;
    }
    *departure = (struct departure){
        .ingest = context,
        .connection = connection,
        .when_ns = clock_wall_ns(),
        .write = {.done.run = after_departure, .apply = apply_departure},
        .finish.run = finish_departure,
    };
    submit_departure(departure);
}

static void free_ingest(uv_handle_t *retry)
{
    free(CONTAINER_OF(retry, struct ingest, retry));
}

static void wait_for_departures(struct ingest *ingest)
{
    while (ingest->departures)
        uv_run(ingest->mailbox->wake.loop, UV_RUN_ONCE);
}

int ingest_open(struct mailbox *mailbox, struct writer *writer, const char *path, const char *node,
                struct metrics *metrics, struct ingest **out, struct error *error)
{
    struct ingest *ingest = calloc(1, sizeof(*ingest));
    if (!ingest)
        return error_set(error, -ENOMEM, "out of memory");
    ingest->mailbox = mailbox;
    ingest->writer = writer;
    ingest->metrics = metrics;
    uv_timer_init(mailbox->wake.loop, &ingest->retry);

    int rc = producers_open(node, &ingest->producers);
    if (rc == 0)
        rc = attribution_start(&ingest->attribution);
    if (rc == 0)
        rc = naming_start(&ingest->naming);
    if (rc < 0) {
        ingest_close(ingest);
        return error_set(error, rc, "cannot start ingest: %s", strerror(-rc));
    }

    /* Whoever was running under the last daemon is missing until it is heard from. */
    on_gone(ingest, 0);
    wait_for_departures(ingest);

    struct endpoint_options options = {
        path, WIRE_MESSAGE_MAX, BATCHES_MAX, ingest, on_request, on_gone, 0};
    rc = endpoint_open(mailbox, &options, &ingest->endpoint, error);
    if (rc < 0)
        ingest_close(ingest);
    else
        *out = ingest;
    return rc;
}

void ingest_close(struct ingest *ingest)
{
    if (ingest->endpoint)
        endpoint_close(ingest->endpoint);
    wait_for_departures(ingest);
    for (struct departure *departure; (departure = take_failed(ingest));)
        free(departure);
    if (ingest->attribution)
        attribution_stop(ingest->attribution);
    if (ingest->naming)
        naming_stop(ingest->naming);
    if (ingest->metrics)
        meter_forget_store(metrics_meter(ingest->metrics));
    if (ingest->producers)
        producers_close(ingest->producers);
    uv_close((uv_handle_t *)&ingest->retry, free_ingest);
}

struct endpoint *ingest_endpoint(struct ingest *ingest)
{
    return ingest->endpoint;
}
