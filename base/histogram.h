/* A sparse, mergeable histogram of non-negative integers. A zeroed one is empty.
 *
 * Values below 128 have a bin each. Above, every doubling has 64 bins of equal width, so the middle
 * of a bin is within 0.79% of anything in it. Bin numbers are stored and sent: they are a format.
 */
#ifndef BASE_HISTOGRAM_H
#define BASE_HISTOGRAM_H

#include <stddef.h>
#include <stdint.h>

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

/* These return 0 or -ENOMEM. */
int histogram_add(struct histogram *histogram, uint32_t bin, int64_t count);
int histogram_merge(struct histogram *into, const struct histogram *from);

int64_t histogram_middle(uint32_t bin);

/* The middle of the bin that holds the nearest-rank percentile, or -1 if empty. */
int64_t histogram_percentile(const struct histogram *histogram, int percent);

#endif
