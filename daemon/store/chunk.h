/* The chunk format: launches of one track as compressed columns. docs/storage.md has the bytes.
 *
 * Each value is stored as its difference from a guess that the decoder can make too. A job repeats
 * itself, so most guesses are right and most of what is left is the jitter of the times. */
#ifndef DAEMON_STORE_CHUNK_H
#define DAEMON_STORE_CHUNK_H

#include "base/idmap.h"
#include "daemon/store/entries.h"
#include "daemon/store/pack.h"
#include "daemon/store/window.h"

enum {
    CHUNK_LAUNCHES_MAX = 16384,
};

/* Working memory, for one thread at a time. A zeroed one is ready. */
struct chunk_codec {
    struct packer packer;
    struct buf columns;
    struct idmap shape_numbers;
    struct shape_history *shapes;
    size_t shape_capacity;
};

void chunk_codec_free(struct chunk_codec *codec);

/* Appends a chunk of 1 to CHUNK_LAUNCHES_MAX valid, sorted entries. Returns 0 or -ENOMEM. */
int chunk_encode(struct chunk_codec *codec, const struct entry *entries, size_t count,
                 enum pack_effort effort, struct buf *out);

/* Appends the chunk's launches that start in the window. Returns 0, -ENOMEM, or -EBADMSG with
 * nothing appended. */
int chunk_decode(struct chunk_codec *codec, const void *data, size_t len, int64_t track_id,
                 struct window window, struct entries *out);

#endif
