/* The state of one job of reading: a question being answered, or a cell being rolled up.
 *
 * Its owner sets `db` and holds a transaction open around each stretch of work. */
#ifndef DAEMON_STORE_READER_H
#define DAEMON_STORE_READER_H

#include "daemon/store/catalog.h"
#include "daemon/store/cells.h"
#include "daemon/store/chunk.h"
#include "daemon/store/tally.h"

/* A zeroed one is ready. */
struct reader {
    struct db *db;
    struct catalog catalog;
    struct chunk_codec codec;
    struct entries decoded;
    struct entries scratch;
    struct idmap damaged; /* what was left out; a chunk by its id */
    bool chunks_only;     /* ignore rollups, which gives the same answer more slowly */
    bool stored_only;     /* count only the launches that are still in chunks */
    bool overtaken;       /* something that was needed was deleted while it read */

    int64_t snapshot_ns; /* when its snapshot was taken, if it may be renewed; or 0 */
    int64_t renewals;
    int64_t chunks_read;
};

/* Starts a transaction that reader_renew() may replace. */
int reader_begin(struct reader *reader, struct db *db);

/* Takes a new snapshot if the last one is getting old, so that a long answer does not pin the WAL.
 * No statement may be running, and what was read of cells and chunks may be out of date after it.
 */
int reader_renew(struct reader *reader);

/* The same at once, before work of unknown length. No snapshot is held until the next read. */
int reader_let_go(struct reader *reader);

void reader_free(struct reader *reader);

/* Frees working memory, for a reader that is about to wait. */
void reader_rest(struct reader *reader);

/* Appends a chunk's launches in the window. A damaged chunk adds none, is noted, and is no failure.
 */
int reader_read_chunk(struct reader *reader, int64_t chunk_id, int64_t track_id,
                      struct window window, struct entries *out);

/* Adds those launches to a tally. The same holds for damage. */
int reader_tally_chunk(struct reader *reader, int64_t chunk_id, struct window window,
                       struct tally *tally);

/* Adds a cell's segments. The same holds for damage. */
int reader_tally_segments(struct reader *reader, int64_t cell_id, struct tally *tally);

/* The same for the hourly rollup, if there is one. */
int reader_tally_hour(struct reader *reader, int64_t track_id, int64_t hour, struct tally *tally);

/* How many launches in the cell's chunks start after that time. */
int reader_count_after(struct reader *reader, const struct cell *cell, int64_t time_ns,
                       int64_t *count);

/* As catalog_shape(), but NULL for one that has been deleted with its process. */
int reader_shape(struct reader *reader, uint32_t id, const struct kernel_shape **out);

/* For a cell whose rollups lack something. */
int reader_note_damaged(struct reader *reader, const struct cell *cell);

bool reader_found_damaged(const struct reader *reader, int64_t chunk_id);

#endif
