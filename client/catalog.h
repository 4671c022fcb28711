/* The names, shapes and GPUs of a client, each with its handle. Nothing is ever removed or moved,
 * so finding takes no lock, and the sender defines them by following one list in the order of
 * addition, in which a name comes before its shapes. A zeroed catalog is empty. */
#ifndef CLIENT_CATALOG_H
#define CLIENT_CATALOG_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum catalog_kind {
    CATALOG_NAME,
    CATALOG_SHAPE,
    CATALOG_GPU,
    CATALOG_KINDS,
};

/* Its bytes are `head` and then `tail`, which spares a cut name a copy. */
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
    char bytes[]; /* aligned for any record */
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

/* The key's handle, or 0. It may miss one that is being added at that moment. */
uint32_t catalog_find(struct catalog *catalog, const struct catalog_key *key);

/* Under the lock, for a key that is not there. Returns its handle, or 0 when out of memory. */
uint32_t catalog_add(struct catalog *catalog, const struct catalog_key *key);

/* The entry after `entry`, or the first for NULL. NULL at the end. */
static inline struct catalog_entry *catalog_next(struct catalog *catalog,
                                                 struct catalog_entry *entry)
{
    return entry ? entry->next : catalog->first;
}

#endif
