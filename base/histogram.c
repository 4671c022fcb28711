#include "base/histogram.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/arith.h"
#include "base/array.h"

void histogram_free(struct histogram *histogram)
{
    free(histogram->entries);
    *histogram = (struct histogram){0};
}

int64_t histogram_bin_start(uint32_t bin)
{
    if (bin >= HISTOGRAM_BINS)
        return INT64_MAX;
    return bin < 128 ? bin : (int64_t)(64 + bin % 64) << (bin / 64 - 1);
}

/* The index of the first entry at or after the bin. */
static size_t position_of(const struct histogram *histogram, uint32_t bin)
{
    const struct histogram_entry *entries = histogram->entries;
    if (histogram->count == 0 || bin <= entries[0].bin)
        return 0;

    /* A steady kernel fills neighbouring bins, which makes the first guess right. */
    size_t high = bin - entries[0].bin;
    if (high < histogram->count && entries[high].bin == bin)
        return high;

    size_t low = 0;
    high = min_size(high, histogram->count);
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (entries[middle].bin < bin)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

int histogram_add(struct histogram *histogram, uint32_t bin, int64_t count)
{
    size_t at = position_of(histogram, bin);
    if (at < histogram->count && histogram->entries[at].bin == bin) {
        histogram->entries[at].count = add_saturated(histogram->entries[at].count, count);
        return 0;
    }

    size_t size = sizeof(*histogram->entries);
    if (array_reserve(&histogram->entries, &histogram->capacity, histogram->count + 1, size) < 0)
        return -ENOMEM;
    memmove(&histogram->entries[at + 1], &histogram->entries[at], (histogram->count - at) * size);
    histogram->entries[at] = (struct histogram_entry){bin, count};
    histogram->count++;
    return 0;
}

int histogram_merge(struct histogram *into, const struct histogram *from)
{
    for (size_t i = 0; i < from->count; i++)
        if (histogram_add(into, from->entries[i].bin, from->entries[i].count) < 0)
            return -ENOMEM;
    return 0;
}

int64_t histogram_middle(uint32_t bin)
{
    if (bin < 128)
        return bin;
    uint32_t shift = bin / 64 - 1;
    return ((int64_t)(64 + bin % 64) << shift) + (INT64_C(1) << (shift - 1));
}

int64_t histogram_percentile(const struct histogram *histogram, int percent)
{
    int64_t total = 0;
    for (size_t i = 0; i < histogram->count; i++)
        total = add_saturated(total, histogram->entries[i].count);

    int64_t rank = total / 100 * percent + (total % 100 * percent + 99) / 100;
    for (size_t i = 0; i < histogram->count; i++) {
        rank -= histogram->entries[i].count;
        if (rank <= 0)
            return histogram_middle(histogram->entries[i].bin);
    }
    return -1;
}
