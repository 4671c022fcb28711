#include "daemon/query/values.h"

json_t *json_optional(int64_t number)
{
    return number < 0 ? json_null() : json_integer(number);
}

json_t *json_with_keys(json_t *object, json_t *more)
{
    if (json_object_update_new(object, more) == 0)
        return object;
    json_decref(object);
    return NULL;
}

json_t *json_with_item(json_t *array, json_t *item)
{
    if (json_array_append_new(array, item) == 0)
        return array;
    json_decref(array);
    return NULL;
}

json_t *json_with_integers(json_t *array, const int64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        array = json_with_item(array, json_integer(numbers[i]));
    return array;
}
