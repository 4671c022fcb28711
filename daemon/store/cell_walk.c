#include "daemon/store/cell_walk.h"

#include <stdlib.h>

int cell_walk(struct reader *reader, int64_t track_id, struct window window, cell_walk_fn *visit,
              void *context)
{
    struct cells cells = {0};
    int64_t minute = minute_of(window.since_ns);
    int rc;
    do {
        cells.count = 0;
        rc = reader_renew(reader);
        if (rc == 0)
            rc = cells_of_next_hour(reader->db, track_id, minute, minute_of(window.until_ns - 1),
                                    &cells);
        for (size_t i = 0; rc == 0 && i < cells.count; i++) {
            minute = cells.items[i].minute + 1;
            if (cell_touches(&cells.items[i], window))
                rc = visit(context, &cells.items[i]);
        }
    } while (rc == 0 && cells.count);
    free(cells.items);
    return rc;
}

int cell_walk_scan(struct reader *reader, const struct cell *cell, struct scan *scan)
{
    struct chunk_refs chunks = {0};
    int rc = chunks_of_cell(reader->db, cell, &chunks);
    if (rc == 0)
        rc = scan_next(scan, reader, &chunks);
    free(chunks.items);
    return rc;
}
