/* The names, shapes and GPUs of a client, each with its handle. Nothing is ever removed or moved,
 * so finding takes no lock, and the sender defines them by following one list in the order of
 * addition, in which a name comes before its shapes. A zeroed catalog is empty. */
#ifndef CLIENT_CATALOG_H
#define CLIENT_CATALOG_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "client/hot.h"

enum catalog_kind {
    CATALOG_NAME,
    CATALOG_SHAPE,
    CATALOG_GPU,
    CATALOG_KINDS,
};

/* Its bytes are `head` and then `tail`, so that the caller's bytes need no copy. */
struct catalog_key {
    enum catalog_kind kind;
    uint64_t hash;
    const void *head;
    size_t head_len;
    const void *tail;
    size_t tail_len;
};

struct catalog_entry {
    _Atomic(struct catalog_entry *) next;
    uint64_t hash;
    enum catalog_kind kind;
    uint32_t handle;
    size_t len;
    char bytes[]; /* aligned for any record, and followed by a NUL */
};

/* Open addressing, at most half full. An outgrown index may still have readers, so it is kept. */
struct catalog_index {
    struct catalog_index *outgrown;
    size_t mask;
    _Atomic(struct catalog_entry *) slots[];
};

struct catalog {
    _Atomic(struct catalog_index *) index;
    _Atomic uint32_t handles[CATALOG_KINDS]; /* the highest so far; it is in the list already */
    _Atomic size_t bytes[CATALOG_KINDS];
    _Atomic(struct catalog_entry *) first;
    struct catalog_entry *last;
    size_t entries;
};

void catalog_free(struct catalog *catalog);

HOT const struct catalog_entry *catalog_slot(struct catalog_index *index, size_t at)
{
    return atomic_load_explicit(&index->slots[at & index->mask], memory_order_acquire);
}

/* The key's entry, or NULL. It may miss one that is being added at that moment. */
const struct catalog_entry *catalog_find(struct catalog *catalog, const struct catalog_key *key);

/* The first entry with that hash, or NULL. It is for the caller to compare. */
HOT const struct catalog_entry *catalog_guess(struct catalog *catalog, uint64_t hash)
{
    struct catalog_index *index = atomic_load_explicit(&catalog->index, memory_order_acquire);
    if (!index)
        return NULL;
    for (size_t at = hash;; at++) {
        const struct catalog_entry *entry = catalog_slot(index, at);
        if (!entry || entry->hash == hash)
            return entry;
    }
}

/* Under the lock, for a key that is not there. Returns NULL when out of memory. */
const struct catalog_entry *catalog_add(struct catalog *catalog, const struct catalog_key *key);

/* The entry after `entry`, or the first for NULL. NULL at the end. */
static inline struct catalog_entry *catalog_next(struct catalog *catalog,
                                                 struct catalog_entry *entry)
{
    return entry ? entry->next : catalog->first;
}

#endif
