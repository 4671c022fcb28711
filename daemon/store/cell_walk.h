/* Passing over a track's cells, and reading their launches, in snapshots that the reader renews. */
#ifndef DAEMON_STORE_CELL_WALK_H
#define DAEMON_STORE_CELL_WALK_H

#include "daemon/store/scan.h"

/* Returns 0 to go on. */
typedef int cell_walk_fn(void *context, struct cell *cell);

/* By rising minute, those that touch the window. Returns what `visit` stopped it with, or 0. */
int cell_walk(struct reader *reader, int64_t track_id, struct window window, cell_walk_fn *visit,
              void *context);

/* The scan's next slice of the cell. The caller has just renewed the snapshot and reloaded it. */
int cell_walk_scan(struct reader *reader, const struct cell *cell, struct scan *scan);

#endif
