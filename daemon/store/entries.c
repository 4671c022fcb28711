#include "daemon/store/entries.h"

#include <errno.h>
#include <stdlib.h>

#include "base/array.h"

void entries_free(struct entries *entries)
{
    free(entries->items);
    *entries = (struct entries){0};
}

int entries_reserve(struct entries *entries, size_t extra)
{
    return array_reserve(&entries->items, &entries->capacity, entries->count + extra,
                         sizeof(*entries->items));
}

static struct entry *run_end(struct entry *at, const struct entry *end)
{
    while (++at < end && entry_compare(at - 1, at) <= 0)
        continue;
    return at;
}

/* Merges [left, right) with [right, end), moving only the entries between which they overlap. */
static int merge_runs(struct entry *left, struct entry *right, const struct entry *end,
                      struct entries *scratch)
{
    struct entry *out = right;
    while (out > left && entry_compare(out - 1, right) > 0)
        out--;
    size_t moved = (size_t)(right - out);
    if (moved == 0)
        return 0;

    scratch->count = 0;
    if (entries_reserve(scratch, moved) < 0)
        return -ENOMEM;
    memcpy(scratch->items, out, moved * sizeof(*out));
    for (const struct entry *from = scratch->items; from < scratch->items + moved;)
        *out++ = right < end && entry_compare(right, from) < 0 ? *right++ : *from++;
    return 0;
}

/* A merge sort over the runs that are there already. Like a binary counter, it merges the top two
 * of its stack whenever they hold equally many runs. */
int entries_sort(struct entries *entries, struct entries *scratch)
{
    struct entry *starts[64];
    size_t depth = 0;
    size_t runs = 0;

    if (entries->count < 2)
        return 0;
    const struct entry *end = entries->items + entries->count;
    for (struct entry *at = entries->items; at < end;) {
        starts[depth++] = at;
        at = run_end(at, end);
        for (size_t carry = ++runs; depth > 1 && (carry % 2 == 0 || at == end); carry /= 2) {
            depth--;
            if (merge_runs(starts[depth - 1], starts[depth], at, scratch) < 0)
                return -ENOMEM;
        }
    }
    return 0;
}
