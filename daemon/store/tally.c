#include "daemon/store/tally.h"

#include <errno.h>
#include <stdlib.h>

#include "base/array.h"

void tally_free(struct tally *tally)
{
    for (size_t i = 0; i < tally->count; i++)
        stats_free(&tally->shapes[i].stats);
    free(tally->shapes);
    idmap_free(&tally->numbers);
    *tally = (struct tally){0};
}

struct stats *tally_of(struct tally *tally, uint32_t shape)
{
    uint64_t number = idmap_get(&tally->numbers, shape);
    if (number)
        return &tally->shapes[number - 1].stats;

    number = tally->count + 1;
    if (array_reserve(&tally->shapes, &tally->capacity, number, sizeof(*tally->shapes)) < 0 ||
        idmap_put(&tally->numbers, shape, number) < 0)
        return NULL;
    tally->shapes[tally->count] = (struct shape_stats){.shape = shape};
    return &tally->shapes[tally->count++].stats;
}

int tally_add(struct tally *tally, const struct entries *entries, int64_t since_ns,
              int64_t until_ns)
{
    for (size_t i = 0; i < entries->count; i++) {
        const struct launch *launch = &entries->items[i].launch;
        if (launch->start_ns < since_ns || launch->start_ns >= until_ns)
            continue;
        struct stats *stats = tally_of(tally, launch->shape);
        if (!stats || stats_add(stats, launch) < 0)
            return -ENOMEM;
    }
    return 0;
}
