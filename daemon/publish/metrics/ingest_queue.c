#include "daemon/publish/metrics/ingest_queue.h"

#include <stdio.h>

#include "base/clock.h"
#include "daemon/publish/metrics/exposition.h"

static const int64_t bounds_us[LATENCY_BOUNDS] = {
    500, 1000, 2500, 5000, 10000, 25000, 50000, 100000, 250000, 1000000, 2500000, 10000000,
};

void ingest_queue_enter(struct ingest_queue *queue, size_t bytes)
{
    queue->batches++;
    queue->bytes += (int64_t)bytes;
}

void ingest_queue_leave(struct ingest_queue *queue, size_t bytes, int status, int64_t waited_ns)
{
    queue->batches--;
    queue->bytes -= (int64_t)bytes;
    if (status < 0) {
        queue->deferred += status != -EBADMSG && status != -ESTALE;
        return;
    }
    size_t bucket = 0;
    while (bucket < LATENCY_BOUNDS && waited_ns > bounds_us[bucket] * NS_PER_US)
        bucket++;
    queue->committed[bucket]++;
    queue->waited_us += waited_ns / NS_PER_US;
}

static void put_latency(const struct ingest_queue *queue, struct buf *out)
{
    struct family family = {out, "kstat_commit_latency_seconds",
                            "From the arrival of a batch until it is committed.",
                            .type = "histogram"};
    int64_t count = 0;
    for (size_t i = 0; i <= LATENCY_BOUNDS; i++) {
        char label[32] = "le=\"+Inf\"";
        if (i < LATENCY_BOUNDS)
            (void)snprintf(label, sizeof(label), "le=\"%g\"", (double)bounds_us[i] / 1e6);
        count += queue->committed[i];
        family_put_part(&family, "_bucket", LABELS(label), (double)count);
    }
    family_put_part(&family, "_sum", NULL, (double)queue->waited_us / 1e6);
    family_put_part(&family, "_count", NULL, (double)count);
}

void ingest_queue_show(const struct ingest_queue *queue, struct buf *out)
{
    family_put_alone(out, "kstat_queued_batches", "Batches that wait to be committed.",
                     (double)queue->batches);
    family_put_alone(out, "kstat_queued_bytes", "The size of those batches.", (double)queue->bytes);
    family_put_alone(out, "kstat_deferred_batches_total",
                     "Batches that could not be written, and wait in their processes.",
                     (double)queue->deferred);
    put_latency(queue, out);
}
