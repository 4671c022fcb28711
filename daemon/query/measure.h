/* Busy time, as answers give it. */
#ifndef DAEMON_QUERY_MEASURE_H
#define DAEMON_QUERY_MEASURE_H

#include "daemon/query/answer.h"

/* The sum of each track's own union, over a run of the selection's tracks; or UNKNOWN. */
int measure_tracks(struct answer *answer, size_t first, size_t count, int64_t *busy_ns);

/* The length of time that a GPU's busy time is a share of, or UNKNOWN. A window's open end, or the
 * part of it that is still to come, is no time that a GPU sat idle. */
int64_t measure_span(const struct answer *answer, const struct stats *stats);

/* Null where there were launches but no time to go by. */
json_t *busy_to_json(int64_t busy_ns, const struct stats *stats);

#endif
