/* Reads launches in order, a bounded slice at a time, out of chunks that overlap in any way.
 *
 * The position is a launch and not a place in a chunk. So between two slices the transaction may
 * end, and chunks may be merged or added, without a launch being repeated or missed. */
#ifndef DAEMON_STORE_SCAN_H
#define DAEMON_STORE_SCAN_H

#include "daemon/store/cells.h"
#include "daemon/store/reader.h"

enum {
    SCAN_SLICE = 4 * CHUNK_LAUNCHES_MAX,
};

/* Is shown all of a chunk each time that it is read, which may be more than once. */
typedef int scan_watcher(void *context, int64_t chunk_id, const struct entries *launches);

/* Set `window` in a zeroed one. Launches of kernels that the catalog does not want are skipped. */
struct scan {
    struct window window;
    size_t slice_max;    /* 0 for SCAN_SLICE. A smaller one is faster while chunks seldom overlap */
    bool may_stop_short; /* of a full slice, which is faster while many chunks overlap */
    bool every_kernel;   /* skip none */
    scan_watcher *watcher; /* may be NULL */
    void *context;
    struct entries slice;
    bool goes_on;      /* the chunks may hold more, even if the slice is empty */
    struct entry last; /* the last launch given out, and how many just like it have been */
    size_t last_count;
    int64_t stride_ns; /* with `may_stop_short`, about how long a slice lasts; or 0 */
};

void scan_free(struct scan *scan);

/* Replaces the slice with the next launches of those chunks, whose list it sorts. */
int scan_next(struct scan *scan, struct reader *reader, struct chunk_refs *chunks);

#endif
