/* Each cell earns credit in proportion to what reading it would cost, and slices are read while
 * there is credit. So busy minutes and busy processes weigh as much in the sample as in the whole.
 */
#include "daemon/store/sample.h"

#include <stdlib.h>

#include "daemon/store/scan.h"

enum {
    CELL_COST = 64, /* finding and opening its chunks, in launches */
};

struct sampling {
    struct reader *reader;
    const struct selection *selection;
    sample_fn *each;
    void *context;

    double cost; /* of everything */
    double rate; /* the part of it that the budget covers; above 1 if there is room for all */
    double credit;
    bool partial;
    struct cell last; /* the last one that was read to its end */
};

typedef int cell_fn(struct sampling *sampling, struct cell *cell);

static int visit_track(struct sampling *sampling, const struct track *track, cell_fn *visit)
{
    struct window window = sampling->selection->window;
    struct cells cells = {0};
    int64_t minute = minute_of(window.since_ns);
    int rc;
    do {
        cells.count = 0;
        rc = reader_renew(sampling->reader);
        if (rc == 0)
            rc = cells_of_next_hour(sampling->reader->db, track->id, minute,
                                    minute_of(window.until_ns - 1), &cells);
        for (size_t i = 0; rc == 0 && i < cells.count; i++) {
            minute = cells.items[i].minute + 1;
            if (cells.items[i].stored && cell_touches(&cells.items[i], window))
                rc = visit(sampling, &cells.items[i]);
        }
    } while (rc == 0 && cells.count);
    free(cells.items);
    return rc;
}

static int visit_cells(struct sampling *sampling, cell_fn *visit)
{
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < sampling->selection->track_count; i++)
        rc = visit_track(sampling, &sampling->selection->tracks[i], visit);
    return rc;
}

static int add_cost(struct sampling *sampling, struct cell *cell)
{
    sampling->cost += (double)(cell->stored + CELL_COST);
    return 0;
}

/* Up to the last launch that was shed, those that are left may have missing ones among them. */
static int read_slice(struct reader *reader, struct cell *cell, struct scan *scan)
{
    int rc = reader_renew(reader);
    if (rc == 0)
        rc = cell_reload(reader->db, cell);
    scan->window.since_ns = max_i64(scan->window.since_ns, cell->shed_until_ns + 1);

    struct chunk_refs chunks = {0};
    if (rc == 0)
        rc = chunks_of_cell(reader->db, cell, &chunks);
    if (rc == 0)
        rc = scan_next(scan, reader, &chunks);
    free(chunks.items);
    return rc;
}

static int read_cell(struct sampling *sampling, struct cell *cell)
{
    struct scan scan = {.window = sampling->selection->window, .every_kernel = true};
    bool continued = sampling->last.track_id == cell->track_id &&
                     sampling->last.minute + 1 == cell->minute && !cell_is_shed(cell);
    bool more = true;
    int rc = 0;

    sampling->credit += sampling->rate * (double)(cell->stored + CELL_COST);
    while (rc == 0 && more && sampling->credit > 0) {
        rc = read_slice(sampling->reader, cell, &scan);
        more = scan.slice.count == SCAN_SLICE;
        sampling->credit -= (double)(scan.slice.count + (more ? 0 : CELL_COST));
        if (rc == 0)
            rc = sampling->each(sampling->context, &scan.slice, continued);
        continued = true;
    }
    if (!more)
        sampling->last = *cell;
    sampling->partial |= more;
    scan_free(&scan);
    return rc;
}

int sample_selection(struct reader *reader, const struct selection *selection, int64_t budget,
                     sample_fn *each, void *context, bool *partial)
{
    struct sampling sampling = {reader, selection, each, context, .cost = 1};
    int rc = visit_cells(&sampling, add_cost);
    sampling.rate = (double)budget / sampling.cost;
    if (rc == 0)
        rc = visit_cells(&sampling, read_cell);
    *partial = sampling.partial || rc == SAMPLE_ENOUGH;
    return rc < 0 ? rc : 0;
}
