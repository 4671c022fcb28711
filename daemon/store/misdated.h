/* Launches that a live process dates far from the daemon's clock, as when it gives seconds for
 * nanoseconds or reads another clock. They are stored as they came, and counted. */
#ifndef DAEMON_STORE_MISDATED_H
#define DAEMON_STORE_MISDATED_H

#include "daemon/store/db.h"
#include "daemon/store/entries.h"

/* Adds those among a batch's new launches to their process's count, unless that is an import.
 * Writer thread only, inside a transaction. */
int misdated_count(struct db *db, int64_t process_id, const struct entries *entries,
                   int64_t now_ns);

#endif
