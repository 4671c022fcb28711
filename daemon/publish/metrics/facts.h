/* What metrics need to know of the store's shapes, worked out once for each. For one thread. */
#ifndef DAEMON_PUBLISH_METRICS_FACTS_H
#define DAEMON_PUBLISH_METRICS_FACTS_H

#include "daemon/publish/metrics/hottest.h"
#include "daemon/store/catalog.h"

/* A zeroed one is empty. */
struct facts {
    struct idmap kernels;
    struct idmap shapes;
    struct catalog catalog;
};

extern const struct shape_facts facts_of_many_shapes;

/* The same for GPUs on which a shape has the same facts. */
uint32_t facts_model_of(const struct track *track);

/* Of a track only `arch` and `limits` are read. A shape that cannot be read stands for many. The
 * result lasts until the facts are trimmed or cleared. */
const struct shape_facts *facts_of_shape(struct facts *facts, struct db *db, uint32_t shape_id,
                                         const struct track *track, uint32_t model);

/* Starts afresh if it holds too much. */
void facts_trim(struct facts *facts);

/* It stays usable. */
void facts_clear(struct facts *facts);

#endif
