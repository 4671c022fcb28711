#include "ctl/output/order.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/arith.h"
#include "ctl/output/row.h"

struct ordering {
    const json_t *rows;
    const char *const *keys;
};

static int compare_scalars(const json_t *a, const json_t *b)
{
    if (json_is_string(a) && json_is_string(b))
        return strverscmp(json_string_value(a), json_string_value(b));
    if (json_is_integer(a) && json_is_integer(b))
        return COMPARE(json_integer_value(a), json_integer_value(b));
    return COMPARE(json_number_value(a), json_number_value(b));
}

static int compare_values(const json_t *a, const json_t *b)
{
    int order = compare_scalars(a, b);
    for (size_t i = 0; order == 0 && i < json_array_size(a); i++)
        order = compare_scalars(json_array_get(a, i), json_array_get(b, i));
    return order;
}

static bool is_unknown(const json_t *value)
{
    return !value || json_is_null(value);
}

static int compare_rows(const void *a_address, const void *b_address, void *context)
{
    const struct ordering *ordering = context;
    size_t a_index = *(const size_t *)a_address;
    size_t b_index = *(const size_t *)b_address;

    for (const char *const *key = ordering->keys; *key; key++) {
        bool falling = **key == '-';
        const json_t *a = json_object_get(json_array_get(ordering->rows, a_index), *key + falling);
        const json_t *b = json_object_get(json_array_get(ordering->rows, b_index), *key + falling);
        int order = is_unknown(a) - is_unknown(b);
        if (order == 0)
            order = falling ? compare_values(b, a) : compare_values(a, b);
        if (order != 0)
            return order;
    }
    return COMPARE(a_index, b_index);
}

json_t *order_rows(const json_t *rows, const char *const *keys)
{
    size_t count = json_array_size(rows);
    size_t *indexes = calloc(count + 1, sizeof(*indexes));
    if (!indexes)
        return NULL;
    for (size_t i = 0; i < count; i++)
        indexes[i] = i;
    qsort_r(indexes, count, sizeof(*indexes), compare_rows, &(struct ordering){rows, keys});

    json_t *sorted = json_array();
    for (size_t i = 0; sorted && i < count; i++)
        row_append(&sorted, json_incref(json_array_get(rows, indexes[i])));
    free(indexes);
    return sorted;
}
