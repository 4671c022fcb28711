/* A client's parts, in the order in which a launch meets them. */
#ifndef CLIENT_CLIENT_H
#define CLIENT_CLIENT_H

#include <kstat/kstat.h>

#include "client/channel.h"
#include "client/handles.h"
#include "client/lanes.h"
#include "client/ledger.h"
#include "client/outbox.h"
#include "client/pool.h"
#include "client/sender.h"
#include "client/setup.h"

enum pause_reason {
    PAUSED_BY_PROGRAM = 1 << 0,
    PAUSED_BY_DAEMON = 1 << 1,
    PAUSED_FOR_GOOD = 1 << 2, /* KSTAT_DISABLE */
};

struct kstat_client {
    atomic_uint paused;        /* enum pause_reason; changed under the lock */
    _Atomic int64_t paused_ns; /* when that last stopped being 0 */
    atomic_int failure;        /* of an import: the negative errno that ended it */
    struct handles handles;
    struct lanes lanes;
    struct pool pool;
    struct ledger ledger;
    struct outbox outbox;
    struct channel channel;
    struct sender sender;
    struct setup setup;

    /* Of an import. */
    int64_t patience_ns;      /* how long it waits while nothing is acknowledged */
    _Atomic uint64_t flushed; /* 1 + the launches at the last flush that succeeded */

    _Atomic uint64_t stored;
    _Atomic uint64_t already_stored;
    _Atomic uint64_t refused;
    _Atomic uint64_t connections;

    struct kstat_client *next; /* in the roster, under the lock */
};

/* These take the lock. */
void client_set_paused(struct kstat_client *client, enum pause_reason reason, bool paused);
struct lane_totals client_totals(struct kstat_client *client);

/* Whether kstatd has every launch, drop and pause. */
bool client_is_stored(struct kstat_client *client);

#endif
