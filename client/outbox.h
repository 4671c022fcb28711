/* The batch in flight, and where the producer stands. This is the client's half of "exactly once":
 * a launch gets its number when it enters a batch, the batch does not change until it is
 * acknowledged, and only then is the launch's memory freed. Sender thread only. */
#ifndef CLIENT_OUTBOX_H
#define CLIENT_OUTBOX_H

#include "client/catalog.h"
#include "proto/wire.h"

struct kstat_client;

struct outbox {
    struct wire_header next;       /* of the next batch */
    int64_t stored_before;         /* of an import: kstatd has the launches below this */
    bool introduced;               /* kstatd has the process record */
    struct catalog_entry *defined; /* the last one sent */

    struct wire_writer batch; /* `len` is 0 while there is none */
    uint64_t launches;        /* in it */
    bool drained;             /* it holds all that was left of the backlog, and any goodbye */
    uint8_t *memory;          /* WIRE_MESSAGE_MAX bytes */
};

/* Starts as a new producer. What was sent but not acknowledged will be sent again. */
void outbox_start(struct kstat_client *client);

/* Makes the next batch from the holes, the new definitions and the pool's backlog. A `goodbye`
 * other than 0 follows the last of them. */
void outbox_fill(struct kstat_client *client, enum wire_goodbye goodbye);

/* The batch is stored, and kstatd is at `position`. */
void outbox_commit(struct kstat_client *client, int64_t position);

#endif
