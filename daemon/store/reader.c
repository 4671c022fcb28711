#include "daemon/store/reader.h"

#include <stdlib.h>

#include "daemon/faults.h"
#include "daemon/store/segment.h"

#define SNAPSHOT_LIFE_NS (100 * NS_PER_MS)

/* In the keys of `damaged`, above the id. */
#define SEGMENT_KEY (INT64_C(1) << 60)
#define HOUR_KEY (INT64_C(2) << 60)
#define CELL_KEY (INT64_C(3) << 60)

int reader_begin(struct reader *reader, struct db *db)
{
    reader->db = db;
    reader->snapshot_ns = clock_steady_ns();
    return db_run(db, "BEGIN", NULL);
}

static int begin_again(struct reader *reader)
{
    db_rollback(reader->db);
    reader->renewals++;
    return reader_begin(reader, reader->db);
}

int reader_renew(struct reader *reader)
{
    if (!reader->snapshot_ns || clock_steady_ns() - reader->snapshot_ns < SNAPSHOT_LIFE_NS)
        return 0;
    return begin_again(reader);
}

int reader_let_go(struct reader *reader)
{
    return reader->snapshot_ns && db_holds_snapshot(reader->db) ? begin_again(reader) : 0;
}

void reader_rest(struct reader *reader)
{
    chunk_codec_free(&reader->codec);
    entries_free(&reader->decoded);
    entries_free(&reader->scratch);
}

void reader_free(struct reader *reader)
{
    reader_rest(reader);
    catalog_clear(&reader->catalog);
    idmap_free(&reader->damaged);
}

static int forgive_damage(struct reader *reader, int rc, int64_t key)
{
    if (rc != -EBADMSG)
        return rc;
    fault_raise(FAULT_DAMAGED_CHUNK, "a chunk of the database fails its checksum; answers that "
                                     "need it leave it out, and say so in coverage");
    return idmap_put(&reader->damaged, (uint64_t)key, 1);
}

int reader_read_chunk(struct reader *reader, int64_t chunk_id, int64_t track_id,
                      struct window window, struct entries *out)
{
    struct db_rows rows =
        db_query(reader->db, "SELECT data FROM chunks WHERE id = ?", DB_ARGS(db_integer(chunk_id)));
    int rc = -EBADMSG;
    reader->chunks_read++;
    if (db_next(&rows)) {
        size_t len;
        const void *data = db_blob_at(&rows, 0, &len);
        rc = chunk_decode(&reader->codec, data, len, track_id, window, out);
    }
    return db_done(&rows, rows.status < 0 ? rows.status : forgive_damage(reader, rc, chunk_id));
}

int reader_tally_chunk(struct reader *reader, int64_t chunk_id, struct window window,
                       struct tally *tally)
{
    reader->decoded.count = 0;
    int rc = reader_read_chunk(reader, chunk_id, 0, window, &reader->decoded);
    return rc < 0 ? rc : tally_add(tally, &reader->decoded);
}

static int tally_rows(struct reader *reader, struct db_rows *rows, int64_t kind,
                      struct tally *tally)
{
    int rc = 0;
    while (rc == 0 && db_next(rows)) {
        size_t len;
        const void *data = db_blob_at(rows, 1, &len);
        rc = segment_decode(&reader->codec.packer, data, len, tally);
        rc = forgive_damage(reader, rc, kind | db_integer_at(rows, 0));
    }
    return db_done(rows, rc);
}

int reader_tally_segments(struct reader *reader, int64_t cell_id, struct tally *tally)
{
    struct db_rows rows = db_query(reader->db, "SELECT id, data FROM segments WHERE cell_id = ?",
                                   DB_ARGS(db_integer(cell_id)));
    return tally_rows(reader, &rows, SEGMENT_KEY, tally);
}

int reader_tally_hour(struct reader *reader, int64_t track_id, int64_t hour, struct tally *tally)
{
    struct db_rows rows =
        db_query(reader->db, "SELECT id, data FROM hours WHERE track_id = ? AND hour = ?",
                 DB_ARGS(db_integer(track_id), db_integer(hour)));
    return tally_rows(reader, &rows, HOUR_KEY, tally);
}

int reader_count_after(struct reader *reader, const struct cell *cell, int64_t time_ns,
                       int64_t *count)
{
    struct chunk_refs chunks = {0};
    int rc = cell->last_ns > time_ns ? chunks_of_cell(reader->db, cell, &chunks) : 0;
    *count = 0;
    for (size_t i = 0; rc == 0 && i < chunks.count; i++) {
        const struct chunk_ref *chunk = &chunks.items[i];
        reader->decoded.count = 0;
        if (chunk->first_ns > time_ns)
            *count += chunk->launches;
        else if (chunk->last_ns > time_ns)
            rc = reader_read_chunk(reader, chunk->id, 0, (struct window){time_ns + 1, INT64_MAX},
                                   &reader->decoded);
        *count += (int64_t)reader->decoded.count;
    }
    free(chunks.items);
    return rc;
}

int reader_shape(struct reader *reader, uint32_t id, const struct kernel_shape **out)
{
    int rc = catalog_shape(&reader->catalog, reader->db, id, out);
    if (rc != -EUCLEAN)
        return rc;

    int64_t exists;
    rc = db_value_of(reader->db, "SELECT 1 FROM shapes WHERE id = ?", DB_ARGS(db_integer(id)),
                     &exists);
    reader->overtaken = true;
    *out = NULL;
    return exists > 0 ? -EUCLEAN : rc;
}

int reader_note_damaged(struct reader *reader, const struct cell *cell)
{
    return forgive_damage(reader, -EBADMSG, CELL_KEY | cell->id);
}

bool reader_found_damaged(const struct reader *reader, int64_t chunk_id)
{
    return idmap_get(&reader->damaged, (uint64_t)chunk_id) != 0;
}
