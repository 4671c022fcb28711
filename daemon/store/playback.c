#include "daemon/store/playback.h"

#include <stdlib.h>

int playback_open(struct playback *playback, const struct selection *selection,
                  struct window window)
{
    *playback = (struct playback){.scan.window = window, .minute = minute_of(window.since_ns)};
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
    for (size_t i = 0; rc == 0 && i < cells.count; i++)
        if (idmap_get(&playback->tracks, (uint64_t)cells.items[i].track_id))
            rc = chunks_of_cell(reader->db, &cells.items[i], &chunks);
    if (rc == 0)
        rc = scan_next(&playback->scan, reader, &chunks);

    playback->next = 0;
    playback->minute = cells.count ? cells.items[0].minute : last_minute;
    playback->minute += playback->scan.slice.count < SCAN_SLICE;
    free(cells.items);
    free(chunks.items);
    return rc;
}

int playback_next(struct playback *playback, struct reader *reader, struct launch_view *view)
{
    while (playback->next == playback->scan.slice.count) {
        int64_t last_minute = minute_of(playback->scan.window.until_ns - 1);
        if (playback->minute > last_minute)
            return 0;
        int rc = read_slice(playback, reader, last_minute);
        if (rc < 0)
            return rc;
    }

    const struct entry *entry = &playback->scan.slice.items[playback->next++];
    view->launch = &entry->launch;
    view->track = idmap_get_pointer(&playback->tracks, (uint64_t)entry->track_id);
    int rc = catalog_shape(&reader->catalog, reader->db, entry->launch.shape, &view->shape);
    return rc < 0 ? rc : 1;
}
