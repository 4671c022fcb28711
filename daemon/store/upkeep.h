/* The thread that rolls cells up once they have gone quiet, and runs retention. No answer waits for
 * it or depends on it: what it has not reached is read from chunks. */
#ifndef DAEMON_STORE_UPKEEP_H
#define DAEMON_STORE_UPKEEP_H

#include "daemon/store/retention.h"

struct upkeep;

/* As `now_ns`: every cell that has anything pending is due. */
#define UPKEEP_EVERYTHING INT64_MAX

int upkeep_start(struct store *store, struct writer *writer, struct upkeep **out,
                 struct error *error);

/* With `finish`, everything is rolled up first. */
void upkeep_stop(struct upkeep *upkeep, bool finish);

/* Nothing is deleted until this is called. Any thread. */
void upkeep_retain(struct upkeep *upkeep, const struct retention_policy *policy);

/* One round of rollups: a pass over each of some cells that are due at `now_ns`, read through `db`.
 * Returns how many were done; or, if none was, the failure of one. `place`, 0 at first, is where
 * the next round goes on. The thread tells the wall clock from the age clock; here they are one. */
int upkeep_round(struct db *db, struct writer *writer, int64_t now_ns, int64_t *place);

#endif
