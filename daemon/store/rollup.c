#include "daemon/store/rollup.h"

#include <stdlib.h>

#include "base/array.h"
#include "daemon/store/segment.h"

void rollup_free(struct rollup *rollup)
{
    buf_free(&rollup->segment);
    merge_free(&rollup->merge);
    free(rollup->busy.items);
}

static int by_id(const void *a, const void *b)
{
    return COMPARE(((const struct chunk_ref *)a)->id, ((const struct chunk_ref *)b)->id);
}

static int make_segment(struct rollup *rollup, struct reader *reader, struct chunk_refs *chunks)
{
    struct tally tally = {0};
    int rc = 0;

    qsort(chunks->items, chunks->count, sizeof(*chunks->items), by_id);
    for (size_t i = 0; rc == 0 && i < chunks->count && rollup->launches < ROLLUP_LAUNCHES; i++) {
        const struct chunk_ref *chunk = &chunks->items[i];
        if (chunk->id <= rollup->cell.rolled_through)
            continue;
        rc = reader_tally_chunk(reader, chunk->id, WINDOW_ALL, &tally);
        rollup->damaged |= reader_found_damaged(reader, chunk->id);
        rollup->through = chunk->id;
        rollup->launches += chunk->launches;
    }
    if (rc == 0)
        rc = rollup->launches ? segment_encode(&reader->codec.packer, &tally, &rollup->segment)
                              : -EUCLEAN;
    tally_free(&tally);
    return rc;
}

/* The tracks on the cell's GPU that are running in its minutes, the cell's own among them. */
static int renew_gpu_busy(struct rollup *rollup, struct reader *reader, int64_t gpu_id)
{
    struct busy_group group = {.gpu_id = gpu_id};
    int64_t *ids = NULL;
    size_t capacity = 0;
    int rc = 0;

    struct db_rows rows =
        db_query(reader->db,
                 "SELECT tracks.id, longest_ns FROM tracks"
                 " JOIN processes ON processes.id = process_id WHERE gpu_id = ? AND end_ns >= ?",
                 DB_ARGS(db_integer(gpu_id), db_integer(minute_start_ns(rollup->cell.minute))));
    while (rc == 0 && db_next(&rows)) {
        rc = array_reserve(&ids, &capacity, group.count + 1, sizeof(*ids));
        if (rc == 0)
            ids[group.count++] = db_integer_at(&rows, 0);
        group.longest_ns = max_i64(group.longest_ns, db_integer_at(&rows, 1));
    }
    rc = db_done(&rows, rc);

    group.track_ids = ids;
    if (rc == 0 && group.count > 1)
        rc = busy_renew(reader, &group, &rollup->cell, &rollup->busy);
    free(ids);
    return rc;
}

static int renew_busy(struct rollup *rollup, struct reader *reader)
{
    struct busy_group own = {&rollup->cell.track_id, 1, UNKNOWN, 0};
    int64_t gpu_id = UNKNOWN;

    struct db_rows rows =
        db_query(reader->db,
                 "SELECT gpu_id, longest_ns FROM tracks"
                 " JOIN processes ON processes.id = process_id WHERE tracks.id = ?",
                 DB_ARGS(db_integer(rollup->cell.track_id)));
    if (db_next(&rows)) {
        gpu_id = db_integer_at(&rows, 0);
        own.longest_ns = db_integer_at(&rows, 1);
    }
    int rc = db_done(&rows, 0);
    if (rc == 0)
        rc = busy_renew(reader, &own, &rollup->cell, &rollup->busy);
    return rc < 0 || gpu_id == UNKNOWN ? rc : renew_gpu_busy(rollup, reader, gpu_id);
}

static int find_cell(struct db *db, int64_t track_id, int64_t minute, struct cell *cell)
{
    struct cells cells = {0};
    int rc = cells_of_track(db, track_id, minute, minute, &cells);
    if (rc == 0 && (cells.count == 0 || cells.items[0].pending == 0))
        rc = -ESTALE;
    if (rc == 0)
        *cell = cells.items[0];
    free(cells.items);
    return rc;
}

int rollup_prepare(struct rollup *rollup, struct reader *reader, int64_t track_id, int64_t minute)
{
    struct chunk_refs chunks = {0};
    int rc = find_cell(reader->db, track_id, minute, &rollup->cell);
    if (rc == 0)
        rc = chunks_of_cell(reader->db, &rollup->cell, &chunks);
    if (rc == 0)
        rc = chunks.count ? make_segment(rollup, reader, &chunks) : -EUCLEAN;
    if (rc == 0)
        rc = merge_prepare(&rollup->merge, reader, &chunks, rollup->through);

    /* A union has to read the whole minute, so it waits for the last pass. */
    if (rc == 0 && rollup->launches == rollup->cell.pending)
        rc = renew_busy(rollup, reader);
    free(chunks.items);
    return rc;
}

int rollup_save(const struct rollup *rollup, struct db *db)
{
    const struct cell *cell = &rollup->cell;
    int64_t changes = db_changes(db);
    int rc = db_run(db,
                    "UPDATE cells SET rolled_through = ?, pending = pending - ?,"
                    " damaged = max(damaged, ?) WHERE id = ? AND rolled_through = ?",
                    DB_ARGS(db_integer(rollup->through), db_integer(rollup->launches),
                            db_integer(rollup->damaged), db_integer(cell->id),
                            db_integer(cell->rolled_through)));
    if (rc == 0 && db_changes(db) == changes)
        rc = -ESTALE;
    if (rc == 0)
        rc = db_run(
            db, "INSERT INTO segments (cell_id, data) VALUES (?, ?)",
            DB_ARGS(db_integer(cell->id), db_blob(rollup->segment.data, rollup->segment.len)));
    if (rc == 0)
        rc = merge_save(&rollup->merge, db, cell->id);
    return rc < 0 ? rc : busy_save(db, &rollup->busy);
}
