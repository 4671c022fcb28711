#include "client/cuda/poller.h"

#include <pthread.h>

#include "base/arith.h"
#include "base/array.h"
#include "base/clock.h"
#include "client/cuda/anchor.h"
#include "client/thread.h"

/* The rest between rounds doubles while nothing finishes. */
#define REST_MIN_NS NS_PER_MS
#define REST_MAX_NS (16 * NS_PER_MS)
#define START_NS NS_PER_SECOND

enum outcome {
    NOTHING_FINISHED,
    SOME_FINISHED,
    DRIVER_FAILED, /* perhaps for a destroyed context, so its id is asked again at once */
};

/* Streams with an unfinished launch, whose later ones need no query. Past these they get one. */
struct busy_streams {
    uint64_t ids[64];
    size_t count;
};

static bool is_busy(const struct busy_streams *busy, const struct sighting *sighting)
{
    for (size_t i = 0; i < busy->count; i++)
        if (busy->ids[i] == sighting->stream)
            return true;
    return false;
}

/* Changes the sighting only if it has both times. */
static unsigned read_times(const struct cuda *cuda, const struct anchor *anchor,
                           const struct ticket *ticket, struct sighting *sighting)
{
    unsigned result = cuda->cuEventQuery(ticket->end);
    if (result != CUDA_OK || !anchor->is_set)
        return result;
    int64_t start_ns = 0;
    int64_t duration_ns = 0;
    result = events_measure(cuda, ticket->start, ticket->end, &duration_ns);
    if (result == CUDA_OK)
        result = anchor_place(anchor, cuda, ticket->start, &start_ns);
    if (result == CUDA_OK && duration_ns >= 0) {
        sighting->start_ns = max_i64(start_ns, sighting->start_ns); /* never before its call */
        sighting->duration_ns = duration_ns;
    }
    return result;
}

static enum outcome collect(struct tracker *tracker, struct anchor *anchor)
{
    const struct cuda *cuda = tracker->site.cuda;
    unsigned result = tracker_next(tracker, NULL) ? anchor_tend(anchor, cuda) : CUDA_NOT_READY;
    if (result != CUDA_OK)
        return result == CUDA_NOT_READY ? NOTHING_FINISHED : DRIVER_FAILED;

    enum outcome outcome = NOTHING_FINISHED;
    struct busy_streams busy = {.count = 0};
    struct ticket *before = NULL;
    struct ticket *ticket;
    for (int i = 0; i < TICKETS_MAX && (ticket = tracker_next(tracker, before)); i++) {
        struct sighting sighting = ticket->sighting;
        bool skipped = is_busy(&busy, &sighting);
        result = skipped ? CUDA_NOT_READY : read_times(cuda, anchor, ticket, &sighting);
        if (result == CUDA_NOT_READY) {
            if (!skipped && busy.count < ARRAY_LEN(busy.ids))
                busy.ids[busy.count++] = sighting.stream;
            before = ticket;
            continue;
        }
        tracker_settle(tracker, before, &sighting);
        if (result != CUDA_OK)
            return DRIVER_FAILED;
        outcome = SOME_FINISHED;
    }
    return outcome;
}

static bool context_lives(const struct site *site)
{
    unsigned long long id = 0;
    return site->cuda->cuCtxGetId(NULL, &id) == CUDA_OK && id == site->context_id;
}

static void watch(struct tracker *tracker)
{
    struct anchor anchor = {0};
    int64_t rest_ns = 0;
    unsigned peeked = 0;
    while (tracker_rest(tracker, peeked, clock_steady_ns() + rest_ns) &&
           context_lives(&tracker->site)) {
        peeked = bell_peek(&tracker->bell);
        enum outcome outcome = collect(tracker, &anchor);
        if (outcome == NOTHING_FINISHED)
            rest_ns = min_i64(max_i64(2 * rest_ns, REST_MIN_NS), REST_MAX_NS);
        else
            rest_ns = outcome == SOME_FINISHED ? REST_MIN_NS : 0;
    }
}

static void *run(void *argument)
{
    struct tracker *tracker = argument;
    const struct site *site = &tracker->site;
    (void)pthread_setname_np(pthread_self(), THREAD_SOURCE);

    /* In any other mode, a query from here would break a graph capture of the program's. */
    unsigned mode = CUDA_CAPTURE_RELAXED;
    bool ready = site->cuda->cuThreadExchangeStreamCaptureMode(&mode) == CUDA_OK &&
                 site->cuda->cuCtxSetCurrent(site->context) == CUDA_OK && context_lives(site);
    bell_ring(&tracker->started);
    if (!ready) {
        tracker_fail(tracker);
        return NULL;
    }
    watch(tracker);
    tracker_end(tracker);
    return NULL;
}

void poller_start(struct tracker *tracker)
{
    pthread_t thread;
    if (thread_create(&thread, run, tracker) < 0) {
        tracker_fail(tracker);
        return;
    }
    (void)pthread_detach(thread);
    int64_t until_ns = clock_steady_ns() + START_NS;
    while (!bell_peek(&tracker->started) && clock_steady_ns() < until_ns)
        bell_wait(&tracker->started, 0, until_ns);
}
