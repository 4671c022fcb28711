/* The batches between their arrival and their answer. Any thread; nothing here waits. */
#ifndef DAEMON_PUBLISH_METRICS_INGEST_QUEUE_H
#define DAEMON_PUBLISH_METRICS_INGEST_QUEUE_H

#include <stdatomic.h>

#include "base/buf.h"

enum {
    LATENCY_BOUNDS = 12,
};

/* A zeroed one is empty. */
struct ingest_queue {
    _Atomic int64_t batches;
    _Atomic int64_t bytes;
    _Atomic int64_t deferred;
    _Atomic int64_t waited_us;
    _Atomic int64_t committed[LATENCY_BOUNDS + 1]; /* by how long they waited */
};

void ingest_queue_enter(struct ingest_queue *queue, size_t bytes);

/* `status` is that of its write. */
void ingest_queue_leave(struct ingest_queue *queue, size_t bytes, int status, int64_t waited_ns);

void ingest_queue_show(const struct ingest_queue *queue, struct buf *out);

#endif
