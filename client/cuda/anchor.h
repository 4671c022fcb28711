/* Ties a context's events to the wall clock, by an event whose wall time is known.
 *
 * The driver gives only the time between two events, as a float that loses precision with distance,
 * and the two clocks drift. So the anchor is renewed every few seconds, on a stream of its own that
 * the program's work does not hold up. Its poller's thread only. */
#ifndef CLIENT_CUDA_ANCHOR_H
#define CLIENT_CUDA_ANCHOR_H

#include <stdbool.h>

#include "driver/cuda.h"

/* A zeroed one is not set. What it creates ends with the context. */
struct anchor {
    struct CUstream_st *stream;
    struct CUevent_st *event;
    int64_t wall_ns;  /* of that event */
    int64_t renew_ns; /* steady: when the next is due */
    bool is_set;

    struct CUevent_st *next;
    int64_t not_before_ns; /* wall: when `next` was last seen unfinished; 0: it is not under way */
    int tries;
};

/* Renews the anchor if that is due. Returns CUDA_OK, CUDA_NOT_READY if launches should wait for it,
 * or the error after which it is not set until a later try. */
unsigned anchor_tend(struct anchor *anchor, const struct cuda *cuda);

/* The wall time of a finished event. */
unsigned anchor_place(const struct anchor *anchor, const struct cuda *cuda,
                      struct CUevent_st *event, int64_t *wall_ns);

/* From one finished event to another, in nanoseconds. */
unsigned events_measure(const struct cuda *cuda, struct CUevent_st *from, struct CUevent_st *to,
                        int64_t *ns);

#endif
