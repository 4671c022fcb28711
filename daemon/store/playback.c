#include "daemon/store/playback.h"

#include <stdlib.h>

int playback_open(struct playback *playback, const struct selection *selection,
                  struct window window)
{
    *playback = (struct playback){.scan = {.window = window, .may_stop_short = true},
                                  .minute = minute_of(window.since_ns),
                                  .shed_until_ns = UNKNOWN};
    for (size_t i = 0; i < selection->track_count; i++) {
        struct track *track = &selection->tracks[i];
        if (idmap_put_pointer(&playback->tracks, (uint64_t)track->id, track) < 0)
            return -ENOMEM;
    }
    return 0;
}

void playback_free(struct playback *playback)
{
    idmap_free(&playback->tracks);
    scan_free(&playback->scan);
}

/* No chunk crosses a minute, so one minute's chunks are all that a slice needs. */
static int read_slice(struct playback *playback, struct reader *reader, int64_t last_minute)
{
    struct cells cells = {0};
    struct chunk_refs chunks = {0};

    int rc = cells_of_next_minute(reader->db, playback->minute, last_minute, &cells);
    int64_t from_ns = max_i64(playback->scan.window.since_ns, playback->scan.last.launch.start_ns);
    for (size_t i = 0; rc == 0 && i < cells.count; i++) {
        const struct cell *cell = &cells.items[i];
        if (!idmap_get(&playback->tracks, (uint64_t)cell->track_id))
            continue;
        if (cell->shed_until_ns >= from_ns && cell_touches(cell, playback->scan.window))
            playback->shed_until_ns = max_i64(playback->shed_until_ns, cell->shed_until_ns);
        rc = chunks_of_cell(reader->db, cell, &chunks);
    }
    if (rc == 0)
        rc = scan_next(&playback->scan, reader, &chunks);

    playback->next = 0;
    playback->minute = cells.count ? cells.items[0].minute : last_minute;
    playback->minute += !playback->scan.goes_on;
    free(cells.items);
    free(chunks.items);
    return rc;
}

static int next_view(struct playback *playback, struct reader *reader, struct launch_view *view)
{
    while (playback->next == playback->scan.slice.count) {
        int64_t last_minute = minute_of(playback->scan.window.until_ns - 1);
        if (playback->minute > last_minute)
            return 0;
        int rc = reader_renew(reader);
        if (rc == 0)
            rc = read_slice(playback, reader, last_minute);
        if (rc < 0)
            return rc;
    }

    const struct entry *entry = &playback->scan.slice.items[playback->next++];
    view->launch = &entry->launch;
    view->track = idmap_get_pointer(&playback->tracks, (uint64_t)entry->track_id);
    int rc = reader_shape(reader, entry->launch.shape, &view->shape);
    return rc < 0 ? rc : 1;
}

int playback_next(struct playback *playback, struct reader *reader, struct launch_view *view)
{
    int rc;
    do {
        rc = next_view(playback, reader, view);
    } while (rc > 0 && !view->shape);
    return rc;
}
