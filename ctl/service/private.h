/* A kstatd of our own, serving one database file from a temporary folder.
 *
 * We hold a pipe to its standard input, and it stops and removes the folder when that closes. So it
 * never outlives us, however we end, and no terminal's signal ends it sooner. */
#ifndef CTL_SERVICE_PRIVATE_H
#define CTL_SERVICE_PRIVATE_H

#include <stdbool.h>

#include "base/error.h"

struct private_daemon;

/* Returns once it listens. Only a `writable` one creates the file. */
int private_daemon_start(const char *db, bool writable, struct private_daemon **out,
                         struct error *error);

const char *private_daemon_socket_dir(const struct private_daemon *daemon);

/* Waits for it to end, and frees it. One that is not `responsive` is killed, which loses nothing
 * that it has acknowledged. Fails unless it exited with status 0. */
int private_daemon_stop(struct private_daemon *daemon, bool responsive, struct error *error);

#endif
