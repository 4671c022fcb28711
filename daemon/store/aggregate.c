#include "daemon/store/aggregate.h"

#include <stdlib.h>

#include "daemon/store/cells.h"
#include "daemon/store/theoretical.h"

enum {
    TALLY_BYTES_MAX = 12 * 1024 * 1024,
};

static int tally_cell(struct reader *reader, const struct cell *cell, struct window window,
                      struct tally *tally)
{
    bool whole = cell->first_ns >= window.since_ns && cell->last_ns < window.until_ns;
    bool from_segments = whole && !cell->damaged && !reader->chunks_only;
    int rc = from_segments ? reader_tally_segments(reader, cell->id, tally) : 0;
    if (rc < 0 || (from_segments && cell->pending == 0))
        return rc;

    struct chunk_refs chunks = {0};
    rc = chunks_of_cell(reader->db, cell, &chunks);
    for (size_t i = 0; rc == 0 && i < chunks.count; i++) {
        const struct chunk_ref *chunk = &chunks.items[i];
        bool counted = from_segments && chunk->id <= cell->rolled_through;
        if (!counted && chunk->last_ns >= window.since_ns && chunk->first_ns < window.until_ns)
            rc = reader_tally_chunk(reader, chunk->id, window, tally);
    }
    free(chunks.items);
    return rc;
}

static int tally_track(struct reader *reader, const struct track *track, struct window window,
                       struct tally *tally)
{
    struct cells cells = {0};
    int rc = cells_of_track(reader->db, track->id, minute_of(window.since_ns),
                            minute_of(window.until_ns - 1), &cells);
    for (size_t i = 0; rc == 0 && i < cells.count; i++)
        rc = tally_cell(reader, &cells.items[i], window, tally);
    free(cells.items);
    return rc;
}

static void add_theoretical(struct stats *stats, const struct shape *shape,
                            const struct track *track)
{
    double occupancy = theoretical_of(shape, track).occupancy;
    if (occupancy >= 0) {
        stats->theoretical_launches = stats->launches;
        stats->theoretical_sum = occupancy * (double)stats->launches;
    }
}

int aggregate_some(struct reader *reader, const struct track *track, struct window window,
                   uint32_t *from, aggregate_fn *each, void *context)
{
    struct tally tally = {.bytes_max = TALLY_BYTES_MAX, .from = *from};
    int rc = tally_track(reader, track, window, &tally);
    tally_sort(&tally);
    *from = tally.until;

    for (size_t i = 0; rc == 0 && i < tally.count; i++) {
        const struct kernel_shape *shape;
        rc = catalog_shape(&reader->catalog, reader->db, tally.shapes[i].shape, &shape);
        if (rc < 0 || !catalog_wants(shape))
            continue;
        add_theoretical(&tally.shapes[i].stats, &shape->shape, track);
        rc = each(context, track, shape, &tally.shapes[i].stats);
        if (rc == AGGREGATE_LATER)
            *from = tally.shapes[i].shape;
    }
    tally_free(&tally);
    return rc < 0 ? rc : 0;
}

int aggregate_by_shape(struct reader *reader, const struct track *track, struct window window,
                       aggregate_fn *each, void *context)
{
    uint32_t from = 0;
    int rc;
    do {
        rc = aggregate_some(reader, track, window, &from, each, context);
    } while (rc == 0 && from);
    return rc;
}

static int merge_shape(void *sum, const struct track *track, const struct kernel_shape *shape,
                       const struct stats *stats)
{
    (void)track;
    (void)shape;
    return stats_merge(sum, stats);
}

int aggregate_into(struct reader *reader, const struct track *track, struct window window,
                   struct stats *sum)
{
    return aggregate_by_shape(reader, track, window, merge_shape, sum);
}
