/* What a track computed, in a form that is small and can be compared with a track of any daemon. */
#ifndef DAEMON_QUERY_WORK_H
#define DAEMON_QUERY_WORK_H

#include <jansson.h>

#include "daemon/query/roles.h"
#include "proto/stats.h"

enum {
    WORK_SHAPES = 128, /* those with the most time are kept */
};

struct work_shape {
    int64_t key;
    int64_t timed;
    int64_t total_ns;
    int64_t deviation_ns;
};

/* A zeroed one is empty. */
struct work {
    struct work_shape shapes[2 * WORK_SHAPES];
    size_t count;
};

/* Leaves out collectives, and launches of which it is not known how large they were. */
void work_add(struct work *work, const struct role *role, const struct shape *shape,
              const struct stats *stats);

/* A flat array of key, launches, mean and standard deviation. NULL when out of memory. */
json_t *work_to_json(struct work *work);

#endif
