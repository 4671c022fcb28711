#include "client/cuda/anchor.h"

#include "proto/record.h"

#define RENEW_NS (2 * NS_PER_SECOND)
#define OVERDUE_NS (8 * NS_PER_SECOND) /* how long an anchor serves while the next is under way */
#define SPIN_NS (200 * NS_PER_US)
#define SHARP_NS (100 * NS_PER_US)
#define USABLE_NS (50 * NS_PER_MS) /* a few of the poller's longest rests */

enum {
    TRIES_MAX = 3
};

static unsigned send_next(struct anchor *anchor, const struct cuda *cuda)
{
    unsigned result = CUDA_OK;
    if (!anchor->stream)
        result = cuda->cuStreamCreate(&anchor->stream, CUDA_NON_BLOCKING);
    if (result == CUDA_OK && !anchor->next)
        result = cuda->cuEventCreate(&anchor->next, CUDA_TIMED_EVENT);
    if (result != CUDA_OK)
        return result;
    anchor->not_before_ns = clock_wall_ns();
    return cuda->cuEventRecord(anchor->next, anchor->stream);
}

/* The event happened between the last look that missed it and the first that saw it. If this thread
 * was away in between, it is worth another try. If it was idle, which can last for hours, even the
 * last try is of no use. */
static unsigned adopt_next(struct anchor *anchor)
{
    int64_t doubt_ns = clock_wall_ns() - anchor->not_before_ns;
    int64_t wall_ns = anchor->not_before_ns + doubt_ns / 2;
    anchor->not_before_ns = 0;
    if (doubt_ns < 0 || doubt_ns > USABLE_NS)
        return CUDA_NOT_READY;
    if (doubt_ns > SHARP_NS && ++anchor->tries < TRIES_MAX)
        return CUDA_NOT_READY;
    *anchor = (struct anchor){
        .stream = anchor->stream,
        .event = anchor->next,
        .wall_ns = wall_ns,
        .renew_ns = clock_steady_ns() + RENEW_NS,
        .is_set = true,
        .next = anchor->event,
    };
    return CUDA_OK;
}

static unsigned renew(struct anchor *anchor, const struct cuda *cuda)
{
    int64_t spin_until_ns = 0;
    if (!anchor->not_before_ns) {
        unsigned result = send_next(anchor, cuda);
        if (result != CUDA_OK)
            return result;
        spin_until_ns = clock_steady_ns() + SPIN_NS;
    }
    do {
        int64_t looked_ns = clock_wall_ns();
        unsigned result = cuda->cuEventQuery(anchor->next);
        if (result != CUDA_NOT_READY)
            return result == CUDA_OK ? adopt_next(anchor) : result;
        anchor->not_before_ns = looked_ns;
    } while (clock_steady_ns() < spin_until_ns);
    return CUDA_NOT_READY;
}

unsigned anchor_tend(struct anchor *anchor, const struct cuda *cuda)
{
    int64_t now_ns = clock_steady_ns();
    if (now_ns < anchor->renew_ns)
        return CUDA_OK;
    unsigned result = renew(anchor, cuda);
    if (result == CUDA_NOT_READY)
        return anchor->is_set && now_ns < anchor->renew_ns + OVERDUE_NS ? CUDA_OK : result;
    if (result != CUDA_OK) {
        anchor->is_set = false;
        anchor->not_before_ns = 0;
        anchor->renew_ns = now_ns + RENEW_NS;
    }
    return result;
}

unsigned events_measure(const struct cuda *cuda, struct CUevent_st *from, struct CUevent_st *to,
                        int64_t *ns)
{
    float ms = 0;
    unsigned result = cuda->cuEventElapsedTime(&ms, from, to);
    if (result != CUDA_OK)
        return result;
    double exact = (double)ms * NS_PER_MS;
    if (!(exact > -(double)DURATION_MAX_NS && exact < (double)DURATION_MAX_NS))
        return CUDA_INVALID_VALUE;
    *ns = (int64_t)(exact < 0 ? exact - 0.5 : exact + 0.5);
    return CUDA_OK;
}

unsigned anchor_place(const struct anchor *anchor, const struct cuda *cuda,
                      struct CUevent_st *event, int64_t *wall_ns)
{
    int64_t after_ns = 0; /* negative for an event from before the anchor */
    unsigned result = events_measure(cuda, anchor->event, event, &after_ns);
    *wall_ns = anchor->wall_ns + after_ns;
    return result;
}
