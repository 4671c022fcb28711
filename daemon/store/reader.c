#include "daemon/store/reader.h"

#include "daemon/faults.h"

#include "daemon/store/segment.h"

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
                      struct entries *out)
{
    struct db_rows rows =
        db_query(reader->db, "SELECT data FROM chunks WHERE id = ?", DB_ARGS(db_integer(chunk_id)));
    int rc = -EBADMSG;
    if (db_next(&rows)) {
        size_t len;
        const void *data = db_blob_at(&rows, 0, &len);
        rc = chunk_decode(&reader->codec, data, len, track_id, out);
    }
    return db_done(&rows, rows.status < 0 ? rows.status : forgive_damage(reader, rc, chunk_id));
}

int reader_tally_chunk(struct reader *reader, int64_t chunk_id, struct window window,
                       struct tally *tally)
{
    reader->decoded.count = 0;
    int rc = reader_read_chunk(reader, chunk_id, 0, &reader->decoded);
    return rc < 0 ? rc : tally_add(tally, &reader->decoded, window.since_ns, window.until_ns);
}

int reader_tally_segments(struct reader *reader, int64_t cell_id, struct tally *tally)
{
    struct db_rows rows = db_query(reader->db, "SELECT id, data FROM segments WHERE cell_id = ?",
                                   DB_ARGS(db_integer(cell_id)));
    int rc = 0;
    while (rc == 0 && db_next(&rows)) {
        size_t len;
        const void *data = db_blob_at(&rows, 1, &len);
        rc = segment_decode(&reader->codec.packer, data, len, tally);
        rc = forgive_damage(reader, rc, -db_integer_at(&rows, 0));
    }
    return db_done(&rows, rc);
}

bool reader_found_damaged(const struct reader *reader, int64_t chunk_id)
{
    return idmap_get(&reader->damaged, (uint64_t)chunk_id) != 0;
}
