/* Round lengths of time, for buckets and for the ticks of an axis. */
#ifndef CTL_HISTORY_STEP_H
#define CTL_HISTORY_STEP_H

#include "base/buf.h"

/* The first of 1, 2, 5, 10 ns ... 15 s, 30 s, 1 m ... 12 h, 1 d, 2 d, 7 d ... that is at least so
 * long. From a minute on they are whole minutes, and from an hour on whole hours. */
int64_t step_at_least(int64_t length_ns);

/* The shortest such step, from `least_ns` on, with which the window has at most so many buckets. */
int64_t step_fitting(int64_t since_ns, int64_t until_ns, size_t buckets, int64_t least_ns);

/* Exactly, and as --step reads it: 500us, 90s, 2h. */
void step_put(struct buf *out, int64_t step_ns);

/* The decimals of a time's second that tell multiples of the step apart: ".250", or nothing. */
void step_put_decimals(struct buf *out, int64_t time_ns, int64_t step_ns);

/* A time in the local zone, with its date and those decimals. --since reads it. */
void step_put_moment(struct buf *out, int64_t time_ns, int64_t step_ns);

#endif
