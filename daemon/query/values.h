/* Building the JSON of answers. NULL stands for a value that there was no memory for: each of these
 * takes it and passes it on, so a caller checks once. */
#ifndef DAEMON_QUERY_VALUES_H
#define DAEMON_QUERY_VALUES_H

#include <jansson.h>
#include <stdint.h>

/* A number, or null for UNKNOWN. */
json_t *json_optional(int64_t number);

/* These take ownership of their JSON arguments, and return the first with more in it. */
json_t *json_with_keys(json_t *object, json_t *more);
json_t *json_with_item(json_t *array, json_t *item);
json_t *json_with_integers(json_t *array, const int64_t *numbers, size_t count);

#endif
