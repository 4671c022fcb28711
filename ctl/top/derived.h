/* The keys of top's rows that are worked out from the daemon's. Each returns 0 or -ENOMEM. */
#ifndef CTL_TOP_DERIVED_H
#define CTL_TOP_DERIVED_H

#include <jansson.h>
#include <stdint.h>

/* "busy_share" and "launches_per_second". */
int derived_add_to_gpus(json_t *gpus);

/* "gpu_indexes", "doing", "ended", and "busy_share": of the same spans as its GPUs' shares, so that
 * the two panes can be compared. */
int derived_add_to_processes(json_t *processes, const json_t *gpus);

/* "share", of their kernel's time. */
int derived_add_to_shapes(json_t *shapes, int64_t total_ns);

#endif
