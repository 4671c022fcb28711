/* A pass over the minutes of a group of tracks, which busy.c measures and busy_keep.c keeps.
 *
 * What is kept of a minute is a prefix: the union of the launches that start up to some time. Later
 * launches extend it, so busy time stays exact when the chunks of a minute that is still filling
 * are deleted. A prefix is believed only while the launches that it counted are still all there are
 * up to that time; so late launches need not find the rows that they outdate. */
#ifndef DAEMON_STORE_BUSY_WALK_H
#define DAEMON_STORE_BUSY_WALK_H

#include "daemon/store/busy.h"
#include "daemon/store/scan.h"

struct walk {
    struct reader *reader;
    const struct busy_group *group;
    struct window window;
    struct cells cells; /* by minute */
    struct chunk_refs chunks;
    struct scan scan;
    int64_t covered_ns; /* the latest end of the launches in the minutes passed */
};

/* The group's cells in one minute. */
struct minute {
    struct cell *cells;
    size_t count;
    struct window span;
    int64_t first_ns;
    int64_t last_ns;
    int64_t end_ns;
};

/* What the launches of a minute add to a window. */
struct busy_share {
    int64_t busy_ns; /* UNKNOWN if it would take launches that are gone */
    int64_t end_ns;  /* the latest end among those that were looked at */
};

/* Adds the next launches, leaving out the time up to `covered_ns`. */
void share_add(struct busy_share *share, const struct entries *sorted, struct window clip,
               int64_t covered_ns);

int walk_begin(struct walk *walk);
void walk_free(struct walk *walk);
struct minute walk_minute(const struct walk *walk, size_t index);

/* `clip` lies within the minute, or is empty and after it. */
int walk_measure(struct walk *walk, const struct minute *minute, struct window clip,
                 struct busy_share *share);

/* Fills in what a prefix through `row->through_ns` would depend on. */
int walk_describe(struct walk *walk, const struct minute *minute, struct busy_row *row);

/* The longest prefix that still holds and serves `clip`; `row->through_ns` is UNKNOWN if none. */
int walk_find_prefix(struct walk *walk, const struct minute *minute, struct window clip,
                     struct busy_row *row);

#endif
