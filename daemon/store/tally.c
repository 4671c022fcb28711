#include "daemon/store/tally.h"

#include <errno.h>
#include <stdlib.h>

#include "base/arith.h"
#include "base/array.h"

enum {
    SHAPE_BYTES = sizeof(struct shape_stats) + 4 * sizeof(struct idmap_slot),
    CALLS_BETWEEN_WEIGHINGS = 256,
    PREFETCH_AHEAD = 8,
};

void tally_free(struct tally *tally)
{
    for (size_t i = 0; i < tally->count; i++)
        stats_free(&tally->shapes[i].stats);
    free(tally->shapes);
    idmap_free(&tally->numbers);
    stats_free(&tally->earlier);
    stats_free(&tally->later);
    *tally = (struct tally){0};
}

static int by_shape(const void *a, const void *b)
{
    return COMPARE(((const struct shape_stats *)a)->shape, ((const struct shape_stats *)b)->shape);
}

void tally_sort(struct tally *tally)
{
    size_t in_order = 1;
    while (in_order < tally->count &&
           tally->shapes[in_order - 1].shape < tally->shapes[in_order].shape)
        in_order++;
    if (in_order >= tally->count)
        return;

    qsort(tally->shapes, tally->count, sizeof(*tally->shapes), by_shape);
    for (size_t i = 0; i < tally->count; i++)
        idmap_slot(&tally->numbers, tally->shapes[i].shape)->value = i + 1;
}

/* How many of the first shapes it takes to pass so many bytes; all of them at most. */
static size_t count_filling(const struct tally *tally, size_t bytes_max)
{
    size_t count = 0;
    for (size_t bytes = 0; count < tally->count && bytes <= bytes_max; count++)
        bytes += SHAPE_BYTES + stats_heap_bytes(&tally->shapes[count].stats);
    return count;
}

/* Weighing passes every shape, so it waits for a number of additions in proportion to them. */
static void shed_if_due(struct tally *tally, size_t additions)
{
    tally->calls += additions;
    if (!tally->bytes_max || tally->calls <= CALLS_BETWEEN_WEIGHINGS + tally->count / 4)
        return;
    tally->calls = 0;
    if (count_filling(tally, tally->bytes_max) == tally->count)
        return;

    tally_sort(tally);
    for (size_t kept = count_filling(tally, tally->bytes_max / 4 * 3); tally->count > kept;) {
        struct shape_stats *last = &tally->shapes[--tally->count];
        tally->until = last->shape;
        idmap_remove(&tally->numbers, last->shape);
        stats_free(&last->stats);
    }
}

static bool takes(const struct tally *tally, uint32_t shape)
{
    return shape >= tally->from && (!tally->until || shape < tally->until);
}

/* The shape's place in the list, from 1; or 0. */
static inline size_t number_of(struct tally *tally, uint32_t shape)
{
    /* A job repeats itself, so the next shape is likely the next in the list. */
    bool as_guessed = tally->next < tally->count && tally->shapes[tally->next].shape == shape;
    size_t number = as_guessed ? tally->next + 1 : idmap_get(&tally->numbers, shape);
    if (number && number + PREFETCH_AHEAD < tally->count) {
        const struct histogram *ahead = &tally->shapes[number + PREFETCH_AHEAD].stats.durations;
        __builtin_prefetch(ahead->entries);
        if (ahead->count)
            __builtin_prefetch(&ahead->entries[ahead->count - 1]);
    }
    tally->next = number;
    return number;
}

struct stats *tally_of(struct tally *tally, uint32_t shape)
{
    if (takes(tally, shape))
        shed_if_due(tally, 1);
    if (!takes(tally, shape))
        return shape < tally->from ? &tally->earlier : &tally->later;

    size_t number = number_of(tally, shape);
    if (number)
        return &tally->shapes[number - 1].stats;

    number = tally->count + 1;
    if (array_reserve(&tally->shapes, &tally->capacity, number, sizeof(*tally->shapes)) < 0 ||
        idmap_put(&tally->numbers, shape, number) < 0)
        return NULL;
    tally->shapes[tally->count] = (struct shape_stats){.shape = shape};
    return &tally->shapes[tally->count++].stats;
}

int tally_add(struct tally *tally, const struct entries *entries)
{
    for (size_t i = 0; i < entries->count; i++) {
        const struct launch *launch = &entries->items[i].launch;
        size_t number = number_of(tally, launch->shape);
        struct stats *stats =
            number ? &tally->shapes[number - 1].stats : tally_of(tally, launch->shape);
        if (!stats || stats_add(stats, launch) < 0)
            return -ENOMEM;
    }
    shed_if_due(tally, entries->count);
    return 0;
}
