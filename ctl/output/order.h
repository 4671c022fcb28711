/* Sorting rows. */
#ifndef CTL_OUTPUT_ORDER_H
#define CTL_OUTPUT_ORDER_H

#include <jansson.h>

/* A new array of the same rows, sorted by each of `keys` in turn, up to a NULL. "-key" puts the
 * largest first. Unknown values come last either way. Returns NULL when out of memory. */
json_t *order_rows(const json_t *rows, const char *const *keys);

#endif
