/* What is wrong with the daemon now, or went wrong while it ran. Each fault is logged once, when it
 * begins, and `kstatctl status` shows it until it ends. Any thread. */
#ifndef DAEMON_FAULTS_H
#define DAEMON_FAULTS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

enum fault_kind {
    FAULT_WRITE,            /* the database cannot be written */
    FAULT_DAMAGED_CHUNK,    /* one failed its checksum */
    FAULT_CONFIG,           /* a reload was refused */
    FAULT_HIDDEN_PEERS,     /* a process's pid or cgroups could not be seen */
    FAULT_ADMIN_GROUP,      /* it cannot be looked up */
    FAULT_DAMAGED_DATABASE, /* one has been set aside, and is still there */
    FAULT_SYNC,             /* the WAL cannot be synced */
    FAULT_CLOCK_FORWARD,    /* the wall clock stepped, within the last hour */
    FAULT_CLOCK_BACK,
    FAULT_TOTALS_CUT,         /* rollups are deleted for want of room */
    FAULT_CERTIFICATE,        /* the node's own is near its end */
    FAULT_CLICKHOUSE,         /* rollups cannot be sent */
    FAULT_CLICKHOUSE_REFUSED, /* some are set aside */
    FAULT_CLICKHOUSE_GAP,     /* some were lost, within the last day */
    FAULT_KINDS,
};

struct fault {
    const char *name; /* in JSON: "damaged_chunk" */
    int64_t since_ns;
    int64_t count; /* how often it has been raised since */
    struct error first;
};

/* Every user can read the message, so it tells nothing of anyone's processes. */
void fault_raise(enum fault_kind kind, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Likewise, but the fault begins anew if it was standing with another message. */
void fault_restate(enum fault_kind kind, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Logs `news` if the fault was standing. */
void fault_clear(enum fault_kind kind, const char *news);

const char *fault_name(enum fault_kind kind);

/* Whether it is standing. `out` may be NULL. */
bool fault_get(enum fault_kind kind, struct fault *out);

#endif
