/* The store and what works on it, put together and taken apart in order. The loop's thread only. */
#ifndef DAEMON_PARTS_H
#define DAEMON_PARTS_H

#include "daemon/ingest/ingest.h"
#include "daemon/publish/clickhouse.h"
#include "daemon/publish/metrics/metrics.h"
#include "daemon/recovery.h"
#include "daemon/remote/gateway.h"
#include "daemon/settings.h"
#include "daemon/store/durability.h"
#include "daemon/store/upkeep.h"

/* Its owner sets the first four, and zeroes the rest. A read-only daemon has no writing parts. */
struct parts {
    const struct settings *settings;
    uv_loop_t *loop;
    struct mailbox *mailbox;
    int64_t started_ns;

    struct metrics *metrics; /* only with metrics-listen */
    struct store *store;
    struct recovery *recovery; /* only for a store that is unattended */
    struct writer *writer;
    struct durability *durability;
    struct upkeep *upkeep;
    struct clickhouse *clickhouse;
    struct ingest *ingest;
    struct admins *admins;
    struct server *server;
    struct gateway *gateway; /* only with remote-listen */
    struct probe probe;
};

/* parts_stop() is needed after a failure too. */
int parts_start(struct parts *parts, struct error *error);
void parts_stop(struct parts *parts);

/* Hands each part the settings that a reload can change: once before the first connection is taken,
 * and after each reload. */
void parts_apply_settings(struct parts *parts);

/* Reads again the files that the settings name. A part whose files are bad keeps what it had. */
int parts_reload_files(struct parts *parts, struct error *error);

void parts_start_probe(struct parts *parts);

/* Retires the store and opens it anew. To producers and askers this looks like a restart. */
int parts_reopen_store(struct parts *parts, struct error *error);

#endif
