/* /metrics and /healthz: docs/prometheus.md. The port and the counters outlive a store. The calls
 * are for the loop's thread. */
#ifndef DAEMON_PUBLISH_METRICS_METRICS_H
#define DAEMON_PUBLISH_METRICS_METRICS_H

#include "daemon/publish/metrics/health.h"
#include "daemon/publish/metrics/ingest_queue.h"
#include "daemon/publish/metrics/meter.h"
#include "daemon/settings.h"

struct metrics;

/* NULL without memory. `settings` and `probe` are borrowed. */
struct metrics *metrics_open(const struct settings *settings, const struct probe *probe,
                             int64_t started_ns);

/* Opens the port, unless it is open. */
int metrics_listen(struct metrics *metrics, const char *address, struct error *error);

/* After ingest is closed. */
void metrics_close(struct metrics *metrics);

void metrics_apply_settings(struct metrics *metrics, const struct settings *settings);

/* The parts are used until the next call. */
void metrics_watch(struct metrics *metrics, struct running_parts parts);

/* What ingest reports to. */
struct meter *metrics_meter(struct metrics *metrics);
struct ingest_queue *metrics_queue(struct metrics *metrics);

#endif
