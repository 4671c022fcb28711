/* The view `launches`: chunks, decoded. */
#include <stdlib.h>

#include "base/array.h"
#include "base/hash.h"
#include "daemon/sql/view.h"
#include "daemon/store/playback.h"

struct listing {
    struct selection narrowed; /* only its tracks are set */
    struct playback playback;
    struct entry entry;
    uint64_t repeats; /* how many just like it came before it */
    bool playing;
};

static void free_listing(void *state)
{
    struct listing *listing = state;
    playback_free(&listing->playback);
    free(listing->narrowed.tracks);
}

/* Takes the track if it has launches near the window, and stretches `span` over them. */
static int add_track(struct sql_scan *scan, const struct track *track, struct window window,
                     struct window *span)
{
    struct selection *narrowed = &((struct listing *)scan->state)->narrowed;
    struct db_rows rows =
        db_query(scan->session->reader->db,
                 "SELECT (SELECT min(minute) FROM cells WHERE track_id = ?1 AND minute >= ?2),"
                 " (SELECT max(minute) FROM cells WHERE track_id = ?1 AND minute <= ?3)",
                 DB_ARGS(db_integer(track->id), db_integer(minute_of(window.since_ns)),
                         db_integer(minute_of(window.until_ns - 1))));
    bool found = db_next(&rows);
    int64_t first = found ? db_integer_at(&rows, 0) : UNKNOWN;
    int64_t last = found ? db_integer_at(&rows, 1) : UNKNOWN;
    int rc = db_done(&rows, 0);
    if (rc < 0 || first == UNKNOWN || first > last)
        return rc;

    span->since_ns = min_i64(span->since_ns, max_i64(window.since_ns, minute_start_ns(first)));
    span->until_ns = max_i64(span->until_ns, min_i64(window.until_ns, minute_start_ns(last + 1)));
    rc = array_reserve(&narrowed->tracks, &narrowed->track_capacity, narrowed->track_count + 1,
                       sizeof(*track));
    if (rc == 0)
        narrowed->tracks[narrowed->track_count++] = *track;
    return rc;
}

static int start(struct sql_scan *scan)
{
    struct listing *listing = scan->state;
    const struct selection *selection = scan->session->selection;
    struct window window = sql_narrowing_window(&scan->narrowing, scan->session->asked);
    struct window span = {INT64_MAX, 0};
    int rc = 0;

    for (size_t i = 0; rc == 0 && i < selection->track_count && window.since_ns < window.until_ns;
         i++) {
        const struct track *track = &selection->tracks[i];
        if (sql_narrowing_admits(&scan->narrowing, track->process, track))
            rc = add_track(scan, track, window, &span);
    }
    listing->playing = listing->narrowed.track_count > 0;
    return rc < 0 || !listing->playing
               ? rc
               : playback_open(&listing->playback, &listing->narrowed, span);
}

static int next(struct sql_scan *scan)
{
    struct listing *listing = scan->state;
    if (!listing->playing)
        return 0;

    struct launch_view view;
    int rc = playback_next(&listing->playback, scan->session->reader, &view);
    scan->session->met_shed |= listing->playback.shed_until_ns != UNKNOWN;
    scan->bytes = listing->playback.scan.slice.capacity * sizeof(struct entry) +
                  listing->narrowed.track_capacity * sizeof(struct track);
    if (rc <= 0)
        return rc;

    struct entry entry = {*view.launch, view.track->id};
    listing->repeats = entry_compare(&entry, &listing->entry) == 0 ? listing->repeats + 1 : 0;
    listing->entry = entry;
    scan->row.process = view.track->process;
    scan->row.track = view.track;
    scan->row.shape_id = entry.launch.shape;
    scan->row.launch = &listing->entry.launch;
    return 1;
}

/* A launch has no id, and its place in a chunk changes when chunks are merged. */
static uint64_t identify(const struct sql_scan *scan)
{
    const struct listing *listing = scan->state;
    return XXH3_64bits(&listing->entry, sizeof(listing->entry)) + listing->repeats;
}

const struct sql_view sql_launches = {
    .name = "launches",
    .columns = "start_ns duration_ns end_ns" SQL_WHOSE SQL_ON_GPU " stream correlation_id graph_id"
               " kernel_id shape_id" SQL_SIZES SQL_OCCUPANCIES " kernel_name",
    .rows = 1e9,
    .ordered = true,
    .state_size = sizeof(struct listing),
    .start = start,
    .next = next,
    .identify = identify,
    .free_state = free_listing,
};
