/* Statistics of a track's launches in a window: from rollups for the cells that lie whole in it,
 * and from chunks for the edges and for what is not rolled up yet. */
#ifndef DAEMON_STORE_AGGREGATE_H
#define DAEMON_STORE_AGGREGATE_H

#include "daemon/store/reader.h"

/* The statistics include theoretical occupancy, and last only for the call. */
typedef int aggregate_fn(void *context, const struct track *track, const struct kernel_shape *shape,
                         const struct stats *stats);

/* Calls `each` once for every shape that has launches, of the kernels that the catalog wants. */
int aggregate_by_shape(struct reader *reader, const struct track *track, struct window window,
                       aggregate_fn *each, void *context);

/* The same for as many shapes as bounded memory holds, by rising id from `*from`, which starts at
 * 0. Sets that to where to go on, in this transaction or a later one, or to 0 at the end. Here
 * `each` may return AGGREGATE_LATER to be given that shape and the rest next time. */
#define AGGREGATE_LATER 1
int aggregate_some(struct reader *reader, const struct track *track, struct window window,
                   uint32_t *from, aggregate_fn *each, void *context);

/* For many tracks, when it does not matter which of them launched what. Neighbours on GPUs of one
 * kind are added up first, and given to `each` as the first of them, which is far less work for the
 * ranks of a job. If their shapes do not fit in memory, or `each` returns AGGREGATE_LATER, it gives
 * up and returns that. */
int aggregate_together(struct reader *reader, const struct track *tracks, size_t count,
                       struct window window, aggregate_fn *each, void *context);

/* Merges all of a track's shapes into `sum`. */
int aggregate_into(struct reader *reader, const struct track *track, struct window window,
                   struct stats *sum);

/* The same for those who need no theoretical occupancy. Unless the catalog wants only some kernels,
 * it is one pass that looks at no shape, however many there are. */
int aggregate_count(struct reader *reader, const struct track *track, struct window window,
                    struct stats *sum);

/* The same for the shapes that aggregate_some() has left for later. */
int aggregate_count_rest(struct reader *reader, const struct track *track, struct window window,
                         uint32_t from, struct stats *sum);

#endif
