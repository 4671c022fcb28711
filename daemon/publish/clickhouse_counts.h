/* How sending to ClickHouse stands, as of a second ago at most while no request is under way. */
#ifndef DAEMON_PUBLISH_CLICKHOUSE_COUNTS_H
#define DAEMON_PUBLISH_CLICKHOUSE_COUNTS_H

#include <stdbool.h>
#include <stdint.h>

/* In launches. The last two are over the life of the database. */
struct clickhouse_counts {
    int64_t backlog; /* rolled up, and not acknowledged yet */
    int64_t sent;
    int64_t lost; /* gone from the store before they were acknowledged */
};

/* Returns false while sending is off. Any thread, at any time; it does not wait for the store. */
bool clickhouse_counts(struct clickhouse_counts *out);

/* For the sender. NULL: it is off. */
void clickhouse_counts_set(const struct clickhouse_counts *counts);

#endif
