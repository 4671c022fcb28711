/* The launches of one CUDA context that have yet to finish, and the pool of events that time them.
 *
 * A launching thread takes a ticket, records its events around the launch and submits it. The
 * context's poller settles it, which stores the launch and frees the ticket. Whatever happens to
 * the context, a submitted launch is stored once: if need be with no duration, at the time of its
 * call.
 *
 * Trackers are found by the context's id, since a handle can outlive a context and get another.
 * One lock guards them all, and is never held across a call to the driver. */
#ifndef CLIENT_CUDA_TRACKER_H
#define CLIENT_CUDA_TRACKER_H

#include <kstat/kstat.h>
#include <stdbool.h>

#include "client/bell.h"
#include "driver/cuda.h"

enum {
    TRACKERS_MAX = 64,
    TICKETS_MAX = 4096, /* of one tracker */
};

/* A launch whose shape has a handle. */
struct sighting {
    int64_t start_ns;
    int64_t duration_ns; /* or KSTAT_UNKNOWN */
    uint64_t stream;
    uint32_t shape;
    uint32_t gpu;
    uint32_t flags;
};

struct ticket {
    struct CUevent_st *start; /* each NULL until it is first needed, then kept */
    struct CUevent_st *end;
    struct sighting sighting;
    uint64_t number;
    struct ticket *next;
};

/* Where a launch runs. */
struct site {
    const struct cuda *cuda;
    struct kstat_client *client;
    struct CUctx_st *context;
    unsigned long long context_id;
    int device;
    uint32_t gpu; /* 0: neither this nor the device is known */
};

struct tracker {
    struct site site;    /* constant */
    struct bell bell;    /* for the poller */
    struct bell started; /* from it, once */

    /* The rest is under the lock. */
    unsigned holders; /* the poller, and each launch between taking and giving back */
    bool ended;
    bool asleep;
    bool doubted; /* the poller is to check that the context still lives */
    struct ticket *free;
    struct ticket *pending; /* in order of number */
    struct ticket **pending_end;
    size_t tickets_made;
    struct ticket tickets[TICKETS_MAX];
};

void sighting_store(struct kstat_client *client, const struct sighting *sighting);

/* ---- For a launching thread, which holds a tracker from finding or adding it to giving back */

/* NULL if the context has none. `ticket` becomes NULL if there is none to be had. */
struct tracker *tracker_find(unsigned long long context_id, struct ticket **ticket);

/* The same, but makes one if need be. `added` then says that it has a second holder, for the poller
 * that the caller must start. NULL if there are too many, or the process is exiting. */
struct tracker *tracker_add(const struct site *site, struct ticket **ticket, bool *added);

/* With a sighting, submits the ticket. Without, frees it if it is not NULL. */
void tracker_give_back(struct tracker *tracker, struct ticket *ticket,
                       const struct sighting *sighting);

/* ---- For its poller */

/* Sleeps until the steady clock's `until_ns` or a flush, and on until there is something to look
 * at. False once the tracker has ended, or the program's own threads have. */
bool tracker_rest(struct tracker *tracker, unsigned peeked, int64_t until_ns);

/* The pending ticket after `before`, or the first for NULL. NULL if there is none. */
struct ticket *tracker_next(struct tracker *tracker, struct ticket *before);

/* Stores that ticket's launch as `sighting`. */
void tracker_settle(struct tracker *tracker, struct ticket *before,
                    const struct sighting *sighting);

/* Stores what is pending without durations, and ends the poller's hold. */
void tracker_end(struct tracker *tracker);

/* The same, if the poller could not start. The tracker keeps its place and gives no more tickets,
 * so that later launches do not each try again and leave more events behind. */
void tracker_fail(struct tracker *tracker);

/* ---- For all trackers. Times are on the steady clock. */

/* Whether every launch submitted before the call was settled in time. */
bool trackers_await(int64_t until_ns);

/* At exit: ends them all for good, and waits for their pollers. */
void trackers_close(int64_t until_ns);

#endif
