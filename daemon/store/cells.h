/* Finding cells and their chunks. A cell is the launches of one track that start in one minute. */
#ifndef DAEMON_STORE_CELLS_H
#define DAEMON_STORE_CELLS_H

#include "base/clock.h"
#include "daemon/store/db.h"

enum {
    MINUTES_PER_HOUR = 60,
};

/* Launches that start in [since_ns, until_ns). Neither is negative. */
struct window {
    int64_t since_ns;
    int64_t until_ns;
};

#define WINDOW_ALL ((struct window){0, INT64_MAX})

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
    int64_t stored;
    int64_t shed_until_ns; /* -1 if it has all its chunks */
    bool damaged;
    bool hourly;
    bool has_segments;
};

static inline bool cell_is_shed(const struct cell *cell)
{
    return cell->shed_until_ns >= 0;
}

static inline bool cell_touches(const struct cell *cell, struct window window)
{
    return cell->last_ns >= window.since_ns && cell->first_ns < window.until_ns;
}

static inline bool cell_lies_in(const struct cell *cell, struct window window)
{
    return cell->first_ns >= window.since_ns && cell->last_ns < window.until_ns;
}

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
    int64_t bytes;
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

int cells_of_hour(struct db *db, int64_t track_id, int64_t hour, struct cells *out);

/* All the cells in the hour of the track's first cell in that range. */
int cells_of_next_hour(struct db *db, int64_t track_id, int64_t first_minute, int64_t last_minute,
                       struct cells *out);

/* The cells, of any track, in the first minute of that range that has some. */
int cells_of_next_minute(struct db *db, int64_t first_minute, int64_t last_minute,
                         struct cells *out);

/* By rising first start. */
int chunks_of_cell(struct db *db, const struct cell *cell, struct chunk_refs *out);

/* Reads the cell with that id. One that is gone comes back with no launches, and all of them shed.
 */
int cell_reload(struct db *db, struct cell *cell);

/* For the writer. A chunk that is not rolled up takes its launches out of the cell's count. */
int chunk_delete(struct db *db, const struct cell *cell, const struct chunk_ref *chunk);

#endif
