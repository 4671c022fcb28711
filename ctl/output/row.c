#include "ctl/output/row.h"

#include "proto/query.h"

void row_set(json_t **row, const char *key, json_t *value)
{
    if (json_object_set_new(*row, key, value) < 0) {
        json_decref(*row);
        *row = NULL;
    }
}

void row_set_number(json_t **row, const char *key, int64_t value)
{
    row_set(row, key, value == UNKNOWN ? json_null() : json_integer(value));
}

void row_set_real(json_t **row, const char *key, double value)
{
    row_set(row, key, value == UNKNOWN ? json_null() : json_real(value));
}

void row_set_text(json_t **row, const char *key, const char *text)
{
    row_set(row, key, query_string(text));
}

void row_set_stats(json_t **row, const struct stats *stats)
{
    row_set_number(row, "launches", stats->launches);
    row_set_number(row, "total_ns", stats_total_ns(stats));
    row_set_number(row, "mean_ns", stats_mean_ns(stats));
    row_set_number(row, "min_ns", stats_min_ns(stats));
    row_set_number(row, "max_ns", stats_max_ns(stats));
    row_set_number(row, "p50_ns", stats_percentile_ns(stats, 50));
    row_set_number(row, "p95_ns", stats_percentile_ns(stats, 95));
    row_set_number(row, "p99_ns", stats_percentile_ns(stats, 99));
    row_set_number(row, "first_ns", stats->launches ? stats->first_ns : UNKNOWN);
    row_set_number(row, "end_ns", stats->launches ? stats->end_ns : UNKNOWN);
    row_set_real(row, "theoretical_occupancy", stats_theoretical_occupancy(stats));
    row_set_real(row, "achieved_occupancy", stats_achieved_occupancy(stats));
}

void row_set_share(json_t **row, const char *key, int64_t part, int64_t whole)
{
    row_set_real(row, key, part >= 0 && whole > 0 ? (double)part / (double)whole : UNKNOWN);
}

void row_set_all(json_t **row, json_t *object)
{
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        row_set(row, json_object_iter_key(at), json_incref(json_object_iter_value(at)));
}

void row_append(json_t **array, json_t *value)
{
    if (json_array_append_new(*array, value) < 0) {
        json_decref(*array);
        *array = NULL;
    }
}

int64_t row_number(const json_t *row, const char *key)
{
    const json_t *value = json_object_get(row, key);
    return json_is_integer(value) && json_integer_value(value) >= 0 ? json_integer_value(value)
                                                                    : UNKNOWN;
}

bool row_flag(const json_t *row, const char *key)
{
    return json_is_true(json_object_get(row, key));
}

const char *row_text(const json_t *row, const char *key)
{
    const char *text = json_string_value(json_object_get(row, key));
    return text ? text : "";
}

void rows_drop_uniform(json_t *rows, const char *const *keys)
{
    for (; *keys; keys++) {
        const json_t *first = json_object_get(json_array_get(rows, 0), *keys);
        size_t alike = 0;
        while (json_equal(first, json_object_get(json_array_get(rows, alike), *keys)))
            alike++;
        for (size_t i = 0; alike == json_array_size(rows) && i < alike; i++)
            json_object_del(json_array_get(rows, i), *keys);
    }
}
