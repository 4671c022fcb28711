/* When commits reach the disk, which is what a power loss can cost.
 *
 * By itself SQLite syncs the WAL only at a checkpoint, and a trickle of launches takes hours to
 * cause one. So a thread syncs it every few seconds, where no commit has to wait for that. */
#ifndef DAEMON_STORE_DURABILITY_H
#define DAEMON_STORE_DURABILITY_H

#include "daemon/store/writer.h"

struct durability;

int durability_start(struct store *store, struct writer *writer, struct durability **out,
                     struct error *error);

/* Whether a commit waits for the disk. It holds for every job that is submitted after this call,
 * which does not wait. One thread only. */
void durability_set_full(struct durability *durability, bool full);

/* After the writer has stopped. */
void durability_stop(struct durability *durability);

#endif
