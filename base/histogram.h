/* A sparse, mergeable histogram of non-negative integers. A zeroed one is empty.
 *
 * Values below 128 have a bin each. Above, every doubling has 64 bins of equal width, so the middle
 * of a bin is within 0.79% of anything in it. Bin numbers are stored and sent: they are a format.
 */
#ifndef BASE_HISTOGRAM_H
#define BASE_HISTOGRAM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/arith.h"

enum {
    HISTOGRAM_BINS = 58 * 64
};

struct histogram_entry {
    uint32_t bin;
    int64_t count;
};

struct histogram {
    struct histogram_entry *entries; /* by rising bin */
    size_t count;
    size_t capacity;
};

void histogram_free(struct histogram *histogram);

static inline uint32_t histogram_bin(int64_t value)
{
    int shift = 57 - __builtin_clzll((uint64_t)value | 64);
    return (uint32_t)(shift * 64) + (uint32_t)(value >> shift);
}

/* The least value in a bin; past the last bin, INT64_MAX. */
int64_t histogram_bin_start(uint32_t bin);

static inline bool histogram_holds_at(const struct histogram *histogram, size_t at, uint32_t bin)
{
    return at < histogram->count && histogram->entries[at].bin == bin;
}

/* These three return 0 or -ENOMEM. */
int histogram_merge(struct histogram *into, const struct histogram *from);
int histogram_add_by_search(struct histogram *histogram, uint32_t bin, int64_t count);

/* A steady kernel fills neighbouring bins, which makes the first guess right. */
static inline int histogram_add(struct histogram *histogram, uint32_t bin, int64_t count)
{
    size_t at = histogram->count ? bin - histogram->entries[0].bin : 0;
    if (!histogram_holds_at(histogram, at, bin))
        return histogram_add_by_search(histogram, bin, count);
    histogram->entries[at].count = add_saturated(histogram->entries[at].count, count);
    return 0;
}

int64_t histogram_middle(uint32_t bin);

/* The middle of the bin that holds the nearest-rank percentile, or -1 if empty. */
int64_t histogram_percentile(const struct histogram *histogram, int percent);

#endif
