/* What one transaction stored for the first time of one live process. It is a fact only once that
 * transaction is committed. */
#ifndef DAEMON_STORE_RECEIPT_H
#define DAEMON_STORE_RECEIPT_H

#include "daemon/store/entries.h"

/* A zeroed one is empty. Its owner frees `entries`. */
struct receipt {
    uint64_t producer;  /* a hash of its uid and id, set also if the batch fails */
    int64_t process_id; /* 0 for an import, and for a producer that has to start over */
    bool running;
    bool has_holes;
    int64_t dropped[HOLE_CAUSES];
    struct entries entries;
};

/* Empties it, but for its producer. */
void receipt_void(struct receipt *receipt);

void receipt_begin(struct receipt *receipt, int64_t uid, const uint8_t *producer);

/* Copies the launches. Returns 0 or -ENOMEM. */
int receipt_take(struct receipt *receipt, int64_t process_id, bool running,
                 const struct entries *entries);

#endif
