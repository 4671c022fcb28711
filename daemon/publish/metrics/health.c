#include "daemon/publish/metrics/health.h"

#include <stdio.h>

#include "daemon/faults.h"
#include "daemon/publish/clickhouse_counts.h"
#include "daemon/publish/metrics/exposition.h"
#include "proto/record.h"

bool health_is_good(const struct health *health, struct error *why)
{
    const struct running_parts *parts = &health->parts;
    struct fault fault;
    if (!parts->store)
        error_format(why, "the database is being opened or closed");
    else if (parts->writer && writer_is_stuck(parts->writer, health->stuck_after_ns))
        error_format(why, "the writer is stuck: one write has lasted longer than health-timeout");
    else if (fault_get(FAULT_WRITE, &fault))
        *why = fault.first;
    else
        return true;
    return false;
}

static void put_identity(const struct health *health, struct buf *out)
{
    struct family info = {out, "kstat_build_info", .help = "Always 1."};
    struct buf labels = {0};
    label_put(&labels, "version", KSTAT_VERSION, LABEL_MAX);
    label_put(&labels, "node_name", health->node, LABEL_MAX);
    family_put(&info, LABELS(buf_text(&labels)), 1);
    out->failed |= labels.failed;
    buf_free(&labels);
    family_put_alone(out, "kstat_start_time_seconds", "When kstatd started, since the Unix epoch.",
                     (double)health->started_ns / (double)NS_PER_SECOND);
}

static void put_faults(struct buf *out)
{
    struct family faults = {out, "kstat_fault", .help = "1 while the fault stands."};
    for (enum fault_kind kind = 0; kind < FAULT_KINDS; kind++) {
        char label[64];
        (void)snprintf(label, sizeof(label), "fault=\"%s\"", fault_name(kind));
        family_put(&faults, LABELS(label), fault_get(kind, NULL));
    }
}

static void put_parts(const struct running_parts *parts, struct buf *out)
{
    if (parts->store)
        family_put_alone(out, "kstat_database_bytes", "The size of the database with its WAL.",
                         (double)(store_file_bytes(parts->store) + store_wal_bytes(parts->store)));
    struct room room = parts->writer ? writer_room(parts->writer) : (struct room){0};
    if (room.max_size)
        family_put_alone(out, "kstat_database_limit_bytes",
                         "What it may take: max-size, or less for min-free.", (double)room.budget);
    family_put_alone(out, "kstat_clients", "Connections to the ingest socket.",
                     parts->ingest ? (double)endpoint_connections(parts->ingest) : 0);
}

static void put_clickhouse(struct buf *out)
{
    struct clickhouse_counts counts;
    if (!clickhouse_counts(&counts))
        return;
    family_put_alone(out, "kstat_clickhouse_backlog_launches",
                     "Launches that are rolled up, and wait to be sent.", (double)counts.backlog);
    family_put_alone(out, "kstat_clickhouse_sent_launches_total",
                     "Launches that ClickHouse has acknowledged.", (double)counts.sent);
    family_put_alone(out, "kstat_clickhouse_lost_launches_total",
                     "Launches that left the store before they were sent.", (double)counts.lost);
}

void health_show(const struct health *health, struct buf *out)
{
    struct error why;
    put_identity(health, out);
    family_put_alone(out, "kstat_healthy", "1 while /healthz answers 200.",
                     health_is_good(health, &why));
    put_faults(out);
    put_parts(&health->parts, out);
    put_clickhouse(out);
}
