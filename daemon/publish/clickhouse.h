/* The thread that sends minute rollups to ClickHouse. Nothing waits for it. */
#ifndef DAEMON_PUBLISH_CLICKHOUSE_H
#define DAEMON_PUBLISH_CLICKHOUSE_H

#include "daemon/publish/clickhouse_target.h"
#include "daemon/store/writer.h"

struct clickhouse;

/* It is off, with no thread, until it is given a target. `node` must outlive it. */
int clickhouse_open(struct store *store, struct writer *writer, const char *node,
                    struct clickhouse **out);

/* Breaks off a request that is under way, and starts afresh. It does not wait. */
void clickhouse_aim(struct clickhouse *sender, const struct clickhouse_target *target);

/* Before the writer stops. What is unsent stays for the next start. */
void clickhouse_close(struct clickhouse *sender);

#endif
