/* Each cell earns credit in proportion to what reading it would cost, and slices are read while
 * there is credit. So busy minutes and busy processes weigh as much in the sample as in the whole.
 */
#include "daemon/store/sample.h"

#include "daemon/store/cell_walk.h"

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

static int visit_cells(struct sampling *sampling, cell_walk_fn *visit)
{
    const struct selection *selection = sampling->selection;
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < selection->track_count; i++)
        rc = cell_walk(sampling->reader, selection->tracks[i].id, selection->window, visit,
                       sampling);
    return rc;
}

static int add_cost(void *context, struct cell *cell)
{
    struct sampling *sampling = context;
    if (cell->stored)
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

    return rc < 0 ? rc : cell_walk_scan(reader, cell, scan);
}

static int read_cell(void *context, struct cell *cell)
{
    struct sampling *sampling = context;
    if (!cell->stored)
        return 0;

    struct scan scan = {.window = sampling->selection->window, .every_kernel = true};
    bool continued = sampling->last.track_id == cell->track_id &&
                     sampling->last.minute + 1 == cell->minute && !cell_is_shed(cell);
    bool more = true;
    int rc = 0;

    sampling->credit += sampling->rate * (double)(cell->stored + CELL_COST);
    while (rc == 0 && more && sampling->credit > 0) {
        rc = read_slice(sampling->reader, cell, &scan);
        more = scan.goes_on;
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
