/* Finding cells and their chunks. A cell is the launches of one track that start in one minute. */
#ifndef DAEMON_STORE_CELLS_H
#define DAEMON_STORE_CELLS_H

#include "daemon/store/db.h"
#include "daemon/store/window.h"

enum {
    /* What finding and opening a cell's chunks costs, in launches read. A budget of launches that
     * counts it also ends a walk over thin minutes. */
    CELL_COST = 64,
};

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
    return window_touches(window, cell->first_ns, cell->last_ns);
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

/* The track's latest cell in that range. Its id is 0 if there is none. */
int cell_find_last(struct db *db, int64_t track_id, int64_t first_minute, int64_t last_minute,
                   struct cell *cell);

/* For the writer. A chunk that is not rolled up takes its launches out of the cell's count. */
int chunk_delete(struct db *db, const struct cell *cell, const struct chunk_ref *chunk);

#endif
