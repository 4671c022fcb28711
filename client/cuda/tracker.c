#include "client/cuda/tracker.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

#include "client/lock.h"
#include "client/source.h"
#include "client/thread.h"

#define IDLE_NS NS_PER_SECOND

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct tracker *trackers[TRACKERS_MAX];
static uint64_t submitted;
static bool closed;
static atomic_uint pollers;
static struct bell progress; /* a poller has made a round, or has ended */

void sighting_store(struct kstat_client *client, const struct sighting *sighting)
{
    struct kstat_launch launch = KSTAT_LAUNCH_INIT;
    launch.start_ns = sighting->start_ns;
    launch.duration_ns = sighting->duration_ns;
    launch.stream = sighting->stream;
    launch.gpu = sighting->gpu;
    launch.flags = sighting->flags;
    if (source_record_shape(client, sighting->shape, &launch) == -EINVAL)
        source_drop(client, 1, launch.start_ns, launch.start_ns);
}

static struct tracker *hold(unsigned long long context_id, struct ticket **ticket)
{
    for (size_t i = 0; i < TRACKERS_MAX; i++) {
        struct tracker *tracker = trackers[i];
        if (!tracker || tracker->site.context_id != context_id)
            continue;
        tracker->holders++;
        *ticket = NULL;
        if (tracker->ended)
            return tracker;
        *ticket = tracker->free;
        if (*ticket)
            tracker->free = (*ticket)->next;
        else if (tracker->tickets_made < TICKETS_MAX)
            *ticket = &tracker->tickets[tracker->tickets_made++];
        return tracker;
    }
    return NULL;
}

/* The events are not destroyed: a tracker ends only with its context or with the process. */
static void let_go(struct tracker *tracker)
{
    if (--tracker->holders == 0)
        free(tracker);
}

struct tracker *tracker_find(unsigned long long context_id, struct ticket **ticket)
{
    pthread_mutex_lock(&lock);
    struct tracker *tracker = hold(context_id, ticket);
    pthread_mutex_unlock(&lock);
    return tracker;
}

/* An idle poller leaves the driver alone, so it is a new context that makes it look at its own. */
static bool make(const struct site *site)
{
    struct tracker **slot = NULL;
    for (size_t i = TRACKERS_MAX; i--;) {
        if (trackers[i]) {
            trackers[i]->doubted = true;
            bell_ring(&trackers[i]->bell);
        } else {
            slot = &trackers[i];
        }
    }
    struct tracker *tracker = slot && !closed ? calloc(1, sizeof(*tracker)) : NULL;
    if (!tracker)
        return false;
    tracker->site = *site;
    tracker->holders = 1;
    tracker->pending_end = &tracker->pending;
    pollers++;
    *slot = tracker;
    return true;
}

struct tracker *tracker_add(const struct site *site, struct ticket **ticket, bool *added)
{
    pthread_mutex_lock(&lock);
    struct tracker *tracker = hold(site->context_id, ticket);
    *added = !tracker && make(site);
    if (*added)
        tracker = hold(site->context_id, ticket);
    pthread_mutex_unlock(&lock);
    return tracker;
}

static void free_ticket(struct tracker *tracker, struct ticket *ticket)
{
    ticket->next = tracker->free;
    tracker->free = ticket;
}

static void submit(struct tracker *tracker, struct ticket *ticket, const struct sighting *sighting)
{
    ticket->sighting = *sighting;
    ticket->number = ++submitted;
    ticket->next = NULL;
    *tracker->pending_end = ticket;
    tracker->pending_end = &ticket->next;
    if (tracker->asleep)
        bell_ring(&tracker->bell);
    tracker->asleep = false;
}

void tracker_give_back(struct tracker *tracker, struct ticket *ticket,
                       const struct sighting *sighting)
{
    pthread_mutex_lock(&lock);
    if (sighting && tracker->ended)
        sighting_store(tracker->site.client, sighting);
    else if (sighting)
        submit(tracker, ticket, sighting);
    else if (ticket)
        free_ticket(tracker, ticket);
    let_go(tracker);
    pthread_mutex_unlock(&lock);
}

bool tracker_rest(struct tracker *tracker, unsigned peeked, int64_t until_ns)
{
    bell_ring(&progress);
    for (bool slept = false;; slept = true, until_ns = clock_steady_ns() + IDLE_NS) {
        bell_wait(&tracker->bell, peeked, until_ns);
        pthread_mutex_lock(&lock);
        peeked = bell_peek(&tracker->bell);
        bool ended = tracker->ended;
        bool idle = !ended && !tracker->pending && !tracker->doubted;
        tracker->asleep = idle;
        tracker->doubted = false;
        pthread_mutex_unlock(&lock);
        if (!idle)
            return !ended;
        if (slept && thread_is_left_behind(false))
            return false;
    }
}

static struct ticket **link_after(struct tracker *tracker, struct ticket *before)
{
    return before ? &before->next : &tracker->pending;
}

struct ticket *tracker_next(struct tracker *tracker, struct ticket *before)
{
    pthread_mutex_lock(&lock);
    struct ticket *ticket = tracker->ended ? NULL : *link_after(tracker, before);
    pthread_mutex_unlock(&lock);
    return ticket;
}

void tracker_settle(struct tracker *tracker, struct ticket *before, const struct sighting *sighting)
{
    pthread_mutex_lock(&lock);
    if (!tracker->ended) {
        struct ticket **link = link_after(tracker, before);
        struct ticket *ticket = *link;
        *link = ticket->next;
        if (!*link)
            tracker->pending_end = link;
        free_ticket(tracker, ticket);
        sighting_store(tracker->site.client, sighting);
    }
    pthread_mutex_unlock(&lock);
}

static void end(struct tracker *tracker)
{
    for (const struct ticket *ticket = tracker->pending; ticket; ticket = ticket->next)
        sighting_store(tracker->site.client, &ticket->sighting);
    tracker->pending = NULL;
    tracker->ended = true;
    bell_ring(&tracker->bell);
}

static void retire_poller(struct tracker *tracker, bool keep_place)
{
    pthread_mutex_lock(&lock);
    end(tracker);
    if (!keep_place) {
        for (size_t i = 0; i < TRACKERS_MAX; i++)
            if (trackers[i] == tracker)
                trackers[i] = NULL;
        let_go(tracker);
    }
    pthread_mutex_unlock(&lock);
    pollers--;
    bell_ring(&progress);
}

void tracker_end(struct tracker *tracker)
{
    retire_poller(tracker, false);
}

void tracker_fail(struct tracker *tracker)
{
    retire_poller(tracker, true);
}

/* Whether a launch up to that number is pending. `hurry` wakes the pollers that have one. */
static bool is_behind(uint64_t number, bool hurry)
{
    bool behind = false;
    for (size_t i = 0; i < TRACKERS_MAX; i++) {
        if (!trackers[i] || !trackers[i]->pending || trackers[i]->pending->number > number)
            continue;
        behind = true;
        if (hurry)
            bell_ring(&trackers[i]->bell);
    }
    return behind;
}

bool trackers_await(int64_t until_ns)
{
    uint64_t last = 0;
    for (bool first = true;; first = false) {
        unsigned peeked = bell_peek(&progress);
        if (!mutex_lock_until(&lock, until_ns))
            return false;
        last = first ? submitted : last;
        bool behind = is_behind(last, first);
        pthread_mutex_unlock(&lock);
        if (!behind || clock_steady_ns() >= until_ns)
            return !behind;
        bell_wait(&progress, peeked, until_ns);
    }
}

/* A signal handler that exits may have interrupted the holder of the lock. */
void trackers_close(int64_t until_ns)
{
    if (!mutex_lock_until(&lock, until_ns))
        return;
    closed = true;
    for (size_t i = 0; i < TRACKERS_MAX; i++)
        if (trackers[i])
            end(trackers[i]);
    pthread_mutex_unlock(&lock);
    for (unsigned peeked; peeked = bell_peek(&progress), pollers && clock_steady_ns() < until_ns;)
        bell_wait(&progress, peeked, until_ns);
}
