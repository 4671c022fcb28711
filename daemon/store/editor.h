/* Changing what is already stored. The change is worked out from a snapshot, on a connection that
 * only reads, and then written in one job. So ingest does not wait for it, and a crash leaves
 * things either as they were or done.
 *
 * One thread edits like this. A purge, which does not, makes its job fail with -ESTALE. */
#ifndef DAEMON_STORE_EDITOR_H
#define DAEMON_STORE_EDITOR_H

#include "daemon/store/reader.h"
#include "daemon/store/writer.h"

/* Set `reader.db` and `writer` in a zeroed one, and free the reader. */
struct editor {
    struct reader reader;
    struct writer *writer;
    int64_t purges; /* as of the snapshot */
};

/* Takes a snapshot. Whatever it returns, editor_end() follows. */
int editor_begin(struct editor *editor);

/* Ends the snapshot and, unless `rc` is a failure or `save` is NULL, has the writer run `save`. */
int editor_end(struct editor *editor, int rc, writer_fn *save, void *argument);

/* How many rows one job may touch at scattered places, and still fit the WAL. */
int64_t editor_rows_max(struct writer *writer);

#endif
