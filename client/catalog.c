#include "client/catalog.h"

#include <stdlib.h>

enum {
    FIRST_SLOTS = 256
};

void catalog_free(struct catalog *catalog)
{
    for (struct catalog_entry *entry = catalog->first, *next; entry; entry = next) {
        next = entry->next;
        free(entry);
    }
    for (struct catalog_index *index = catalog->index, *outgrown; index; index = outgrown) {
        outgrown = index->outgrown;
        free(index);
    }
}

static bool matches(const struct catalog_entry *entry, const struct catalog_key *key)
{
    return entry->hash == key->hash && entry->kind == key->kind &&
           entry->len == key->head_len + key->tail_len &&
           memcmp(entry->bytes, key->head, key->head_len) == 0 &&
           (!key->tail_len || memcmp(entry->bytes + key->head_len, key->tail, key->tail_len) == 0);
}

const struct catalog_entry *catalog_find(struct catalog *catalog, const struct catalog_key *key)
{
    struct catalog_index *index = catalog->index;
    if (!index)
        return NULL;
    for (size_t at = key->hash;; at++) {
        const struct catalog_entry *entry = catalog_slot(index, at);
        if (!entry || matches(entry, key))
            return entry;
    }
}

static void place(struct catalog_index *index, struct catalog_entry *entry)
{
    size_t at = entry->hash;
    while (index->slots[at & index->mask])
        at++;
    atomic_store_explicit(&index->slots[at & index->mask], entry, memory_order_release);
}

/* The index, with room for one more entry; or NULL. */
static struct catalog_index *make_room(struct catalog *catalog)
{
    struct catalog_index *old = catalog->index;
    if (old && catalog->entries <= old->mask / 2)
        return old;

    size_t slots = old ? 2 * (old->mask + 1) : FIRST_SLOTS;
    struct catalog_index *index = calloc(1, sizeof(*index) + slots * sizeof(index->slots[0]));
    if (!index)
        return NULL;
    index->outgrown = old;
    index->mask = slots - 1;
    for (struct catalog_entry *entry = catalog->first; entry; entry = entry->next)
        place(index, entry);
    catalog->index = index;
    return index;
}

const struct catalog_entry *catalog_add(struct catalog *catalog, const struct catalog_key *key)
{
    size_t len = key->head_len + key->tail_len;
    struct catalog_index *index = make_room(catalog);
    struct catalog_entry *entry = index ? malloc(sizeof(*entry) + len + 1) : NULL;
    if (!entry)
        return NULL;
    *entry = (struct catalog_entry){
        .hash = key->hash,
        .kind = key->kind,
        .handle = catalog->handles[key->kind] + 1,
        .len = len,
    };
    memcpy(entry->bytes, key->head, key->head_len);
    if (key->tail_len)
        memcpy(entry->bytes + key->head_len, key->tail, key->tail_len);
    entry->bytes[len] = 0;

    /* The list comes first: no launch may reach the sender before its definition does. */
    *(catalog->last ? &catalog->last->next : &catalog->first) = entry;
    catalog->last = entry;
    catalog->entries++;
    catalog->bytes[key->kind] += len;
    catalog->handles[key->kind] = entry->handle;
    place(index, entry);
    return entry;
}
