/* The rows of the tables in sql/clickhouse/schema.sql, as JSONEachRow. */
#ifndef DAEMON_PUBLISH_CLICKHOUSE_ROWS_H
#define DAEMON_PUBLISH_CLICKHOUSE_ROWS_H

#include "base/buf.h"
#include "daemon/store/entity.h"
#include "daemon/store/unsent.h"
#include "proto/stats.h"

#define KERNELS_TABLE "kernels"
#define KERNELS_COLUMNS "kernel,name,raw_name,collective"

#define ROLLUPS_TABLE "rollups"
#define ROLLUPS_COLUMNS                                                                            \
    "minute,segment,revision,database_id,node,gpu_uuid,gpu_name,job,rank,uid,pid,imported,"        \
    "shape,kernel,grid,block,cluster,shared_bytes,registers,local_bytes,launches,timed,total_ns,"  \
    "min_ns,max_ns,bins,counts,theoretical_occupancy,limiters,achieved_launches,achieved_sum"

/* The same on every node, and never 0. */
uint64_t rows_kernel_id(const struct kernel *kernel);

void rows_put_kernel(struct buf *out, const struct kernel *kernel);

/* What all of a parcel's rows have in common. */
struct row_origin {
    struct buf start;   /* of each row */
    struct track track; /* as much as occupancy needs */
    uint64_t import;    /* a hash of its user, process and GPU; or 0 for launches recorded live */
};

/* Replaces what `origin` held. `node` stands in for a host that an import did not name. */
int rows_find_origin(struct row_origin *origin, struct db *db, const struct parcel *parcel,
                     const char *node);

void rows_put_rollup(struct buf *out, const struct row_origin *origin,
                     const struct kernel_shape *shape, uint64_t kernel_id,
                     const struct stats *stats);

#endif
