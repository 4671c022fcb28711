/* An SQLite file system that has only temporary files, and keeps them in memory.
 *
 * Told to keep everything in memory, SQLite sorts all rows in one call that nothing interrupts,
 * which can take minutes. Given files, it sorts a few megabytes at a time and merges them row by
 * row. Their blocks are SQLite's allocations, so heap.h bounds and interrupts them. */
#ifndef DAEMON_SQL_SPILL_H
#define DAEMON_SQL_SPILL_H

/* Its name, for sqlite3_open_v2(). Any thread. */
const char *sql_spill_vfs(void);

#endif
