/* A consistent copy of the database, as a stream of writes to another file.
 *
 * A snapshot would pin the WAL for as long as the copy takes. So the pages are read in steps on the
 * writer's own connection, and SQLite sends again each page that changes after it was sent. The
 * copy is of the database as it is at the last step, and nothing is held open between steps. */
#ifndef DAEMON_STORE_BACKUP_H
#define DAEMON_STORE_BACKUP_H

#include "base/buf.h"
#include "daemon/store/writer.h"

struct backup;

/* `writer` may be NULL. Returns 0 or -ENOMEM. */
int backup_open(struct store *store, struct writer *writer, struct backup **out);

/* Appends records of page_sink.h until `out` has passed `size` or a step's are used up. Returns 1
 * if there are more, and 0 after the last. One thread at a time, and never the event loop. */
int backup_read(struct backup *backup, struct buf *out, size_t size, struct error *error);

/* After the last record: the length that the copy must be given. */
int64_t backup_file_bytes(const struct backup *backup);

/* Any thread, before the writer stops. It does not wait. */
void backup_close(struct backup *backup);

#endif
