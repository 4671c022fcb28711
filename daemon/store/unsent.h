/* The books of what ClickHouse has been sent. docs/clickhouse.md explains the design.
 *
 * What is sent is a parcel: all the segments that a cell has, as one. It keeps its key while it
 * grows, and a higher revision replaces a lower one, so it may be sent any number of times, however
 * its segments are joined meanwhile. Folding the cell into its hour ends the parcel, and later
 * launches make a new one.
 *
 * An import's rows are keyed by their content instead, since it may be repeated in any database. So
 * its cell has one parcel only, and a purge does not revise that.
 *
 * Whatever writes is for the writer's thread, inside a transaction. */
#ifndef DAEMON_STORE_UNSENT_H
#define DAEMON_STORE_UNSENT_H

#include "daemon/store/cells.h"

struct parcel {
    int64_t cell_id;
    int64_t track_id;
    int64_t minute;
    bool imported;
    uint64_t key;
    int64_t edition;
    int64_t rolled;  /* the cell's launches that are rolled up, */
    int64_t settled; /* and those of them that are acknowledged or counted as lost */
    bool muted;      /* it may hold launches that were sent under another key */

    int64_t launches; /* in the rows that were made of it */
};

/* Of two versions of a row, ClickHouse keeps the one where this is higher. */
uint64_t parcel_revision(const struct parcel *parcel);

/* Of the first cell after that one with anything unsent. Returns 1 if there is one. */
int unsent_next(struct db *db, int64_t after_cell_id, struct parcel *parcel);

/* Its rows are acknowledged. What they lacked is lost. */
int unsent_settle(struct db *db, const struct parcel *parcel);

/* The launches of a track's hour that are not settled, whether they are rolled up or not. */
int unsent_in_hour(struct db *db, int64_t track_id, int64_t hour, int64_t *launches);

/* Counts launches of the track as lost, if the database has ever been sent. */
int unsent_lose(struct db *db, int64_t track_id, struct window when, int64_t launches);

/* Before the cell's segments go into its hour. If only part of it is rolled up, the rest is given
 * up: the database may be a copy of one that went on to send all of it under the first key. */
int unsent_fold(struct db *db, const struct cell *cell);

/* Before a purge has the cell rolled up anew. `cell` is as it was before the purge. */
int unsent_unroll(struct db *db, const struct cell *cell);

/* Losses are counted from here on. */
int unsent_enrol(struct db *db);

/* Launches that were lost since this was last taken. */
struct unsent_gap {
    int64_t launches;
    struct window when;
};
int unsent_take_gap(struct db *db, struct unsent_gap *gap);

#endif
