/* A shape as answers have it. */
#ifndef DAEMON_QUERY_SHAPE_H
#define DAEMON_QUERY_SHAPE_H

#include <jansson.h>

#include "daemon/store/entity.h"

/* With what limits its occupancy on the track's GPU. NULL when out of memory. */
json_t *shape_to_json(const struct shape *shape, const struct track *track, bool with_gpu_size);

#endif
