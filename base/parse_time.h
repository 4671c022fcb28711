/* Lengths of time and moments as people write them, exact to the nanosecond.
 *
 * Each returns 0, -EINVAL (not such a value) or -ERANGE (it does not fit 64 bits), and sets `ns`
 * only on 0. What is finer than a nanosecond is cut off. */
#ifndef BASE_PARSE_TIME_H
#define BASE_PARSE_TIME_H

#include <stdint.h>

/* One or more numbers, each with its unit: "90s", "1.5h", "1h30m", "2 days". The units are ns, us,
 * ms, s, m, h, d and w, and from seconds on also their names. */
int parse_duration(const char *text, int64_t *ns);

/* Nanoseconds since the Unix epoch, from one of:
 *
 *   15m, 2h ago, -15m         so long before `now_ns`
 *   now, today, yesterday     the last two at midnight
 *   03:12, 03:12:45.5         the last time that the clock showed this
 *   2025-06-30T03:12:45.5Z    ISO 8601, extended or basic. A space may stand for the T
 *   @1751253165.5             seconds since the epoch
 *
 * A time of day is in the local zone unless Z or an offset follows it. */
int parse_time(const char *text, int64_t now_ns, int64_t *ns);

#endif
