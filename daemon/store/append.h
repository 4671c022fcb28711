/* Putting new launches into chunks and cells. Writer thread only. */
#ifndef DAEMON_STORE_APPEND_H
#define DAEMON_STORE_APPEND_H

#include "daemon/store/chunk.h"
#include "daemon/store/db.h"

/* Working memory. A zeroed one is ready. */
struct appender {
    struct chunk_codec codec;
    struct entries one_track;
    struct entries scratch;
    struct buf chunk;
};

void appender_free(struct appender *appender);

struct stamp {
    int64_t uid;
    int64_t age_ns; /* the clock of age.h */
};

/* Stores up to CHUNK_LAUNCHES_MAX valid entries, of any tracks and in any order, and empties the
 * list. */
int appender_store(struct appender *appender, struct db *db, struct entries *entries,
                   struct stamp stamp);

#endif
