#include "proto/query.h"

#include <errno.h>
#include <string.h>

#include "base/arith.h"
#include "base/array.h"
#include "base/parse.h"
#include "base/text.h"

enum {
    UUID_DIGITS_LEN = 36
};

struct field {
    const char *key;
    size_t offset;
    bool is_text;
};

static const struct field filter_fields[] = {
    {"since_ns", offsetof(struct filter, since_ns), false},
    {"until_ns", offsetof(struct filter, until_ns), false},
    {"window_ns", offsetof(struct filter, window_ns), false},
    {"rank", offsetof(struct filter, rank), false},
    {"pid", offsetof(struct filter, pid), false},
    {"uid", offsetof(struct filter, uid), false},
    {"job", offsetof(struct filter, job), true},
    {"gpu", offsetof(struct filter, gpu), true},
    {"kernel", offsetof(struct filter, kernel), true},
};

static const struct field stats_fields[] = {
    {"launches", offsetof(struct stats, launches), false},
    {"first_ns", offsetof(struct stats, first_ns), false},
    {"end_ns", offsetof(struct stats, end_ns), false},
    {"timed", offsetof(struct stats, timed), false},
    {"total_ns", offsetof(struct stats, total_ns), false},
    {"min_ns", offsetof(struct stats, min_ns), false},
    {"max_ns", offsetof(struct stats, max_ns), false},
    {"achieved_launches", offsetof(struct stats, achieved_launches), false},
    {"achieved_sum", offsetof(struct stats, achieved_sum), false},
    {"theoretical_launches", offsetof(struct stats, theoretical_launches), false},
};

static int64_t *number_in(const void *record, const struct field *field)
{
    return (int64_t *)((const char *)record + field->offset);
}

static const char **text_in(const void *record, const struct field *field)
{
    return (const char **)((const char *)record + field->offset);
}

static bool is_unset(const struct filter *filter, const struct field *field)
{
    return field->is_text ? !*text_in(filter, field) : *number_in(filter, field) == FILTER_ANY;
}

bool filter_is_all(const struct filter *filter)
{
    for (size_t i = 0; i < ARRAY_LEN(filter_fields); i++)
        if (!is_unset(filter, &filter_fields[i]))
            return false;
    return true;
}

json_t *query_string(const char *text)
{
    if (!text)
        return json_null();
    struct buf repaired = {0};
    text_put_repaired(&repaired, text, strlen(text));
    const char *spelling = buf_text(&repaired);
    json_t *string = repaired.failed ? NULL : json_string(spelling);
    buf_free(&repaired);
    return string;
}

static int append_dumped(const char *text, size_t len, void *buf)
{
    buf_put(buf, text, len);
    return buf_status(buf);
}

int query_put_json(struct buf *out, const json_t *value)
{
    return json_dump_callback(value, append_dumped, out, JSON_COMPACT | JSON_ENCODE_ANY) == 0
               ? 0
               : -ENOMEM;
}

static json_t *object_unless(int failed, json_t *object)
{
    if (!failed)
        return object;
    json_decref(object);
    return NULL;
}

static bool starts_with(const char *text, const char *start)
{
    return strncasecmp(text, start, strlen(start)) == 0;
}

bool filter_names_gpu(const char *text, int64_t index, const char *uuid, const char *name)
{
    /* "4090" and "a100" are products before they are an index or the start of a UUID. */
    int64_t wanted;
    if (strlen(text) <= 3 && parse_i64(text, &wanted) == 0)
        return wanted >= 0 && wanted == index;

    size_t len = strlen(uuid);
    const char *digits = uuid + len - min_size(len, UUID_DIGITS_LEN);
    return starts_with(uuid, text) || (strlen(text) >= 6 && starts_with(digits, text)) ||
           (starts_with(text, "MIG-") && starts_with(digits, text + 4)) ||
           (name && strcasestr(name, text));
}

json_t *filter_to_json(const struct filter *filter)
{
    json_t *object = json_object();
    int failed = 0;
    for (size_t i = 0; i < ARRAY_LEN(filter_fields); i++) {
        const struct field *field = &filter_fields[i];
        if (is_unset(filter, field))
            continue;
        json_t *value = field->is_text ? query_string(*text_in(filter, field))
                                       : json_integer(*number_in(filter, field));
        failed |= json_object_set_new(object, field->key, value);
    }
    return object_unless(failed, object);
}

static int set_filter_field(struct filter *filter, const char *key, const json_t *value,
                            struct error *error)
{
    for (size_t i = 0; i < ARRAY_LEN(filter_fields); i++) {
        const struct field *field = &filter_fields[i];
        if (strcmp(field->key, key) != 0)
            continue;
        if (field->is_text && json_is_string(value))
            *text_in(filter, field) = json_string_value(value);
        else if (!field->is_text && json_is_integer(value))
            *number_in(filter, field) = json_integer_value(value);
        else if (!json_is_null(value))
            return error_set(error, -EINVAL, "the filter's \"%s\" must be %s", key,
                             field->is_text ? "a string" : "an integer");
        return 0;
    }
    return error_set(error, -EINVAL, "there is no filter \"%s\"", key);
}

int filter_from_json(json_t *object, struct filter *filter, struct error *error)
{
    *filter = FILTER_ALL;
    if (object && !json_is_object(object))
        return error_set(error, -EINVAL, "\"filter\" must be an object");

    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        int rc =
            set_filter_field(filter, json_object_iter_key(at), json_object_iter_value(at), error);
        if (rc < 0)
            return rc;
    }
    return 0;
}

json_t *stats_to_json(const struct stats *stats)
{
    json_t *object = json_object();
    int failed = 0;
    for (size_t i = 0; i < ARRAY_LEN(stats_fields); i++) {
        const struct field *field = &stats_fields[i];
        failed |= json_object_set_new(object, field->key, json_integer(*number_in(stats, field)));
    }
    failed |= json_object_set_new(object, "theoretical_sum", json_real(stats->theoretical_sum));

    json_t *histogram = json_array();
    for (size_t i = 0; i < stats->durations.count; i++) {
        failed |= json_array_append_new(histogram, json_integer(stats->durations.entries[i].bin));
        failed |= json_array_append_new(histogram, json_integer(stats->durations.entries[i].count));
    }
    failed |= json_object_set_new(object, "histogram", histogram);
    return object_unless(failed, object);
}

static bool is_count(const json_t *value)
{
    return json_is_integer(value) && json_integer_value(value) >= 0;
}

static int read_stats(struct stats *stats, const json_t *object)
{
    for (size_t i = 0; i < ARRAY_LEN(stats_fields); i++) {
        const json_t *value = json_object_get(object, stats_fields[i].key);
        if (!is_count(value))
            return -EBADMSG;
        *number_in(stats, &stats_fields[i]) = json_integer_value(value);
    }
    stats->theoretical_sum = json_number_value(json_object_get(object, "theoretical_sum"));

    const json_t *histogram = json_object_get(object, "histogram");
    for (size_t i = 0; i < json_array_size(histogram); i += 2) {
        const json_t *bin = json_array_get(histogram, i);
        const json_t *count = json_array_get(histogram, i + 1);
        if (!is_count(bin) || !is_count(count) || json_integer_value(bin) >= HISTOGRAM_BINS)
            return -EBADMSG;
        if (histogram_add(&stats->durations, (uint32_t)json_integer_value(bin),
                          json_integer_value(count)) < 0)
            return -ENOMEM;
    }
    return 0;
}

int stats_merge_json(struct stats *into, const json_t *object)
{
    struct stats stats = {0};
    int rc = read_stats(&stats, object);
    if (rc == 0)
        rc = stats_merge(into, &stats);
    stats_free(&stats);
    return rc;
}
