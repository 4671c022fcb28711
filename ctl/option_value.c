#include "ctl/option_value.h"

#include <pwd.h>

#include "base/parse.h"
#include "base/parse_time.h"
#include "ctl/output/table.h"
#include "gpu/model.h"
#include "proto/environment.h"
#include "proto/query.h"

int option_set_model(const struct option_value *value, struct error *error)
{
    char names[GPU_MODEL_NAMES_SIZE];
    if (gpu_model_find(value->text, value->field))
        return 0;
    gpu_model_format_names(names);
    return error_set(error, -EINVAL, "it takes %s", names);
}

int option_set_flag(const struct option_value *value, struct error *error)
{
    (void)error;
    *(bool *)value->field = true;
    return 0;
}

int option_set_text(const struct option_value *value, struct error *error)
{
    (void)error;
    *(const char **)value->field = value->text;
    return 0;
}

int option_set_format(const struct option_value *value, struct error *error)
{
    (void)error;
    *(enum table_format *)value->field = strcmp(value->text, "json") == 0  ? FORMAT_JSON
                                         : strcmp(value->text, "csv") == 0 ? FORMAT_CSV
                                                                           : FORMAT_TABLE;
    return 0;
}

static bool read_number(const struct option_value *value, int64_t max)
{
    int64_t *number = value->field;
    return parse_i64(value->text, number) == 0 && *number >= 0 && *number <= max;
}

int option_set_id(const struct option_value *value, struct error *error)
{
    if (!read_number(value, INT32_MAX))
        return error_set(error, -EINVAL, "give a whole number from 0 to %d", INT32_MAX);
    return 0;
}

int option_set_limit(const struct option_value *value, struct error *error)
{
    int64_t *limit = value->field;
    if (strcmp(value->text, "all") == 0)
        *limit = 0;
    else if (!read_number(value, INT64_MAX))
        return error_set(error, -EINVAL, "give a number of rows, or 'all'");
    if (*limit == 0)
        *limit = LIMIT_NONE;
    return 0;
}

int option_set_user(const struct option_value *value, struct error *error)
{
    if (read_number(value, UINT32_MAX))
        return 0;
    const struct passwd *user = getpwnam(value->text);
    if (!user)
        return error_set(error, -EINVAL, "there is no such user: give a user name or a uid");
    *(int64_t *)value->field = user->pw_uid;
    return 0;
}

int option_set_time(const struct option_value *value, struct error *error)
{
    int rc = parse_time(value->text, value->now_ns, value->field);
    if (rc == -ERANGE)
        return error_set(error, -EINVAL, "times reach from the year 1678 to 2262");
    if (rc < 0)
        return error_set(error, -EINVAL,
                         "give a time such as 15m, '2h ago', 03:12, 2025-06-30T03:12:00Z or "
                         "@1751253120.5");
    return 0;
}

int option_set_duration(const struct option_value *value, struct error *error)
{
    int64_t *timeout_ns = value->field;
    if (parse_duration(value->text, timeout_ns) < 0 || *timeout_ns == 0)
        return error_set(error, -EINVAL, "give a length of time such as 30s or 1h");
    return 0;
}

int option_set_duty(const struct option_value *value, struct error *error)
{
    int64_t on_ns;
    int64_t period_ns;
    if (!environment_parse_duty(value->text, &on_ns, &period_ns))
        return error_set(error, -EINVAL,
                         "give a time of at least 100ms and the period that it is a part of, such "
                         "as 10s/60s");
    return option_set_text(value, error);
}

int option_add_path(const struct option_value *value, struct error *error)
{
    struct path_list *list = value->field;
    if (list->count == PATH_LIST_MAX)
        return error_set(error, -EINVAL, "give it at most %d times, or name a folder",
                         PATH_LIST_MAX);
    list->paths[list->count++] = value->text;
    return 0;
}

int option_set_depth(const struct option_value *value, struct error *error)
{
    int64_t *depth = value->field;
    if (parse_i64(value->text, depth) < 0 || *depth < 1 || *depth > LAST_DEPTH_MAX)
        return error_set(error, -EINVAL, "give a number of kernels from 1 to %d", LAST_DEPTH_MAX);
    return 0;
}
