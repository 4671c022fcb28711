/* Taking one batch after another to ClickHouse, and settling what it acknowledges. */
#ifndef DAEMON_PUBLISH_CLICKHOUSE_COURIER_H
#define DAEMON_PUBLISH_CLICKHOUSE_COURIER_H

#include "daemon/publish/clickhouse_batch.h"
#include "daemon/publish/clickhouse_http.h"
#include "daemon/store/writer.h"

/* Its owner sets the first five, zeroes the rest, and calls courier_forget(). */
struct courier {
    struct db *db;
    struct writer *writer;
    const char *node;
    const struct clickhouse_target *target;
    const atomic_bool *interrupted;

    struct bookmark place;
    size_t parcels_max; /* in the next batch */
    struct idmap named;
    int64_t named_since_ns;
    struct idmap refused;
    struct error complaint; /* the last that was logged */
};

/* One batch. Returns whether another should follow soon. A failure is reported as a fault. */
bool courier_deliver(struct courier *courier);

/* Starts afresh: names are sent again, and refused rows get another try. It frees all memory. */
void courier_forget(struct courier *courier);

#endif
