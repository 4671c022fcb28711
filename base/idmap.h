/* A hash map from one non-zero integer to another, for hot loops. A zeroed one is empty. */
#ifndef BASE_IDMAP_H
#define BASE_IDMAP_H

#include <stddef.h>
#include <stdint.h>

struct idmap_slot {
    uint64_t key;
    union {
        uint64_t value;
        void *pointer;
    };
};

struct idmap {
    struct idmap_slot *slots;
    size_t capacity; /* 0 or a power of two */
    size_t count;
};

void idmap_free(struct idmap *map);

/* The same for one whose values are pointers to free(). */
void idmap_free_with_values(struct idmap *map);

/* Empties the map and keeps its memory. */
void idmap_clear(struct idmap *map);

/* Adds or replaces. Returns 0 or -ENOMEM. */
int idmap_put(struct idmap *map, uint64_t key, uint64_t value);

void idmap_remove(struct idmap *map, uint64_t key);

static inline size_t idmap_home(const struct idmap *map, uint64_t key)
{
    uint64_t mixed = key * UINT64_C(0x9e3779b97f4a7c15);
    return (size_t)(mixed >> (__builtin_clzll(map->capacity) + 1));
}

/* The slot that holds the key, or the empty one where it would go. The map has slots. */
static inline struct idmap_slot *idmap_slot(const struct idmap *map, uint64_t key)
{
    size_t at = idmap_home(map, key);
    while (map->slots[at].key != key && map->slots[at].key != 0)
        at = (at + 1) & (map->capacity - 1);
    return &map->slots[at];
}

/* The value, or 0 if the key is absent. */
static inline uint64_t idmap_get(const struct idmap *map, uint64_t key)
{
    return map->capacity ? idmap_slot(map, key)->value : 0;
}

/* The same, for a map whose values are pointers. */
static inline int idmap_put_pointer(struct idmap *map, uint64_t key, void *pointer)
{
    return idmap_put(map, key, (uintptr_t)pointer);
}

static inline void *idmap_get_pointer(const struct idmap *map, uint64_t key)
{
    return map->capacity ? idmap_slot(map, key)->pointer : NULL;
}

#endif
