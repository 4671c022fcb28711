#include "ctl/diff/strata.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/arith.h"
#include "base/array.h"

struct entry {
    struct traits traits;
    const struct stats *stats;
    enum side_name side;
};

static int compare_traits(const struct traits *a, const struct traits *b, enum trait end)
{
    for (size_t trait = 0; trait < end; trait++)
        for (size_t i = 0; i < 3; i++)
            if (a->of[trait][i] != b->of[trait][i])
                return COMPARE(a->of[trait][i], b->of[trait][i]);
    return 0;
}

static int compare_entries(const void *left, const void *right)
{
    const struct entry *a = left;
    const struct entry *b = right;
    int order = compare_traits(&a->traits, &b->traits, TRAITS);
    return order ? order : COMPARE(a->side, b->side);
}

static bool records(const struct side_kernel *kernel, size_t trait)
{
    const struct side_shape *shape = kernel->shapes;
    while (shape && shape->traits.of[trait][0] == UNKNOWN)
        shape = shape->next;
    return shape != NULL;
}

static size_t list_entries(const struct pair *pair, struct entry *entries)
{
    size_t count = 0;
    for (enum side_name side = 0; side < SIDES; side++)
        for (const struct side_shape *at = pair->kernels[side]->shapes; at; at = at->next)
            if (at->stats.timed)
                entries[count++] = (struct entry){at->traits, &at->stats, side};

    static const int64_t unknown[3] = {UNKNOWN};
    for (size_t trait = 0; trait < TRAITS; trait++)
        if (!records(pair->kernels[SIDE_RUN], trait) ||
            !records(pair->kernels[SIDE_BASELINE], trait))
            for (size_t i = 0; i < count; i++)
                memcpy(entries[i].traits.of[trait], unknown, sizeof(unknown));

    qsort(entries, count, sizeof(*entries), compare_entries);
    return count;
}

/* How many entries from the first on agree with it in the traits before `end`. */
static size_t count_alike(const struct entry *entries, size_t count, enum trait end)
{
    size_t alike = 1;
    while (alike < count && compare_traits(&entries->traits, &entries[alike].traits, end) == 0)
        alike++;
    return alike;
}

static int add_stratum(struct strata *strata, bool same_shape, size_t *index)
{
    size_t size = sizeof(*strata->items);
    if (array_reserve(&strata->items, &strata->capacity, strata->count + 1, size) < 0)
        return -ENOMEM;
    *index = strata->count++;
    strata->items[*index] = (struct stratum){.same_shape = same_shape};
    return 0;
}

/* For the entries of one grid, block and cluster. */
static int add_geometry(struct strata *strata, const struct entry *entries, size_t count)
{
    size_t rest = SIZE_MAX;
    int64_t rest_longest_ns[SIDES] = {-1, -1};
    for (size_t at = 0; at < count;) {
        size_t end = at + count_alike(entries + at, count - at, TRAITS);
        bool on_both = entries[at].side != entries[end - 1].side;
        size_t index = rest;
        if ((on_both || rest == SIZE_MAX) && add_stratum(strata, on_both, &index) < 0)
            return -ENOMEM;
        rest = on_both ? rest : index;

        for (struct stratum *stratum = &strata->items[index]; at < end; at++) {
            const struct entry *entry = &entries[at];
            if (stats_merge(&stratum->stats[entry->side], entry->stats) < 0)
                return -ENOMEM;
            if (on_both || entry->stats->total_ns > rest_longest_ns[entry->side])
                stratum->traits[entry->side] = entry->traits;
            if (!on_both)
                rest_longest_ns[entry->side] =
                    max_i64(rest_longest_ns[entry->side], entry->stats->total_ns);
        }
    }
    return 0;
}

int strata_make(const struct pair *pair, struct strata *strata)
{
    *strata = (struct strata){0};
    size_t most = pair->kernels[SIDE_RUN]->shape_count + pair->kernels[SIDE_BASELINE]->shape_count;
    struct entry *entries = calloc(most, sizeof(*entries));
    if (!entries)
        return -ENOMEM;

    size_t count = list_entries(pair, entries);
    int rc = 0;
    for (size_t at = 0; rc == 0 && at < count;) {
        size_t alike = count_alike(entries + at, count - at, TRAIT_REGISTERS);
        rc = add_geometry(strata, entries + at, alike);
        at += alike;
    }
    free(entries);
    return rc;
}

void strata_free(struct strata *strata)
{
    for (size_t i = 0; i < strata->count; i++)
        for (size_t side = 0; side < SIDES; side++)
            stats_free(&strata->items[i].stats[side]);
    free(strata->items);
}

bool strata_built_alike(const struct stratum *a, const struct stratum *b)
{
    for (size_t side = 0; side < SIDES; side++)
        for (size_t trait = TRAIT_REGISTERS; trait < TRAITS; trait++)
            if (a->traits[side].of[trait][0] != b->traits[side].of[trait][0])
                return false;
    return true;
}
