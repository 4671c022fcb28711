/* Telling a damaged database from a disk that failed to deliver it. SQLite calls both "malformed",
 * and only the first is a reason to set the file aside. */
#ifndef DAEMON_STORE_DAMAGE_H
#define DAEMON_STORE_DAMAGE_H

#include "daemon/store/db.h"

/* Checks the file through a connection that has read nothing yet, and stops at the first flaw.
 * Returns -EUCLEAN and what the flaw is, 0 if there is none, or another failure if it cannot tell.
 * A whole file is read from end to end, in one transaction. */
int damage_find(struct db *db, struct error *error);

#endif
