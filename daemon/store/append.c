#include "daemon/store/append.h"

#include "daemon/store/cells.h"

void appender_free(struct appender *appender)
{
    chunk_codec_free(&appender->codec);
    entries_free(&appender->one_track);
    entries_free(&appender->scratch);
    buf_free(&appender->chunk);
}

static int find_cell(struct db *db, const struct entry *first, struct stamp stamp, int64_t *id)
{
    struct db_value track = db_integer(first->track_id);
    struct db_value minute = db_integer(minute_of(first->launch.start_ns));
    return db_find_or_add(
        db, "SELECT id FROM cells WHERE track_id = ? AND minute = ?", DB_ARGS(track, minute),
        "INSERT INTO cells (track_id, minute, uid, born_ns) VALUES (?, ?, ?, ?)",
        DB_ARGS(track, minute, db_integer(stamp.uid), db_integer(stamp.age_ns)), id);
}

/* The entries are sorted and of one cell. */
static int store_chunk(struct appender *appender, struct db *db, const struct entry *entries,
                       size_t count, struct stamp stamp)
{
    struct db_value first = db_integer(entries[0].launch.start_ns);
    struct db_value last = db_integer(entries[count - 1].launch.start_ns);
    struct db_value launches = db_integer((int64_t)count);
    struct buf *chunk = &appender->chunk;
    int64_t cell_id = 0;

    int64_t end_ns = 0;
    for (size_t i = 0; i < count; i++)
        end_ns = max_i64(end_ns, launch_end_ns(&entries[i].launch));

    buf_clear(chunk);
    int rc = chunk_encode(&appender->codec, entries, count, PACK_QUICK, chunk);
    if (rc == 0)
        rc = find_cell(db, entries, stamp, &cell_id);
    if (rc == 0)
        rc = db_run(
            db,
            "INSERT INTO chunks (cell_id, first_ns, last_ns, launches, bytes, data)"
            " VALUES (?, ?, ?, ?, length(?5), ?5)",
            DB_ARGS(db_integer(cell_id), first, last, launches, db_blob(chunk->data, chunk->len)));
    if (rc < 0)
        return rc;
    return db_run(db,
                  "UPDATE cells SET launches = launches + ?2, pending = pending + ?2,"
                  " stored = stored + ?2, spared = 0,"
                  " first_ns = min(ifnull(first_ns, ?3), ?3), last_ns = max(last_ns, ?4),"
                  " end_ns = max(end_ns, ?5), arrived_ns = ?6, chunks = chunks + 1,"
                  " chunk_bytes = chunk_bytes + ?7 WHERE id = ?1",
                  DB_ARGS(db_integer(cell_id), launches, first, last, db_integer(end_ns),
                          db_integer(stamp.age_ns), db_integer((int64_t)chunk->len)));
}

static int store_track(struct appender *appender, struct db *db, struct entries *entries,
                       struct stamp stamp)
{
    int rc = entries_sort(entries, &appender->scratch);
    for (size_t from = 0, to = 0; rc == 0 && from < entries->count; from = to) {
        int64_t until_ns = minute_start_ns(minute_of(entries->items[from].launch.start_ns) + 1);
        while (to < entries->count && entries->items[to].launch.start_ns < until_ns)
            to++;
        rc = store_chunk(appender, db, entries->items + from, to - from, stamp);
    }
    entries->count = 0;
    return rc;
}

static bool is_one_track(const struct entries *entries)
{
    for (size_t i = 1; i < entries->count; i++)
        if (entries->items[i].track_id != entries->items[0].track_id)
            return false;
    return true;
}

/* Moves the entries of the first track to `taken`. */
static int take_track(struct entries *entries, struct entries *taken)
{
    int64_t track_id = entries->items[0].track_id;
    size_t left = 0;

    if (entries_reserve(taken, entries->count) < 0)
        return -ENOMEM;
    for (size_t i = 0; i < entries->count; i++) {
        if (entries->items[i].track_id == track_id)
            taken->items[taken->count++] = entries->items[i];
        else
            entries->items[left++] = entries->items[i];
    }
    entries->count = left;
    return 0;
}

int appender_store(struct appender *appender, struct db *db, struct entries *entries,
                   struct stamp stamp)
{
    while (!is_one_track(entries)) {
        int rc = take_track(entries, &appender->one_track);
        if (rc == 0)
            rc = store_track(appender, db, &appender->one_track, stamp);
        if (rc < 0)
            return rc;
    }
    return store_track(appender, db, entries, stamp);
}
