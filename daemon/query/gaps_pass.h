/* One GPU's launches, played back through an idle sweep over any number of pages. */
#ifndef DAEMON_QUERY_GAPS_PASS_H
#define DAEMON_QUERY_GAPS_PASS_H

#include "daemon/query/answer.h"
#include "daemon/store/idle.h"
#include "daemon/store/playback.h"

/* Set `tracks`, `track_count` and the sweep's callback in a zeroed one. */
struct gaps_pass {
    struct track *tracks; /* borrowed */
    size_t track_count;
    struct idle_sweep sweep;
    int64_t launches;   /* read, of those that start in the window */
    struct window life; /* from the first launch of its processes to the end of the last */

    struct playback playback;
    int64_t owed;          /* at least so many were in chunks when it began */
    int64_t shed_until_ns; /* the latest launch that was not, or UNKNOWN */
    size_t damage_seen;
};

/* Returns 1, or 0 if the GPU has no span in the window. It must be freed in any case. */
int gaps_pass_open(struct gaps_pass *pass, struct answer *answer);
void gaps_pass_free(struct gaps_pass *pass);

/* Reads as many launches as `budget` allows, and takes them off it. Returns 1 if there are more. */
int gaps_pass_run(struct gaps_pass *pass, struct answer *answer, int64_t *budget);

#endif
