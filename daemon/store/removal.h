/* Deleting launches with their rollups, and processes. Writer thread only, inside a transaction.
 *
 * A removal goes in steps of about `rows_max` rows, each of which leaves a database that is whole
 * and that admits what it lacks. The steps return 1 if there is more to do, and 0 when done. */
#ifndef DAEMON_STORE_REMOVAL_H
#define DAEMON_STORE_REMOVAL_H

#include "daemon/store/cells.h"
#include "proto/record.h"

/* Marks a stretch of the track's process as expired or purged. */
int removal_leave_hole(struct db *db, int64_t track_id, enum hole_cause cause, int64_t first_ns,
                       int64_t last_ns);

/* Some chunks of the cell; returns 1 if there were any. */
int removal_take_chunks(struct db *db, const struct cell *cell, int64_t rows_max);

/* The cell, once it has no chunks. If it is hourly, its hour must go in the same transaction. */
int removal_drop_cell(struct db *db, const struct cell *cell);

/* All of a track's launches in one hour. */
int removal_step_hour(struct db *db, int64_t track_id, int64_t hour, enum hole_cause cause,
                      int64_t rows_max);

/* In SQL: the process `p` has no launches left. */
#define HAS_NO_CELLS                                                                               \
    " NOT EXISTS (SELECT 1 FROM tracks CROSS JOIN cells ON tracks.id = track_id"                   \
    "  WHERE process_id = p.id)"

/* Whether the process has ended and has no launches left. */
int removal_is_spent(struct db *db, int64_t process_id, bool *spent);

/* A process and all that it has. One that is running starts over as a new process. */
int removal_step_process(struct db *db, int64_t process_id, enum hole_cause cause,
                         int64_t rows_max);

#endif
