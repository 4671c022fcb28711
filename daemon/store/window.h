/* Stretches of time, and the minutes by which the store divides it. */
#ifndef DAEMON_STORE_WINDOW_H
#define DAEMON_STORE_WINDOW_H

#include <stdbool.h>

#include "base/arith.h"
#include "base/clock.h"

enum {
    MINUTES_PER_HOUR = 60,
};

/* Launches that start in [since_ns, until_ns). Neither is negative. */
struct window {
    int64_t since_ns;
    int64_t until_ns;
};

#define WINDOW_ALL ((struct window){0, INT64_MAX})

static inline int64_t minute_of(int64_t time_ns)
{
    return time_ns / NS_PER_MINUTE;
}

/* The last minute that a time can be in never ends. */
static inline int64_t minute_start_ns(int64_t minute)
{
    return minute > minute_of(INT64_MAX) ? INT64_MAX : minute * NS_PER_MINUTE;
}

static inline struct window window_of_minute(int64_t minute)
{
    return (struct window){minute_start_ns(minute), minute_start_ns(minute + 1)};
}

static inline bool window_is_all(struct window window)
{
    return window.since_ns == 0 && window.until_ns == INT64_MAX;
}

/* Whether it has any of the times from the first to the last, with both. */
static inline bool window_touches(struct window window, int64_t first_ns, int64_t last_ns)
{
    return first_ns < window.until_ns && last_ns >= window.since_ns;
}

static inline bool windows_meet(struct window a, struct window b)
{
    return a.since_ns < b.until_ns && b.since_ns < a.until_ns;
}

/* How much of the time between those two lies in the window. */
static inline int64_t length_within(struct window window, int64_t from_ns, int64_t to_ns)
{
    return max_i64(min_i64(to_ns, window.until_ns) - max_i64(from_ns, window.since_ns), 0);
}

#endif
