/* The last launches on each stream of a track, found by reading its chunks from the newest back. */
#ifndef DAEMON_STORE_TAIL_H
#define DAEMON_STORE_TAIL_H

#include "daemon/store/reader.h"

enum {
    TAIL_STREAMS_MAX = 64, /* of more, those that were last heard of stay */
};

/* Whether launches of that shape are to be listed: 1, 0 or a failure. */
typedef int tail_filter_fn(void *context, uint32_t shape);

struct tail_order {
    struct window window;
    size_t depth;   /* launches of a stream */
    int64_t budget; /* no chunk is begun once so many launches have been read */
    tail_filter_fn *wanted;
    void *context;
};

/* A zeroed one is empty. A launch whose shape is 0 stands for none. */
struct tail {
    struct launch *launches; /* for each stream `depth` of them, by falling end */
    size_t stream_count;

    /* These two are of any kernel, and end by the end of the window. The time is known even where
     * the launch is not: it may have been shed, or lie before the window. */
    struct launch last;
    int64_t last_end_ns; /* or UNKNOWN */

    int64_t read;
    int64_t searched_from_ns; /* the window's earlier launches were not looked at; or UNKNOWN */
    bool shed;                /* that is because they are gone */
};

/* The tail must be freed also after a failure. */
int tail_find(struct tail *tail, struct reader *reader, int64_t track_id,
              const struct tail_order *order);
void tail_free(struct tail *tail);

#endif
