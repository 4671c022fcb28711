/* Statistics for each shape: what a rollup segment holds, and what a query adds up. */
#ifndef DAEMON_STORE_TALLY_H
#define DAEMON_STORE_TALLY_H

#include "base/idmap.h"
#include "daemon/store/entries.h"
#include "proto/stats.h"

struct shape_stats {
    uint32_t shape;
    struct stats stats;
};

/* A zeroed one is empty, and takes every shape. */
struct tally {
    struct shape_stats *shapes;
    size_t count;
    size_t capacity;
    struct idmap numbers;
    size_t next; /* the index after that of the shape last found */

    /* With `bytes_max` it holds only the shapes from `from` that fit in about so much. Those from
     * `until` on are left for another pass over the same launches; 0 means that none is. */
    size_t bytes_max;
    uint32_t from;
    uint32_t until;
    size_t calls;
    struct stats earlier; /* the shapes before `from`, as one */
    struct stats later;   /* and those from `until` on, or some of them if it has shed any */
};

void tally_free(struct tally *tally);

/* The shape's statistics, empty if it is new, until the next call. NULL when out of memory. */
struct stats *tally_of(struct tally *tally, uint32_t shape);

/* Returns 0 or -ENOMEM. */
int tally_add(struct tally *tally, const struct entries *entries);

/* By rising shape. */
void tally_sort(struct tally *tally);

static inline size_t stats_heap_bytes(const struct stats *stats)
{
    return stats->durations.capacity * sizeof(*stats->durations.entries);
}

#endif
