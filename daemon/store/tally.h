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

/* A zeroed one is empty. */
struct tally {
    struct shape_stats *shapes;
    size_t count;
    size_t capacity;
    struct idmap numbers;
};

void tally_free(struct tally *tally);

/* The shape's statistics, empty if it is new, until the next call. NULL when out of memory. */
struct stats *tally_of(struct tally *tally, uint32_t shape);

/* Adds the launches that start in [since_ns, until_ns). Returns 0 or -ENOMEM. */
int tally_add(struct tally *tally, const struct entries *entries, int64_t since_ns,
              int64_t until_ns);

#endif
