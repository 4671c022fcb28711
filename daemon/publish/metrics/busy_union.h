/* The length of a growing union of time spans, in bounded memory. It errs only by being too short,
 * and says by how much at most. */
#ifndef DAEMON_PUBLISH_METRICS_BUSY_UNION_H
#define DAEMON_PUBLISH_METRICS_BUSY_UNION_H

#include <stddef.h>
#include <stdint.h>

#include "base/clock.h"

/* How far ahead of the wall clock a span may reach. */
#define BUSY_AHEAD_NS NS_PER_MINUTE

/* How much busy time may wait to be shown. */
#define BUSY_OWED_MAX_NS NS_PER_HOUR

struct time_span {
    int64_t from_ns;
    int64_t until_ns;
};

struct time_spans {
    struct time_span *items;
    size_t count;
    size_t capacity;
};

/* A zeroed one is empty. */
struct busy_union {
    /* Spans in order and apart, each as two varints: the gap before it, and its length. */
    uint8_t *packed;
    size_t len;
    size_t capacity;
    int64_t horizon_ns; /* where the first gap starts; what lies before it is forgotten */
    int64_t end_ns;     /* of the last span, or the horizon */

    int64_t shown_ns;
    int64_t owed_ns;     /* in the union, and not shown yet */
    int64_t unplaced_ns; /* left out: before the horizon, too far ahead, or owed for too long */
};

/* `spans` are sorted by their start. `scratch` is working room. */
void busy_union_add(struct busy_union *busy, const struct time_spans *spans, int64_t wall_ns,
                    struct time_spans *scratch);

/* Forgets the oldest spans if they take more than that. 0 frees all its memory. */
void busy_union_trim(struct busy_union *busy, size_t bytes_max);

/* Shows what is owed, but no more than the time that has passed since the last call. */
void busy_union_advance(struct busy_union *busy, int64_t elapsed_ns);

#endif
