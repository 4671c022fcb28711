/* Which few of an unbounded number of things are hot enough for series of their own.
 *
 * Heat is GPU time that halves in about five minutes. A free seat goes to the first comer, and a
 * taken one to whatever is twice as hot as the coldest. Each series that comes and goes costs
 * Prometheus an entry in its index, so seats that have been shown change hands only so often. */
#ifndef DAEMON_PUBLISH_METRICS_PODIUM_H
#define DAEMON_PUBLISH_METRICS_PODIUM_H

#include <stdbool.h>

#include "base/clock.h"
#include "base/idmap.h"

/* As many seats as there are may change hands in this time. */
#define PODIUM_TURNOVER_NS (10 * NS_PER_MINUTE)

enum {
    PODIUM_CONTENDERS_MAX = 32768,
};

/* It lives inside what its owner keeps for the seat. */
struct seat {
    uint64_t key; /* never 0 */
    int64_t heat;
    bool shown; /* set by the owner */
};

/* A zeroed one has no seats. */
struct podium {
    struct seat **seats;
    size_t count;
    size_t capacity;
    size_t seats_max; /* the owner's to set; podium_coldest() is for who is then one too many */

    struct idmap seated;
    struct idmap contenders; /* their heat */
    int64_t bar;             /* no contender wins with less */
    int64_t spent_ns;        /* of the turnover */
    int64_t uncooled_ns;
    uint64_t seed;
};

/* The seats are the owner's to free. */
void podium_free(struct podium *podium);

static inline struct seat *podium_find(const struct podium *podium, uint64_t key)
{
    return idmap_get_pointer(&podium->seated, key);
}

/* Adds to the heat of a key that has no seat, and returns whether it has now won one. If that is
 * not a free one, `loser` is whom to remove first; otherwise NULL. */
bool podium_contend(struct podium *podium, uint64_t key, int64_t heat, struct seat **loser);

/* For a winner, whose seat has its key. Returns 0 or -ENOMEM. */
int podium_add(struct podium *podium, struct seat *seat);

/* The last seat takes its place in `seats`. */
void podium_remove(struct podium *podium, struct seat *seat);

/* There is at least one. */
struct seat *podium_coldest(const struct podium *podium);

void podium_cool(struct podium *podium, int64_t elapsed_ns);

#endif
