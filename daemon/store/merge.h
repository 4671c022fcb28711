/* Merging a cell's small chunks into full ones, which are packed tightly and do not overlap. */
#ifndef DAEMON_STORE_MERGE_H
#define DAEMON_STORE_MERGE_H

#include "daemon/store/scan.h"

/* A zeroed one changes nothing. */
struct merge {
    /* Optional. They spare the owner another decoding of what is merged. */
    scan_watcher *on_chunk;
    void (*on_slice)(void *context, const struct entries *slice); /* each launch once, in order */
    void *context;

    struct chunk_refs old;
    struct merged_chunk *chunks;
    size_t count;
    size_t capacity;
    struct buf data;
};

void merge_free(struct merge *merge);

/* Reads the small ones among `chunks` whose id is at most `rolled_through`, and makes what is to
 * replace them. If one is damaged, all stay as they are. */
int merge_prepare(struct merge *merge, struct reader *reader, const struct chunk_refs *chunks,
                  int64_t rolled_through);

/* For the writer. */
int merge_save(const struct merge *merge, struct db *db, int64_t cell_id);

#endif
