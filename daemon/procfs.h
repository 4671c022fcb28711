/* What /proc says of a socket's peer. A read can wait for a lock in the kernel, so none is made on
 * the event loop or the writer's thread. */
#ifndef DAEMON_PROCFS_H
#define DAEMON_PROCFS_H

#include "base/buf.h"
#include "daemon/connection.h"

/* Reads /proc/PID/`name` into `text`, once sure that the pid has not passed to another process: the
 * one that has it is the peer's user's, and started before the connection was taken. Returns 0,
 * -ESRCH if the peer is gone, -EACCES if it is hidden from kstatd, or another failure. */
int procfs_read_peer(const struct peer *peer, const char *name, struct buf *text);

int procfs_read_own(const char *name, struct buf *text);

/* Whether `id` is one of the numbers on the line `key`, such as "Groups", of a status file. */
bool procfs_status_lists(const char *status, const char *key, int64_t id);

#endif
