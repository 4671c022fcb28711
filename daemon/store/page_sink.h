/* A database that sqlite3_backup can write to, and that has no file. What it is given comes out as
 * the records of docs/protocol.md: an offset, a length, and the bytes to put there.
 * One thread at a time. */
#ifndef DAEMON_STORE_PAGE_SINK_H
#define DAEMON_STORE_PAGE_SINK_H

#include <sqlite3.h>

#include "base/buf.h"

/* Once more than `held_max` bytes wait to be taken, they are dropped, and the write fails with
 * SQLITE_FULL. The caller closes the connection. Returns 0 or -ENOMEM. */
int page_sink_open(size_t held_max, sqlite3 **out);

/* Hands over the records since the last call. The caller frees them. */
struct buf page_sink_take(sqlite3 *sink);

/* How long the file would be. */
int64_t page_sink_file_bytes(sqlite3 *sink);

/* The size of the first record of those at `records`. */
size_t page_sink_record_size(const char *records);

#endif
