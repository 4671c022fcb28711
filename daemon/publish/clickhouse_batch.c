#include "daemon/publish/clickhouse_batch.h"

#include <stdlib.h>

#include "base/array.h"
#include "daemon/publish/clickhouse_rows.h"

enum {
    MINUTES_PER_DAY = 24 * MINUTES_PER_HOUR,

    /* ClickHouse refuses an insert into more than 100 partitions, and each day is one. */
    DAYS_MAX = 32,

    /* Its dates end with the year 2105. */
    MINUTE_LIMIT = 49673 * MINUTES_PER_DAY,

    /* These two bound a snapshot's life: a larger parcel takes several. */
    TALLY_BYTES = 4 * 1024 * 1024,
    SNAPSHOT_BYTES = 4 * 1024 * 1024,
};

struct gathering {
    struct rollup_batch *batch;
    const struct batch_order *order;
    struct reader reader;
    struct idmap kernel_ids; /* by the store's */
    struct idmap days;
    struct row_origin origin;
    struct buf row;
};

static size_t bytes_of(const struct rollup_batch *batch)
{
    return batch->kernels.plain_bytes + batch->rollups.plain_bytes;
}

static int name_kernel(struct gathering *gathering, const struct kernel *kernel, uint64_t *id)
{
    struct rollup_batch *batch = gathering->batch;
    *id = idmap_get(&gathering->kernel_ids, (uint64_t)kernel->id);
    if (*id)
        return 0;
    *id = rows_kernel_id(kernel);
    int rc = idmap_put(&gathering->kernel_ids, (uint64_t)kernel->id, *id);
    if (rc < 0 || idmap_get(gathering->order->named, *id) || idmap_get(&batch->names, *id))
        return rc;

    buf_clear(&gathering->row);
    rows_put_kernel(&gathering->row, kernel);
    rc = gzip_put(&batch->kernels, &gathering->row);
    return rc < 0 ? rc : idmap_put(&batch->names, *id, 1);
}

static int add_row(struct gathering *gathering, const struct shape_stats *counted)
{
    const struct kernel_shape *shape;
    uint64_t kernel_id;
    int rc = reader_shape(&gathering->reader, counted->shape, &shape);
    if (rc < 0 || !shape)
        return rc;
    rc = name_kernel(gathering, shape->kernel, &kernel_id);
    if (rc < 0)
        return rc;

    buf_clear(&gathering->row);
    rows_put_rollup(&gathering->row, &gathering->origin, shape, kernel_id, &counted->stats);
    gathering->batch->end.begun.launches += counted->stats.launches;
    return gzip_put(&gathering->batch->rollups, &gathering->row);
}

/* Adds rows from the bookmark's next shape, and moves that on. Part of a damaged parcel must not
 * replace what was sent of it before. */
static int add_rows(struct gathering *gathering, const struct parcel *parcel)
{
    struct rollup_batch *batch = gathering->batch;
    struct reader *reader = &gathering->reader;
    struct tally tally = {.bytes_max = TALLY_BYTES, .from = batch->end.next_shape};
    size_t bytes_max = min_size(bytes_of(batch) + SNAPSHOT_BYTES, BATCH_BYTES);

    idmap_clear(&reader->damaged);
    int rc = rows_find_origin(&gathering->origin, reader->db, parcel, gathering->order->node);
    if (rc == 0)
        rc = reader_tally_segments(reader, parcel->cell_id, &tally);
    tally_sort(&tally);

    size_t count = reader->damaged.count ? 0 : tally.count;
    size_t done = 0;
    while (rc == 0 && done < count && bytes_of(batch) < bytes_max)
        rc = add_row(gathering, &tally.shapes[done++]);
    batch->end.next_shape = done < count ? tally.shapes[done].shape : count ? tally.until : 0;
    tally_free(&tally);
    return rc;
}

static int end_parcel(struct rollup_batch *batch)
{
    if (array_reserve(&batch->parcels, &batch->capacity, batch->count + 1,
                      sizeof(*batch->parcels)) < 0)
        return -ENOMEM;
    batch->parcels[batch->count++] = batch->end.begun;
    batch->end = (struct bookmark){.after_cell_id = batch->end.begun.cell_id};
    return 0;
}

/* A parcel that has grown since it was begun is finished all the same, and settled only as far as
 * it went then. Returns 1 unless the backlog has ended. */
static int take_step(struct gathering *gathering)
{
    struct bookmark *place = &gathering->batch->end;
    struct parcel parcel;
    int rc = unsent_next(gathering->reader.db, place->after_cell_id, &parcel);
    if (rc <= 0)
        return rc;
    if (idmap_get(gathering->order->refused, (uint64_t)parcel.cell_id)) {
        *place = (struct bookmark){.after_cell_id = parcel.cell_id};
        return 1;
    }

    if (!place->next_shape || place->begun.cell_id != parcel.cell_id ||
        place->begun.key != parcel.key || place->begun.edition != parcel.edition)
        *place = (struct bookmark){parcel.cell_id - 1, parcel, .next_shape = 0};
    rc = idmap_put(&gathering->days, (uint64_t)(parcel.minute / MINUTES_PER_DAY + 1), 1);
    if (rc == 0 && !parcel.muted && parcel.minute < MINUTE_LIMIT)
        rc = add_rows(gathering, &parcel);
    if (rc == 0 && !place->next_shape)
        rc = end_parcel(gathering->batch);
    return rc < 0 ? rc : 1;
}

int batch_gather(struct rollup_batch *batch, const struct batch_order *order)
{
    struct gathering gathering = {batch, order, .reader.db = order->db};
    int rc = 1;

    batch->end = order->from;
    while (rc > 0 && !batch->full) {
        rc = *order->interrupted ? -EINTR : db_run(order->db, "BEGIN", NULL);
        if (rc == 0)
            rc = take_step(&gathering);
        db_rollback(order->db);
        batch->full = bytes_of(batch) >= BATCH_BYTES || batch->count >= order->parcels_max ||
                      gathering.days.count >= DAYS_MAX;
    }
    reader_free(&gathering.reader);
    idmap_free(&gathering.kernel_ids);
    idmap_free(&gathering.days);
    buf_free(&gathering.origin.start);
    buf_free(&gathering.row);
    return rc < 0 ? rc : 0;
}

void batch_free(struct rollup_batch *batch)
{
    gzip_free(&batch->kernels);
    gzip_free(&batch->rollups);
    idmap_free(&batch->names);
    free(batch->parcels);
}
