#include "daemon/store/merge.h"

#include <stdlib.h>

#include "base/arith.h"
#include "base/array.h"
#include "proto/wire.h"

enum {
    SMALL_CHUNK = CHUNK_LAUNCHES_MAX / 2,
    SHALLOW_OVERLAP = 4,
};

_Static_assert(WIRE_MESSAGE_MAX / sizeof(struct launch) < SMALL_CHUNK,
               "a new chunk is small, and so is packed again");

struct merged_chunk {
    int64_t first_ns;
    int64_t last_ns;
    int64_t launches;
    size_t offset;
    size_t len;
};

void merge_free(struct merge *merge)
{
    free(merge->old.items);
    free(merge->chunks);
    buf_free(&merge->data);
    *merge = (struct merge){0};
}

static int add_chunk(struct merge *merge, struct chunk_codec *codec, const struct entry *entries,
                     size_t count)
{
    size_t offset = merge->data.len;
    int rc =
        array_reserve(&merge->chunks, &merge->capacity, merge->count + 1, sizeof(*merge->chunks));
    if (rc == 0)
        rc = chunk_encode(codec, entries, count, PACK_TIGHT, &merge->data);
    if (rc < 0)
        return rc;
    merge->chunks[merge->count++] = (struct merged_chunk){
        .first_ns = entries[0].launch.start_ns,
        .last_ns = entries[count - 1].launch.start_ns,
        .launches = (int64_t)count,
        .offset = offset,
        .len = merge->data.len - offset,
    };
    return 0;
}

/* A small slice stays in the cache, but a chunk is read again for each slice that it reaches. */
static size_t slice_for(const struct chunk_refs *chunks)
{
    int64_t first_ns = INT64_MAX;
    int64_t last_ns = 0;
    uint64_t spans_ns = 0; /* unsigned, since the rows may be damaged */
    for (size_t i = 0; i < chunks->count; i++) {
        const struct chunk_ref *chunk = &chunks->items[i];
        first_ns = min_i64(first_ns, chunk->first_ns);
        last_ns = max_i64(last_ns, chunk->last_ns);
        spans_ns += (uint64_t)chunk->last_ns - (uint64_t)chunk->first_ns;
    }
    uint64_t whole_ns = (uint64_t)last_ns - (uint64_t)first_ns;
    return spans_ns / SHALLOW_OVERLAP > whole_ns ? SCAN_SLICE : CHUNK_LAUNCHES_MAX;
}

static int rewrite(struct merge *merge, struct reader *reader)
{
    struct scan scan = {.window = WINDOW_ALL,
                        .slice_max = slice_for(&merge->old),
                        .watcher = merge->on_chunk,
                        .context = merge->context};
    const struct entries *slice = &scan.slice;
    int rc = 0;

    for (bool more = true; rc == 0 && more; more = scan.goes_on) {
        rc = scan_next(&scan, reader, &merge->old);
        if (rc == 0 && merge->on_slice)
            merge->on_slice(merge->context, slice);
        for (size_t at = 0; rc == 0 && at < slice->count; at += CHUNK_LAUNCHES_MAX)
            rc = add_chunk(merge, &reader->codec, slice->items + at,
                           min_size(slice->count - at, CHUNK_LAUNCHES_MAX));
    }
    scan_free(&scan);
    return rc;
}

/* The last guard before launches are deleted. */
static bool loses_nothing(const struct merge *merge)
{
    int64_t balance = 0;
    for (size_t i = 0; i < merge->old.count; i++)
        balance += merge->old.items[i].launches;
    for (size_t i = 0; i < merge->count; i++)
        balance -= merge->chunks[i].launches;
    return balance == 0 && merge->count <= merge->old.count;
}

int merge_prepare(struct merge *merge, struct reader *reader, const struct chunk_refs *chunks,
                  int64_t rolled_through)
{
    struct chunk_refs *old = &merge->old;
    int rc = array_reserve(&old->items, &old->capacity, chunks->count, sizeof(*old->items));
    for (size_t i = 0; rc == 0 && i < chunks->count; i++) {
        const struct chunk_ref *chunk = &chunks->items[i];
        if (chunk->id <= rolled_through && chunk->launches < SMALL_CHUNK &&
            !reader_found_damaged(reader, chunk->id))
            old->items[old->count++] = *chunk;
    }

    /* Even one alone, since a new chunk was packed in haste. */
    if (rc == 0 && old->count)
        rc = rewrite(merge, reader);
    if (rc < 0 || !loses_nothing(merge))
        merge_free(merge);
    return rc;
}

int merge_save(const struct merge *merge, struct db *db, int64_t cell_id)
{
    int64_t growth = (int64_t)merge->data.len;
    int rc = 0;

    for (size_t i = 0; rc == 0 && i < merge->old.count; i++) {
        const struct chunk_ref *old = &merge->old.items[i];
        rc = db_run(db, "DELETE FROM chunks WHERE id = ?", DB_ARGS(db_integer(old->id)));
        growth -= old->bytes;
    }

    /* An old id keeps the new chunk on the rolled-up side of the cell's mark. */
    for (size_t i = 0; rc == 0 && i < merge->count; i++) {
        const struct merged_chunk *chunk = &merge->chunks[i];
        rc = db_run(db,
                    "INSERT INTO chunks (id, cell_id, first_ns, last_ns, launches, bytes, data)"
                    " VALUES (?, ?, ?, ?, ?, length(?6), ?6)",
                    DB_ARGS(db_integer(merge->old.items[i].id), db_integer(cell_id),
                            db_integer(chunk->first_ns), db_integer(chunk->last_ns),
                            db_integer(chunk->launches),
                            db_blob(merge->data.data + chunk->offset, chunk->len)));
    }
    if (rc < 0)
        return rc;
    return db_run(
        db, "UPDATE cells SET chunks = chunks - ?, chunk_bytes = chunk_bytes + ? WHERE id = ?",
        DB_ARGS(db_integer((int64_t)(merge->old.count - merge->count)), db_integer(growth),
                db_integer(cell_id)));
}
