/* Plain C arrays: the length of a fixed one, and room in a growing one. */
#ifndef BASE_ARRAY_H
#define BASE_ARRAY_H

#include <stddef.h>

#define ARRAY_LEN(array) (sizeof(array) / sizeof((array)[0]))

/* Makes room for `count` items in the heap array whose pointer is at `items_address`.
 * On -ENOMEM the array is as it was. */
int array_reserve(void *items_address, size_t *capacity, size_t count, size_t item_size);

#endif
