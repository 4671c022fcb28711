/* A hash map from byte strings to values of one size. Entries keep their address and the order in
 * which they were added, and live until the dictionary is freed. */
#ifndef BASE_DICT_H
#define BASE_DICT_H

#include <stdbool.h>
#include <stddef.h>

#include "base/idmap.h"

struct dict {
    size_t value_size;
    size_t count;
    size_t capacity;
    struct dict_entry **entries;
    struct idmap by_hash;
};

#define DICT_OF(type) ((struct dict){.value_size = sizeof(type)})

/* Leaves the dictionary empty and usable. What the values point to is the caller's to free. */
void dict_free(struct dict *dict);

/* The key's value, or NULL. */
void *dict_find(const struct dict *dict, const void *key, size_t key_len);

/* The key's value, zeroed if the key is new; NULL when out of memory. `added` may be NULL. */
void *dict_add(struct dict *dict, const void *key, size_t key_len, bool *added);

/* The dictionary's copy of a text, with a NUL after it; NULL when out of memory. One that only
 * keeps texts may start zeroed.
 */
const char *dict_intern(struct dict *dict, const char *text, size_t len);

/* By order of addition, from 0 to count - 1. The key has a NUL after it; `key_len` may be NULL. */
void *dict_value(const struct dict *dict, size_t index);
const char *dict_key(const struct dict *dict, size_t index, size_t *key_len);

#endif
