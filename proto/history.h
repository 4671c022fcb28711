/* The limits of the request "history", which both ends need. */
#ifndef PROTO_HISTORY_H
#define PROTO_HISTORY_H

#include <stdbool.h>

#include "base/clock.h"

enum {
    HISTORY_BUCKETS_MAX = 200 * 1000, /* 90 days by the minute fit */

    /* Launches that one answer decodes: unasked, and at most. */
    HISTORY_DECODE_CHEAP = 20 * 1000 * 1000,
    HISTORY_DECODE_MAX = 200 * 1000 * 1000,
};

static inline bool history_step_is_rolled(int64_t step_ns)
{
    return step_ns % NS_PER_MINUTE == 0;
}

/* How many buckets [since_ns, until_ns) touches. */
static inline int64_t history_bucket_count(int64_t since_ns, int64_t until_ns, int64_t step_ns)
{
    return since_ns < until_ns ? (until_ns - 1) / step_ns - since_ns / step_ns + 1 : 0;
}

#endif
