/* Exactly-once ingest: applying a producer's batch at its position, and noting who has left.
 * Writer thread only, inside a transaction. */
#ifndef DAEMON_STORE_PRODUCERS_H
#define DAEMON_STORE_PRODUCERS_H

#include "daemon/origin.h"
#include "daemon/store/db.h"
#include "daemon/store/receipt.h"
#include "proto/wire.h"

struct producers;

struct batch {
    int64_t uid;
    int64_t pid; /* 0: not known */
    uint32_t connection;
    const void *data; /* at most WIRE_MESSAGE_MAX bytes */
    size_t len;
    const char *const *demangled; /* for each name record in turn, or NULL; each may be NULL */
    struct origin origin;         /* read only from a new producer's first batch */
    int64_t age_ns;               /* the clock of age.h */
    size_t left_out;              /* bytes at the end that wait for another transaction */
    struct receipt *receipt;      /* NULL, or one to fill in */
};

/* `node` is the host of every process that is not imported. It is borrowed. */
int producers_open(const char *node, struct producers **out);
void producers_close(struct producers *producers);

/* Fills in the acknowledgement to send once the transaction is committed. After a failure, what was
 * written must be undone: -EBADMSG is a batch that breaks a rule, and -ESTALE one that uses a
 * handle that is not defined. */
int producers_apply(struct producers *producers, struct db *db, const struct batch *batch,
                    int64_t now_ns, struct wire_ack *ack);

/* Something was undone, so nothing that is remembered can be trusted. */
void producers_forget(struct producers *producers);

/* Marks the processes that were running on a connection as having said no goodbye, until they are
 * heard from again. Connection 0 stands for all those of earlier daemons. */
int producers_depart(struct producers *producers, struct db *db, uint32_t connection,
                     int64_t now_ns);

#endif
