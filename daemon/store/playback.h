/* The launches of a selection, by rising start, across any number of transactions. */
#ifndef DAEMON_STORE_PLAYBACK_H
#define DAEMON_STORE_PLAYBACK_H

#include "daemon/store/scan.h"
#include "daemon/store/selection.h"

struct playback {
    struct idmap tracks;
    struct scan scan;
    size_t next; /* in the scan's slice */
    int64_t minute;
    int64_t shed_until_ns; /* the latest deleted launch that it has come to, or UNKNOWN */
};

/* Borrows the selection's tracks. The playback must be freed also after a failure. */
int playback_open(struct playback *playback, const struct selection *selection,
                  struct window window);
void playback_free(struct playback *playback);

/* Returns 1 with a view that lasts until the next call, 0 at the end, or a failure. */
int playback_next(struct playback *playback, struct reader *reader, struct launch_view *view);

#endif
