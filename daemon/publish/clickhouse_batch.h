/* Gathering the backlog into batches of bounded size, oldest first. */
#ifndef DAEMON_PUBLISH_CLICKHOUSE_BATCH_H
#define DAEMON_PUBLISH_CLICKHOUSE_BATCH_H

#include "daemon/publish/gzip.h"
#include "daemon/store/reader.h"
#include "daemon/store/unsent.h"

enum {
    BATCH_PARCELS_MAX = 4096,

    /* Before compression. A batch ends with the row that passes this. */
    BATCH_BYTES = 32 * 1024 * 1024,
};

/* How far a pass over the backlog has come. A zeroed one is at its start. */
struct bookmark {
    int64_t after_cell_id;
    struct parcel begun; /* one that did not fit, */
    uint32_t next_shape; /* and where it goes on; 0 if there is none */
};

struct batch_order {
    struct db *db;
    const char *node;
    struct bookmark from;
    size_t parcels_max;
    const struct idmap *named;   /* kernels whose names need not be sent */
    const struct idmap *refused; /* cells that are passed over */
    const atomic_bool *interrupted;
};

/* A zeroed one is empty. */
struct rollup_batch {
    struct gzip kernels;
    struct gzip rollups;
    struct idmap names; /* the kernels in `kernels` */

    struct parcel *parcels; /* those that end in it */
    size_t count;
    size_t capacity;

    struct bookmark end;
    bool full; /* so there may be more */
};

/* It takes a snapshot for each parcel, and holds none afterwards. */
int batch_gather(struct rollup_batch *batch, const struct batch_order *order);
void batch_free(struct rollup_batch *batch);

#endif
