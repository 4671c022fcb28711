#include "base/array.h"

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int array_reserve(void *items_address, size_t *capacity, size_t count, size_t item_size)
{
    if (count <= *capacity)
        return 0;
    if (count > SIZE_MAX / 2 / item_size)
        return -ENOMEM;

    size_t grown = *capacity * 2 > count ? *capacity * 2 : count;
    void *items;
    memcpy(&items, items_address, sizeof(items));
    items = realloc(items, grown * item_size);
    if (!items)
        return -ENOMEM;
    memcpy(items_address, &items, sizeof(items));
    *capacity = grown;
    return 0;
}
