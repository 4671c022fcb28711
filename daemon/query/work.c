#include "daemon/query/work.h"

#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/hash.h"
#include "daemon/query/values.h"

enum {
    KEY_SHIFT = 64 - 48, /* a reader that holds numbers as doubles still has every bit */
};

static int by_falling_time(const void *left, const void *right)
{
    const struct work_shape *a = left;
    const struct work_shape *b = right;
    return a->total_ns != b->total_ns ? COMPARE(b->total_ns, a->total_ns) : COMPARE(a->key, b->key);
}

static void keep_largest(struct work *work)
{
    qsort(work->shapes, work->count, sizeof(*work->shapes), by_falling_time);
    work->count = min_size(work->count, WORK_SHAPES);
}

static int64_t deviation_of(const struct stats *stats)
{
    double mean = (double)stats_mean_ns(stats);
    double squares = 0;
    for (size_t i = 0; i < stats->durations.count; i++) {
        const struct histogram_entry *entry = &stats->durations.entries[i];
        double distance = (double)histogram_middle(entry->bin) - mean;
        squares += distance * distance * (double)entry->count;
    }
    return (int64_t)fmin(sqrt(squares / (double)max_i64(stats->timed - 1, 1)), DURATION_MAX_NS);
}

void work_add(struct work *work, const struct role *role, const struct shape *shape,
              const struct stats *stats)
{
    if (role->kind != COLLECTIVE_NONE || !role->selected || stats->total_ns <= 0 ||
        shape->grid[0] == 0 || (shape->flags & SHAPE_FOLDED))
        return;
    if (work->count == ARRAY_LEN(work->shapes))
        keep_largest(work);

    uint64_t key = XXH3_64bits_withSeed(shape->grid, sizeof(shape->grid), role->name_hash);
    key = XXH3_64bits_withSeed(shape->block, sizeof(shape->block), key);
    key = XXH3_64bits_withSeed(&shape->shared_bytes, sizeof(shape->shared_bytes), key);
    work->shapes[work->count++] = (struct work_shape){(int64_t)(key >> KEY_SHIFT), stats->timed,
                                                      stats->total_ns, deviation_of(stats)};
}

json_t *work_to_json(struct work *work)
{
    json_t *array = json_array();
    keep_largest(work);
    for (const struct work_shape *at = work->shapes; at < work->shapes + work->count; at++) {
        int64_t numbers[] = {at->key, at->timed, at->total_ns / at->timed, at->deviation_ns};
        array = json_with_integers(array, numbers, ARRAY_LEN(numbers));
    }
    return array;
}
