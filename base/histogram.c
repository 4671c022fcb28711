#include "base/histogram.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"

enum {
    SPREAD_BINS = 8, /* a second bin seldom stays the last */
};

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
    if (histogram->count == 0 || entries[histogram->count - 1].bin < bin)
        return histogram->count;

    /* With no branch on the comparison, which a processor cannot foresee. */
    size_t low = 0;
    for (size_t len = histogram->count; len > 1; len -= len / 2)
        low += entries[low + len / 2 - 1].bin < bin ? len / 2 : 0;
    return low;
}

static int add_at(struct histogram *histogram, size_t at, uint32_t bin, int64_t count)
{
    if (histogram_holds_at(histogram, at, bin)) {
        histogram->entries[at].count = add_saturated(histogram->entries[at].count, count);
        return 0;
    }

    size_t size = sizeof(*histogram->entries);
    size_t room = histogram->count == 1 ? SPREAD_BINS : histogram->count + 1;
    if (histogram->count == histogram->capacity &&
        array_reserve(&histogram->entries, &histogram->capacity, room, size) < 0)
        return -ENOMEM;
    memmove(&histogram->entries[at + 1], &histogram->entries[at], (histogram->count - at) * size);
    histogram->entries[at] = (struct histogram_entry){bin, count};
    histogram->count++;
    return 0;
}

int histogram_add_by_search(struct histogram *histogram, uint32_t bin, int64_t count)
{
    return add_at(histogram, position_of(histogram, bin), bin, count);
}

int histogram_merge(struct histogram *into, const struct histogram *from)
{
    size_t at = 0;
    for (size_t i = 0; i < from->count; i++, at++) {
        struct histogram_entry entry = from->entries[i];
        if (!histogram_holds_at(into, at, entry.bin))
            at = position_of(into, entry.bin);
        if (add_at(into, at, entry.bin, entry.count) < 0)
            return -ENOMEM;
    }
    return 0;
}

int64_t histogram_middle(uint32_t bin)
{
    return histogram_bin_start(bin) + (bin < 128 ? 0 : INT64_C(1) << (bin / 64 - 2));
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
