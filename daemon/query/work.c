#include "daemon/query/work.h"

#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/hash.h"

enum {
    ROLES_MAX = 64 * 1024,
    ROLE_BYTES = 128,    /* about what a dictionary spends on one */
    KEY_SHIFT = 64 - 48, /* a reader that holds numbers as doubles still has every bit */
};

void roles_open(struct roles *roles, struct answer *answer)
{
    *roles = (struct roles){DICT_OF(struct role), answer->filter.kernel};
    answer->reader.catalog.wanted = NULL;
    catalog_clear(&answer->reader.catalog);
}

void roles_free_state(void *state)
{
    dict_free(&((struct roles *)state)->by_kernel);
    free(state);
}

size_t roles_weigh_state(const void *state)
{
    return ((const struct roles *)state)->by_kernel.count * ROLE_BYTES;
}

int roles_find(struct roles *roles, const struct kernel *kernel, struct role *out)
{
    if (roles->by_kernel.count >= ROLES_MAX)
        dict_free(&roles->by_kernel);

    bool added;
    struct role *role = dict_add(&roles->by_kernel, &kernel->id, sizeof(kernel->id), &added);
    if (!role)
        return -ENOMEM;
    if (added) {
        role->name_hash = XXH3_64bits(kernel->raw_name, strlen(kernel->raw_name));
        role->kind = collective_kind(kernel->name);
        role->selected = !roles->wanted || strstr(kernel->raw_name, roles->wanted) ||
                         strstr(kernel->name, roles->wanted);
    }
    *out = *role;
    return 0;
}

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
        struct histogram alone = {&stats->durations.entries[i], 1, 1};
        double distance = (double)histogram_percentile(&alone, 50) - mean;
        squares += distance * distance * (double)alone.entries->count;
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
        for (size_t i = 0; i < ARRAY_LEN(numbers); i++)
            if (json_array_append_new(array, json_integer(numbers[i])) < 0) {
                json_decref(array);
                return NULL;
            }
    }
    return array;
}
