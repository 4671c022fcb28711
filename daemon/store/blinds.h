/* Finds the times at which a GPU may have run kernels that its chunks do not hold. */
#ifndef DAEMON_STORE_BLINDS_H
#define DAEMON_STORE_BLINDS_H

#include "daemon/store/idle.h"
#include "daemon/store/selection.h"

/* The process's holes that can hide a kernel from `since_ns` on. */
int blinds_of_holes(struct idle_sweep *sweep, struct db *db, const struct selected_process *owner,
                    int64_t since_ns);

/* The track's launches that have been shed. Raises `shed_until_ns` to the start of the latest. */
int blinds_of_shed(struct idle_sweep *sweep, struct db *db, const struct track *track,
                   int64_t *shed_until_ns);

/* The chunks of `tracks`, by id, that the reader has found damaged. */
int blinds_of_damage(struct idle_sweep *sweep, struct reader *reader, const struct idmap *tracks);

/* The times at which none of these tracks' processes was being traced. All are imports. */
int blinds_of_imports(struct idle_sweep *sweep, struct reader *reader, const struct track *tracks,
                      size_t count);

/* From the first launch of the track's process, on any GPU, to process_over_ns(). Empty if it has
 * no launch. */
int blinds_find_life(struct db *db, const struct track *track, struct window *life);

/* When it can no longer have had a kernel running. An import's own times say nothing of that. */
static inline int64_t process_over_ns(const struct selected_process *owner)
{
    return owner->process.imported ? owner->end_ns : max_i64(owner->end_ns, owner->ended_ns);
}

#endif
