/* Whose a file is, told without SQLite, since merely opening a file with it can change the file. */
#ifndef DAEMON_STORE_IDENTITY_H
#define DAEMON_STORE_IDENTITY_H

#include <stdint.h>

#include "base/error.h"

/* Returns 0 for a kstat database, -ENODATA for an empty file that never was one, -EUCLEAN for what
 * was one until its header was destroyed, -EINVAL for any other file, or -EIO. */
int identity_check(int fd, struct error *error);

/* The schema version that the header claims, or 0. A WAL may hold a later one. */
int64_t identity_version(int fd);

/* Marks the file outside its content, where the file system allows, so that it is still known as
 * ours when all of it has been overwritten. */
void identity_mark(int fd);

#endif
