/* Holding the writer's WAL to a size. SQLite has no such limit: its checkpoints give up when a
 * reader is in the way, and the file then grows. Writer thread only. */
#ifndef DAEMON_STORE_WAL_H
#define DAEMON_STORE_WAL_H

#include "daemon/store/db.h"

struct wal;

/* Takes over the connection's checkpoints until it is released. */
int wal_guard(struct db *db, struct wal **out);
void wal_release(struct wal *wal);

/* A write past the limit fails its transaction with -ENOSPC. */
void wal_set_limit(struct wal *wal, int64_t bytes);

/* Whether that has happened since the last call. */
bool wal_overflowed(struct wal *wal);

/* After a commit: moves pages into the file when enough have gathered, and empties a WAL that is
 * half full. */
void wal_keep_up(struct wal *wal);

/* Makes the next write start at the beginning. It waits a little for readers, which in kstatd renew
 * their snapshots many times a second. Returns whether it could. */
bool wal_empty(struct wal *wal);

#endif
