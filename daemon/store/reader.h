/* The state of one job of reading: a question being answered, or a cell being rolled up.
 *
 * Its owner sets `db` and holds a transaction open around each stretch of work. */
#ifndef DAEMON_STORE_READER_H
#define DAEMON_STORE_READER_H

#include "daemon/store/catalog.h"
#include "daemon/store/chunk.h"
#include "daemon/store/tally.h"

/* Launches that start in [since_ns, until_ns). Neither is negative. */
struct window {
    int64_t since_ns;
    int64_t until_ns;
};

#define WINDOW_ALL ((struct window){0, INT64_MAX})

/* A zeroed one is ready. */
struct reader {
    struct db *db;
    struct catalog catalog;
    struct chunk_codec codec;
    struct entries decoded;
    struct entries scratch;
    struct idmap damaged; /* what was left out: ids of chunks, and minus those of segments */
    bool chunks_only;     /* ignore rollups, which gives the same answer more slowly */
};

void reader_free(struct reader *reader);

/* Frees working memory, for a reader that is about to wait. */
void reader_rest(struct reader *reader);

/* Appends a chunk's launches to `out`. A damaged chunk adds none, is noted, and is no failure. */
int reader_read_chunk(struct reader *reader, int64_t chunk_id, int64_t track_id,
                      struct entries *out);

/* Adds the launches of a chunk that are in the window. The same holds for damage. */
int reader_tally_chunk(struct reader *reader, int64_t chunk_id, struct window window,
                       struct tally *tally);

/* Adds a cell's segments. The same holds for damage. */
int reader_tally_segments(struct reader *reader, int64_t cell_id, struct tally *tally);

bool reader_found_damaged(const struct reader *reader, int64_t chunk_id);

#endif
