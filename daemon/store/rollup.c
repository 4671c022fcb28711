#include "daemon/store/rollup.h"

#include <stdlib.h>

#include "daemon/store/busy.h"
#include "daemon/store/merge.h"
#include "daemon/store/segment.h"

enum {
    /* A cell that has this many has them merged, so that a flood's rollups stay small. */
    SEGMENTS_MAX = 3,
};

struct rollup {
    struct cell cell;
    int64_t bytes_max;
    int64_t chunks_max;

    int64_t through;  /* the id of the last chunk taken */
    int64_t launches; /* in those taken */
    bool damaged;
    struct idmap uncounted; /* the ids of those taken that are not yet in `tally` */
    struct tally tally;
    struct cell_union own;
    struct buf segment;
    struct buf earlier; /* the cell's segments as one, or empty */
    struct merge merge;
    struct busy_rows busy;
};

static int by_id(const void *a, const void *b)
{
    return COMPARE(((const struct chunk_ref *)a)->id, ((const struct chunk_ref *)b)->id);
}

static int choose_chunks(struct rollup *rollup, struct chunk_refs *chunks)
{
    int64_t bytes_left = rollup->bytes_max;
    int64_t chunks_left = rollup->chunks_max;
    int rc = 0;

    qsort(chunks->items, chunks->count, sizeof(*chunks->items), by_id);
    for (size_t i = 0; rc == 0 && i < chunks->count; i++) {
        const struct chunk_ref *chunk = &chunks->items[i];
        if (chunk->id <= rollup->cell.rolled_through)
            continue;
        if (rollup->launches >= ROLLUP_LAUNCHES || bytes_left <= 0 || chunks_left-- <= 0)
            break;
        rc = idmap_put(&rollup->uncounted, (uint64_t)chunk->id, 1);
        rollup->through = chunk->id;
        rollup->launches += chunk->launches;
        bytes_left -= chunk->bytes;
    }
    return rc == 0 && !rollup->launches ? -EUCLEAN : rc;
}

static int count_once(void *context, int64_t chunk_id, const struct entries *launches)
{
    struct rollup *rollup = context;
    if (!idmap_get(&rollup->uncounted, (uint64_t)chunk_id))
        return 0;
    idmap_remove(&rollup->uncounted, (uint64_t)chunk_id);
    return tally_add(&rollup->tally, launches);
}

static void add_to_union(void *context, const struct entries *slice)
{
    cell_union_add(&((struct rollup *)context)->own, slice);
}

/* Statistics and busy time are taken as the merge reads each chunk. What it did not read, as when
 * it met damage, is read afterwards. */
static int count_and_merge(struct rollup *rollup, struct reader *reader,
                           const struct chunk_refs *chunks)
{
    rollup->merge =
        (struct merge){.on_chunk = count_once, .on_slice = add_to_union, .context = rollup};
    int rc = cell_union_begin(reader->db, &rollup->cell, &rollup->own);
    if (rc == 0)
        rc = merge_prepare(&rollup->merge, reader, chunks, rollup->through);

    for (size_t i = 0; rc == 0 && i < chunks->count; i++) {
        int64_t id = chunks->items[i].id;
        if (idmap_get(&rollup->uncounted, (uint64_t)id)) {
            rc = reader_tally_chunk(reader, id, WINDOW_ALL, &rollup->tally);
            rollup->damaged |= reader_found_damaged(reader, id);
        }
    }
    if (rc == 0)
        rc = segment_encode(&reader->codec.packer, &rollup->tally, &rollup->segment);
    tally_free(&rollup->tally);

    /* Now that the damaged chunks are known, the others can be merged around them. */
    if (rc == 0 && rollup->damaged) {
        merge_free(&rollup->merge);
        rc = merge_prepare(&rollup->merge, reader, chunks, rollup->through);
    }
    return rc;
}

/* A damaged one stays where answers meet it. */
static int join_earlier_segments(struct rollup *rollup, struct reader *reader)
{
    int64_t count;
    int rc = db_value_of(reader->db, "SELECT count(*) FROM segments WHERE cell_id = ?",
                         DB_ARGS(db_integer(rollup->cell.id)), &count);
    if (rc < 0 || count < SEGMENTS_MAX)
        return rc;

    struct tally tally = {0};
    size_t damaged = reader->damaged.count;
    rc = reader_tally_segments(reader, rollup->cell.id, &tally);
    if (rc == 0 && reader->damaged.count == damaged)
        rc = segment_encode(&reader->codec.packer, &tally, &rollup->earlier);
    tally_free(&tally);
    return rc;
}

static int prepare(struct rollup *rollup, struct reader *reader)
{
    struct chunk_refs chunks = {0};
    int rc = cell_reload(reader->db, &rollup->cell);
    if (rc == 0)
        rc = rollup->cell.pending ? chunks_of_cell(reader->db, &rollup->cell, &chunks) : -ESTALE;
    if (rc == 0)
        rc = chunks.count ? choose_chunks(rollup, &chunks) : -EUCLEAN;
    if (rc == 0)
        rc = count_and_merge(rollup, reader, &chunks);
    if (rc == 0)
        rc = join_earlier_segments(rollup, reader);

    /* A union has to read the whole minute, so it waits for the last pass. */
    if (rc == 0 && rollup->launches == rollup->cell.pending)
        rc = busy_renew(reader, &rollup->cell, &rollup->own, &rollup->busy);
    free(chunks.items);
    return rc;
}

/* The joined segment takes the id of the last that it replaces, so ids still rise with arrival. */
static int save_segments(const struct rollup *rollup, struct db *db)
{
    struct db_value cell = db_integer(rollup->cell.id);
    int rc = 0;
    if (rollup->earlier.len) {
        rc = db_run(db,
                    "DELETE FROM segments WHERE cell_id = ?1"
                    " AND id < (SELECT max(id) FROM segments WHERE cell_id = ?1)",
                    DB_ARGS(cell));
        if (rc == 0)
            rc = db_run(db, "UPDATE segments SET data = ? WHERE cell_id = ?",
                        DB_ARGS(db_blob(rollup->earlier.data, rollup->earlier.len), cell));
    }
    if (rc < 0)
        return rc;
    return db_run(db, "INSERT INTO segments (cell_id, data) VALUES (?, ?)",
                  DB_ARGS(cell, db_blob(rollup->segment.data, rollup->segment.len)));
}

static int save(void *argument, struct db *db)
{
    const struct rollup *rollup = argument;
    const struct cell *cell = &rollup->cell;
    int rc = save_segments(rollup, db);
    if (rc == 0)
        rc = db_run(db,
                    "UPDATE cells SET rolled_through = ?2, pending = pending - ?3,"
                    " damaged = max(damaged, ?4), rollup_bytes ="
                    " (SELECT sum(length(data)) FROM segments WHERE cell_id = ?1) WHERE id = ?1",
                    DB_ARGS(db_integer(cell->id), db_integer(rollup->through),
                            db_integer(rollup->launches), db_integer(rollup->damaged)));

    /* The process has gone on, so what was spared may not be its final seconds any more. */
    if (rc == 0)
        rc = db_run(db,
                    "UPDATE cells INDEXED BY cells_spared SET spared = 0 WHERE spared AND track_id"
                    " IN (SELECT id FROM tracks WHERE process_id ="
                    "  (SELECT process_id FROM tracks WHERE id = ?))",
                    DB_ARGS(db_integer(cell->track_id)));
    if (rc == 0)
        rc = merge_save(&rollup->merge, db, cell->id);
    return rc < 0 ? rc : busy_save(db, &rollup->busy);
}

int rollup_cell(struct editor *editor, int64_t cell_id)
{
    int64_t wal_bytes = writer_room(editor->writer).wal;

    /* Merging rewrites the page of each small chunk, besides the chunks that it makes. */
    struct rollup rollup = {
        {.id = cell_id}, .bytes_max = wal_bytes / 8, .chunks_max = wal_bytes / 16384};
    int rc = editor_begin(editor);
    if (rc == 0)
        rc = prepare(&rollup, &editor->reader);
    rc = editor_end(editor, rc, save, &rollup);

    idmap_free(&rollup.uncounted);
    buf_free(&rollup.segment);
    buf_free(&rollup.earlier);
    merge_free(&rollup.merge);
    free(rollup.busy.items);
    return rc;
}
