#include "client/pace.h"

#include "base/arith.h"

#define NAP_MIN_NS NS_PER_MS

/* A shorter nap is about over by the time that a ring would end it. */
#define ALARM_FROM_NS (4 * NS_PER_MS)

void pace_drained(struct pace *pace, struct pool *pool, int64_t now_ns)
{
    uint64_t takes = pool->takes;
    int64_t nap_ns = pace->nap_ns ? min_i64(2 * pace->nap_ns, PACE_NAP_MAX_NS) : PACE_NAP_MAX_NS;
    if (pace->nap_ns && takes > pace->takes) {
        int64_t block_ns = (now_ns - pace->drained_ns) / (int64_t)(takes - pace->takes);
        nap_ns = min_i64(nap_ns, min_i64(block_ns, PACE_NAP_MAX_NS) * (pool->blocks / 16));
    }
    *pace = (struct pace){now_ns, takes, max_i64(nap_ns, NAP_MIN_NS)};
}

void pace_nap(const struct pace *pace, struct pool *pool, unsigned peeked, int64_t latest_ns)
{
    uint64_t alarm = pace->takes + pool->blocks / 4;
    int64_t until_ns = pace->nap_ns == PACE_NAP_MAX_NS
                           ? pace_next_beat_ns(pace->drained_ns, PACE_NAP_MAX_NS)
                           : pace->drained_ns + pace->nap_ns;
    if (pace->nap_ns >= ALARM_FROM_NS)
        pool->alarm = alarm;
    if (pool->takes < alarm)
        bell_wait(pool->alarm_bell, peeked, min_i64(until_ns, latest_ns));
    pool->alarm = 0;
}
