/* For answers that are worked out from every kernel and then name a few launches. There the
 * filter's `kernel` chooses only among those. */
#ifndef DAEMON_QUERY_MENTION_H
#define DAEMON_QUERY_MENTION_H

#include "daemon/query/answer.h"

/* Whether `sieve`, which wants what answer_lift_kernel() gave, wants the kernel of that shape: 1, 0
 * or a failure. */
int mention_is_wanted(struct reader *reader, struct catalog *sieve, uint32_t shape);

/* A launch's names, times and stream. */
int mention_launch(struct reader *reader, const struct launch *launch, json_t **out);

/* The index that the filter's `gpu` would select the track by, or UNKNOWN. */
int64_t mention_gpu_index(const struct answer *answer, const struct track *track);

#endif
