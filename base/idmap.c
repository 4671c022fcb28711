#include "base/idmap.h"

#include <assert.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

void idmap_free(struct idmap *map)
{
    free(map->slots);
    *map = (struct idmap){0};
}

void idmap_free_with_values(struct idmap *map)
{
    for (size_t i = 0; i < map->capacity; i++)
        free(map->slots[i].pointer);
    idmap_free(map);
}

void idmap_clear(struct idmap *map)
{
    if (map->count)
        memset(map->slots, 0, map->capacity * sizeof(*map->slots));
    map->count = 0;
}

static int grow(struct idmap *map)
{
    struct idmap grown = {.capacity = map->capacity ? map->capacity * 2 : 16, .count = map->count};
    grown.slots = calloc(grown.capacity, sizeof(*grown.slots));
    if (!grown.slots)
        return -ENOMEM;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].key)
            *idmap_slot(&grown, map->slots[i].key) = map->slots[i];
    free(map->slots);
    *map = grown;
    return 0;
}

int idmap_put(struct idmap *map, uint64_t key, uint64_t value)
{
    assert(key != 0 && value != 0);
    if (map->count >= map->capacity / 2 && grow(map) < 0)
        return -ENOMEM;
    struct idmap_slot *slot = idmap_slot(map, key);
    map->count += slot->key == 0;
    *slot = (struct idmap_slot){.key = key, .value = value};
    return 0;
}

void idmap_remove(struct idmap *map, uint64_t key)
{
    if (!idmap_get(map, key))
        return;

    /* Later keys of the same run move up, or the new gap would hide them. */
    size_t mask = map->capacity - 1;
    size_t gap = (size_t)(idmap_slot(map, key) - map->slots);
    for (size_t at = (gap + 1) & mask; map->slots[at].key; at = (at + 1) & mask) {
        size_t strayed = (at - idmap_home(map, map->slots[at].key)) & mask;
        if (strayed >= ((at - gap) & mask)) {
            map->slots[gap] = map->slots[at];
            gap = at;
        }
    }
    map->slots[gap] = (struct idmap_slot){0};
    map->count--;
}
