/* Lets SQLite read a descriptor. With no path to follow and no way to write, it cannot change the
 * file, leave a journal beside it, or be led to another. */
#ifndef CTL_IMPORT_DATABASE_VFS_H
#define CTL_IMPORT_DATABASE_VFS_H

#include <sqlite3.h>
#include <stdint.h>

/* Opens the first `size` bytes of `fd`, which is borrowed until the connection is closed. Returns
 * SQLite's code. Close `db` either way. */
int database_vfs_open(int fd, int64_t size, sqlite3 **db);

#endif
