#include "client/lanes.h"

#include <stdlib.h>

#include "base/arith.h"
#include "client/lock.h"

pthread_key_t lanes_key;

static void end_thread(void *first)
{
    library_lock();
    for (struct lane *lane = first, *next; lane; lane = next) {
        next = lane->next_of_thread;
        lane->held = false;
        if (!lane->owner)
            free(lane);
    }
    library_unlock();
}

int lanes_prepare(void)
{
    return -pthread_key_create(&lanes_key, end_thread);
}

/* Frees the calling thread's lanes of closed clients, and returns the first that is left. */
static struct lane *sweep_own_lanes(void)
{
    struct lane *first = pthread_getspecific(lanes_key);
    if (!first)
        return NULL;
    for (struct lane **link = &first, *lane; (lane = *link);) {
        if (lane->owner) {
            link = &lane->next_of_thread;
        } else {
            *link = lane->next_of_thread;
            free(lane);
        }
    }
    (void)pthread_setspecific(lanes_key, first); /* only a thread's first value allocates */
    return first;
}

static struct lane *add_lane(struct lanes *lanes)
{
    struct lane *lane = aligned_alloc(_Alignof(struct lane), sizeof(*lane));
    if (!lane)
        return NULL;
    *lane = (struct lane){.owner = lanes, .next = lanes->shared.next};
    lanes->shared.next = lane;
    return lane;
}

struct lane *lanes_claim(struct lanes *lanes)
{
    struct lane *lane = lanes->shared.next;
    while (lane && lane->held)
        lane = lane->next;
    if (!lane)
        lane = add_lane(lanes);
    if (!lane)
        return NULL;

    lane->next_of_thread = sweep_own_lanes();
    lane->held = pthread_setspecific(lanes_key, lane) == 0;
    return lane->held ? lane : NULL;
}

/* The range starts anew only when every earlier drop is reported, and is written before the count.
 * So whoever sees a count also sees a range that covers it. */
void lane_drop(struct lane *lane, int64_t start_ns)
{
    uint64_t dropped = atomic_load_explicit(&lane->dropped, memory_order_relaxed);
    bool anew = dropped == atomic_load_explicit(&lane->reported, memory_order_acquire);
    if (anew || start_ns < atomic_load_explicit(&lane->drop_first_ns, memory_order_relaxed))
        atomic_store_explicit(&lane->drop_first_ns, start_ns, memory_order_relaxed);
    if (anew || start_ns > atomic_load_explicit(&lane->drop_last_ns, memory_order_relaxed))
        atomic_store_explicit(&lane->drop_last_ns, start_ns, memory_order_relaxed);
    atomic_store_explicit(&lane->dropped, dropped + 1, memory_order_release);
}

struct hole lanes_report_drops(struct lanes *lanes)
{
    struct hole drops = {.first_ns = INT64_MAX, .cause = HOLE_BUFFER_FULL};
    for (struct lane *lane = &lanes->shared; lane; lane = lane->next) {
        uint64_t dropped = lane->dropped;
        if (dropped == lane->reported)
            continue;
        drops.dropped += (int64_t)(dropped - lane->reported);
        drops.first_ns = min_i64(drops.first_ns, lane->drop_first_ns);
        drops.last_ns = max_i64(drops.last_ns, lane->drop_last_ns);
        lane->reported = dropped;
    }
    return drops;
}

struct lane_totals lanes_total(struct lanes *lanes)
{
    struct lane_totals totals = {0};
    for (struct lane *lane = &lanes->shared; lane; lane = lane->next) {
        totals.recorded += lane->recorded;
        totals.dropped += lane->dropped;
        totals.reported += lane->reported;
    }
    return totals;
}

void lanes_reset(struct lanes *lanes)
{
    const struct lane *own = lanes_find(lanes);
    for (struct lane *lane = &lanes->shared; lane; lane = lane->next) {
        lane->block = NULL;
        lane->recorded = 0;
        lane->dropped = 0;
        lane->reported = 0;
        lane->held = lane == own;
    }
}

void lanes_free(struct lanes *lanes)
{
    for (struct lane *lane = lanes->shared.next, *next; lane; lane = next) {
        next = lane->next;
        if (lane->held)
            lane->owner = NULL;
        else
            free(lane);
    }
    (void)sweep_own_lanes();
}
