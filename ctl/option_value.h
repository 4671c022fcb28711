/* Reading the value of an option, for the table in options.c. */
#ifndef CTL_OPTION_VALUE_H
#define CTL_OPTION_VALUE_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

enum {
    PATH_LIST_MAX = 64,
};

/* The values of an option that may be repeated. */
struct path_list {
    const char *paths[PATH_LIST_MAX];
    size_t count;
};

struct option_value {
    const char *text; /* not empty; NULL for an option that takes none */
    void *field;
    int64_t now_ns;
};

/* Stores the value in `field`. Returns 0, or -EINVAL with what is wrong with it. */
typedef int option_set_fn(const struct option_value *value, struct error *error);

/* Each with the type of its field. */
option_set_fn option_set_flag;     /* bool */
option_set_fn option_set_text;     /* const char * */
option_set_fn option_set_duty;     /* const char *, which KSTAT_DUTY would take */
option_set_fn option_set_id;       /* int64_t, from 0 to INT32_MAX */
option_set_fn option_set_user;     /* int64_t: a uid */
option_set_fn option_set_limit;    /* int64_t: rows, or LIMIT_NONE */
option_set_fn option_set_depth;    /* int64_t, from 1 to LAST_DEPTH_MAX */
option_set_fn option_set_time;     /* int64_t: nanoseconds since the epoch */
option_set_fn option_set_duration; /* int64_t: nanoseconds, more than 0 */
option_set_fn option_set_format;   /* enum table_format */
option_set_fn option_set_model;    /* struct gpu_model */
option_set_fn option_add_path;     /* struct path_list */

#endif
