/* Finding cells and their chunks. A cell is the launches of one track that start in one minute. */
#ifndef DAEMON_STORE_CELLS_H
#define DAEMON_STORE_CELLS_H

#include "base/clock.h"
#include "daemon/store/db.h"

static inline int64_t minute_of(int64_t time_ns)
{
    return time_ns / NS_PER_MINUTE;
}

/* The last minute that a time can be in never ends. */
static inline int64_t minute_start_ns(int64_t minute)
{
    return minute > minute_of(INT64_MAX) ? INT64_MAX : minute * NS_PER_MINUTE;
}

/* A row of the table of that name. */
struct cell {
    int64_t id;
    int64_t track_id;
    int64_t minute;
    int64_t launches;
    int64_t pending;
    int64_t first_ns;
    int64_t last_ns;
    int64_t end_ns;
    int64_t rolled_through;
    bool damaged;
};

struct cells {
    struct cell *items;
    size_t count;
    size_t capacity;
};

struct chunk_ref {
    int64_t id;
    int64_t track_id;
    int64_t first_ns;
    int64_t last_ns;
    int64_t launches;
};

struct chunk_refs {
    struct chunk_ref *items;
    size_t count;
    size_t capacity;
};

/* Both lists are empty when zeroed, and their `items` are freed with free(). All these append. */

/* By rising minute, from the first minute to the last inclusive. */
int cells_of_track(struct db *db, int64_t track_id, int64_t first_minute, int64_t last_minute,
                   struct cells *out);

/* The cells, of any track, in the first minute of that range that has some. */
int cells_of_next_minute(struct db *db, int64_t first_minute, int64_t last_minute,
                         struct cells *out);

/* By rising first start. */
int chunks_of_cell(struct db *db, const struct cell *cell, struct chunk_refs *out);

#endif
