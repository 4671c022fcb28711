/* How kstatd itself is doing. Any thread. */
#ifndef DAEMON_PUBLISH_METRICS_HEALTH_H
#define DAEMON_PUBLISH_METRICS_HEALTH_H

#include "base/buf.h"
#include "daemon/endpoint.h"
#include "daemon/store/writer.h"

/* What is running now. All is NULL while no store is open, and the last two also while it is not
 * being written. */
struct running_parts {
    struct store *store;
    struct writer *writer;
    struct endpoint *ingest;
};

struct health {
    const char *node;
    int64_t started_ns;
    int64_t stuck_after_ns;
    struct running_parts parts;
};

/* Whether launches can be stored, or are not meant to be; if not, why. It does not use the disk. */
bool health_is_good(const struct health *health, struct error *why);

void health_show(const struct health *health, struct buf *out);

#endif
