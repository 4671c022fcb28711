#include "base/dict.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/hash.h"

struct dict_entry {
    size_t key_len;
    alignas(max_align_t) char value_then_key[];
};

void dict_free(struct dict *dict)
{
    for (size_t i = 0; i < dict->count; i++)
        free(dict->entries[i]);
    free(dict->entries);
    idmap_free(&dict->by_hash);
    *dict = (struct dict){.value_size = dict->value_size};
}

/* Keys whose hashes collide take the next free hash, which is left in `hash`. */
static void *search(const struct dict *dict, const void *key, size_t key_len, uint64_t *hash)
{
    for (*hash = XXH3_64bits(key, key_len) | 1;; *hash += 2) {
        uint64_t number = idmap_get(&dict->by_hash, *hash);
        if (!number)
            return NULL;
        struct dict_entry *entry = dict->entries[number - 1];
        if (entry->key_len == key_len &&
            memcmp(entry->value_then_key + dict->value_size, key, key_len) == 0)
            return entry->value_then_key;
    }
}

void *dict_find(const struct dict *dict, const void *key, size_t key_len)
{
    uint64_t hash;
    return search(dict, key, key_len, &hash);
}

void *dict_add(struct dict *dict, const void *key, size_t key_len, bool *added)
{
    uint64_t hash;
    void *value = search(dict, key, key_len, &hash);
    if (added)
        *added = !value;
    if (value)
        return value;

    if (array_reserve(&dict->entries, &dict->capacity, dict->count + 1, sizeof(void *)) < 0)
        return NULL;
    struct dict_entry *entry = calloc(1, sizeof(*entry) + dict->value_size + key_len + 1);
    if (!entry || idmap_put(&dict->by_hash, hash, dict->count + 1) < 0) {
        free(entry);
        return NULL;
    }
    entry->key_len = key_len;
    memcpy(entry->value_then_key + dict->value_size, key, key_len);
    dict->entries[dict->count++] = entry;
    return entry->value_then_key;
}

const char *dict_intern(struct dict *dict, const char *text, size_t len)
{
    const char *value = dict_add(dict, text, len, NULL);
    return value ? value + dict->value_size : NULL;
}

void *dict_value(const struct dict *dict, size_t index)
{
    return dict->entries[index]->value_then_key;
}

const char *dict_key(const struct dict *dict, size_t index, size_t *key_len)
{
    if (key_len)
        *key_len = dict->entries[index]->key_len;
    return dict->entries[index]->value_then_key + dict->value_size;
}
