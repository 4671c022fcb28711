/* Counts what ingest has committed, and keeps it in memory for scrapes. It outlives a store.
 *
 * The store is read before the lock is taken, so a disk that hangs holds up no scrape. */
#ifndef DAEMON_PUBLISH_METRICS_METER_H
#define DAEMON_PUBLISH_METRICS_METER_H

#include "daemon/probe/probe.h"
#include "daemon/publish/metrics/activity.h"
#include "daemon/store/db.h"
#include "daemon/store/receipt.h"

struct meter;

/* NULL without memory. `probe` is borrowed. */
struct meter *meter_open(const struct probe *probe);
void meter_close(struct meter *meter);

/* Any thread. They hold from the next batch or scrape, and are needed before the first. */
void meter_set_limits(struct meter *meter, const struct activity_limits *limits);

/* The writer's thread, after a commit. It sorts the receipt's launches. */
void meter_count(struct meter *meter, struct db *db, struct receipt *receipt, uint32_t connection);

/* The same. Connection 0 stands for all. */
void meter_depart(struct meter *meter, uint32_t connection);

/* The store is being closed, and the writer will call no more. Its processes have ended. */
void meter_forget_store(struct meter *meter);

/* Any thread. */
void meter_show(struct meter *meter, struct buf *out);

#endif
