/* What an answer leaves out. */
#ifndef DAEMON_QUERY_COVERAGE_H
#define DAEMON_QUERY_COVERAGE_H

#include "daemon/query/answer.h"

/* From the selection's holes and the damage met so far. NULL when out of memory. */
json_t *coverage_of(const struct answer *answer);

#endif
