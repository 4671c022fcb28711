/* Rolling up a cell: its new chunks become a segment, are merged, and its busy time is kept.
 *
 * All is computed from a snapshot on a reading connection and then written in one job, so ingest
 * does not wait for it, and a crash leaves the cell either as it was or done. */
#ifndef DAEMON_STORE_ROLLUP_H
#define DAEMON_STORE_ROLLUP_H

#include "daemon/store/busy.h"
#include "daemon/store/merge.h"

enum {
    /* One pass takes about this many launches, which bounds its memory and its transaction. */
    ROLLUP_LAUNCHES = 1 << 20,
};

/* A zeroed one is ready. */
struct rollup {
    struct cell cell;
    int64_t through;  /* the id of the last chunk taken */
    int64_t launches; /* in those taken */
    bool damaged;
    struct buf segment;
    struct merge merge;
    struct busy_rows busy;
};

void rollup_free(struct rollup *rollup);

/* Inside a read transaction. Returns -ESTALE if the cell has nothing pending. */
int rollup_prepare(struct rollup *rollup, struct reader *reader, int64_t track_id, int64_t minute);

/* For the writer. */
int rollup_save(const struct rollup *rollup, struct db *db);

#endif
