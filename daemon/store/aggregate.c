#include "daemon/store/aggregate.h"

#include <stdlib.h>

#include "daemon/store/theoretical.h"

enum {
    TALLY_BYTES_MAX = 12 * 1024 * 1024,
};

static int tally_chunks(struct reader *reader, const struct cell *cell, int64_t after_id,
                        struct window window, struct tally *tally)
{
    struct chunk_refs chunks = {0};
    int rc = cell->stored ? chunks_of_cell(reader->db, cell, &chunks) : 0;
    for (size_t i = 0; rc == 0 && i < chunks.count; i++) {
        const struct chunk_ref *chunk = &chunks.items[i];
        if (chunk->id > after_id && window_touches(window, chunk->first_ns, chunk->last_ns))
            rc = reader_tally_chunk(reader, chunk->id, window, tally);
    }
    free(chunks.items);
    return rc;
}

static bool rollups_serve(const struct reader *reader, const struct cell *cell,
                          struct window window)
{
    return cell_lies_in(cell, window) && !reader->chunks_only &&
           !(reader->stored_only && cell_is_shed(cell));
}

/* Damaged rollups are used only where the chunks cannot stand in for them. */
static int tally_cell(struct reader *reader, const struct cell *cell, struct window window,
                      bool hour_counted, struct tally *tally)
{
    bool from_rollups = cell->hourly ? hour_counted
                                     : rollups_serve(reader, cell, window) &&
                                           (!cell->damaged || cell_is_shed(cell));
    if (!from_rollups) {
        reader->overtaken |= cell->shed_until_ns >= window.since_ns && !reader->stored_only;
        return tally_chunks(reader, cell, 0, window, tally);
    }

    int rc = cell->has_segments ? reader_tally_segments(reader, cell->id, tally) : 0;
    if (rc == 0 && cell->damaged)
        rc = reader_note_damaged(reader, cell);
    if (rc == 0 && cell->pending)
        rc = tally_chunks(reader, cell, cell->rolled_through, window, tally);
    return rc;
}

static bool hour_serves(const struct reader *reader, const struct cells *cells,
                        struct window window)
{
    bool hourly = false;
    for (const struct cell *cell = cells->items; cell < cells->items + cells->count; cell++) {
        if (cell->hourly && !rollups_serve(reader, cell, window))
            return false;
        hourly |= cell->hourly;
    }
    return hourly;
}

/* Moves the start of `rest` past the cells of one hour, or as far as it came in one snapshot. */
static int tally_hour(struct reader *reader, const struct cells *cells, struct window *rest,
                      struct tally *tally)
{
    const struct cell *first = cells->items;
    struct window window = *rest;
    bool hour_counted = hour_serves(reader, cells, window);
    int64_t renewals = reader->renewals;
    int rc = hour_counted ? reader_tally_hour(reader, first->track_id,
                                              first->minute / MINUTES_PER_HOUR, tally)
                          : 0;

    for (size_t i = 0; rc == 0 && i < cells->count && reader->renewals == renewals; i++) {
        const struct cell *cell = &cells->items[i];
        rest->since_ns = max_i64(rest->since_ns, minute_start_ns(cell->minute + 1));
        if (cell_touches(cell, window))
            rc = tally_cell(reader, cell, window, hour_counted, tally);
        if (rc == 0 && (!hour_counted || i + 1 == cells->count) && rest->since_ns > window.since_ns)
            rc = reader_renew(reader);
    }
    return rc;
}

static int tally_track(struct reader *reader, const struct track *track, struct window rest,
                       struct tally *tally)
{
    struct cells cells = {0};
    int rc = reader_renew(reader);
    while (rc == 0 && rest.since_ns < rest.until_ns) {
        cells.count = 0;
        rc = cells_of_next_hour(reader->db, track->id, minute_of(rest.since_ns),
                                minute_of(rest.until_ns - 1), &cells);
        if (rc < 0 || cells.count == 0)
            break;
        rc = tally_hour(reader, &cells, &rest, tally);
    }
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

/* Stops at the shape for which `each` returns other than 0, and leaves that one in `stop`. */
static int hand_over(struct reader *reader, const struct track *track, struct tally *tally,
                     uint32_t *stop, aggregate_fn *each, void *context)
{
    tally_sort(tally);
    for (size_t i = 0; i < tally->count; i++) {
        struct shape_stats *at = &tally->shapes[i];
        const struct kernel_shape *shape;
        int rc = reader_shape(reader, at->shape, &shape);
        if (rc == 0 && shape && catalog_wants(shape)) {
            add_theoretical(&at->stats, &shape->shape, track);
            rc = each(context, track, shape, &at->stats);
        }
        if (rc != 0) {
            *stop = at->shape;
            return rc;
        }
    }
    return 0;
}

int aggregate_some(struct reader *reader, const struct track *track, struct window window,
                   uint32_t *from, aggregate_fn *each, void *context)
{
    struct tally tally = {.bytes_max = TALLY_BYTES_MAX, .from = *from};
    int rc = tally_track(reader, track, window, &tally);
    *from = tally.until;
    if (rc == 0)
        rc = hand_over(reader, track, &tally, from, each, context);
    tally_free(&tally);
    return rc < 0 ? rc : 0;
}

/* The selection keeps each text once. */
static bool have_like_gpus(const struct track *a, const struct track *b)
{
    return a->gpu_arch == b->gpu_arch && memcmp(&a->limits, &b->limits, sizeof(a->limits)) == 0;
}

int aggregate_together(struct reader *reader, const struct track *tracks, size_t count,
                       struct window window, aggregate_fn *each, void *context)
{
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < count;) {
        const struct track *first = &tracks[i];
        struct tally tally = {.bytes_max = TALLY_BYTES_MAX};
        uint32_t stop;
        while (rc == 0 && !tally.until && i < count && have_like_gpus(first, &tracks[i]))
            rc = tally_track(reader, &tracks[i++], window, &tally);
        if (rc == 0)
            rc = tally.until ? AGGREGATE_LATER
                             : hand_over(reader, first, &tally, &stop, each, context);
        tally_free(&tally);
    }
    return rc;
}

static int aggregate_rest(struct reader *reader, const struct track *track, struct window window,
                          uint32_t from, aggregate_fn *each, void *context)
{
    int rc;
    do {
        rc = aggregate_some(reader, track, window, &from, each, context);
    } while (rc == 0 && from);
    return rc;
}

int aggregate_by_shape(struct reader *reader, const struct track *track, struct window window,
                       aggregate_fn *each, void *context)
{
    return aggregate_rest(reader, track, window, 0, each, context);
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

int aggregate_count(struct reader *reader, const struct track *track, struct window window,
                    struct stats *sum)
{
    return aggregate_count_rest(reader, track, window, 0, sum);
}

int aggregate_count_rest(struct reader *reader, const struct track *track, struct window window,
                         uint32_t from, struct stats *sum)
{
    if (reader->catalog.wanted)
        return aggregate_rest(reader, track, window, from, merge_shape, sum);

    /* It takes no shape. There is none with the id 0. */
    struct tally tally = {.from = from ? from : 1, .until = from ? from : 1};
    int rc = tally_track(reader, track, window, &tally);
    if (rc == 0)
        rc = stats_merge(sum, &tally.later);
    tally_free(&tally);
    return rc;
}
