/* Keeps the rows that one peer can add from growing without bound, and loses no count in doing so.
 * Writer thread only, inside a transaction. */
#ifndef DAEMON_STORE_BOUNDS_H
#define DAEMON_STORE_BOUNDS_H

#include "daemon/store/db.h"

enum {
    PROCESS_HOLES_MAX = 8192, /* twice what a batch can hold, or more */
    CONNECTION_PROCESSES_MAX = 256,
};

/* Past the limit, merges the older half of a process's holes into one for each cause. That calls
 * more of the time incomplete than it was, and never less. */
int bounds_merge_holes(struct db *db, int64_t process_id);

/* Past the limit, the processes of a connection that were heard from longest ago are taken to have
 * gone without a goodbye, until they are heard again. Retention can delete only those that have. */
int bounds_thin_connection(struct db *db, int64_t connection, int64_t now_ns);

#endif
