#include <pwd.h>

#include "base/arith.h"
#include "base/array.h"
#include "base/dict.h"
#include "ctl/output/order.h"
#include "ctl/question.h"

static const struct column columns[] = {
    {"pid", "PID", UNIT_ID, 0},
    {"uid", NULL, UNIT_ID, 0},
    {"user", "USER", UNIT_TEXT, 4},
    {"job", "JOB", UNIT_TEXT, 0},
    {"rank", "RANK", UNIT_ID, 1},
    {"launches", "LAUNCHES", UNIT_COUNT, 0},
    {"dropped", "DROPPED", UNIT_COUNT, 1},
    {"total_ns", "TOTAL", UNIT_DURATION, 0},
    {"busy_ns", "BUSY", UNIT_DURATION, 5},
    {"first_ns", "FIRST START", UNIT_TIME, 7},
    {"end_ns", "LAST END", UNIT_TIME, 6},
    {"state", "STATE", UNIT_TEXT, 2},
    {"source", "SOURCE", UNIT_TEXT, 9},
    {"host", "HOST", UNIT_TEXT, 8},
    {"command", "COMMAND", UNIT_TEXT, 3},
    {"note", "NOTE", UNIT_TEXT, 1},
    {"paused", NULL, UNIT_TEXT, 0},
    {"imported", NULL, UNIT_TEXT, 0},
    {"process", NULL, UNIT_ID, 0},
    {"connected_ns", NULL, UNIT_TIME, 0},
    {"seen_ns", NULL, UNIT_TIME, 0},
    {"gpus", NULL, UNIT_TEXT, 0},
    {"holes", NULL, UNIT_TEXT, 0},
};

static const struct table_layout layout = {columns, ARRAY_LEN(columns), "processes",
                                           "No processes match.", false};

/* Looking a name up can mean asking a directory server, so each uid is looked up once. */
static int add_user_names(json_t *rows)
{
    struct dict names = DICT_OF(json_t *); /* borrowed from the first row that has the uid */
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < json_array_size(rows); i++) {
        json_t *row = json_incref(json_array_get(rows, i));
        int64_t uid = row_number(row, "uid");
        json_t **name = dict_add(&names, &uid, sizeof(uid), NULL);
        if (name && *name) {
            row_set(&row, "user", json_incref(*name));
        } else if (name) {
            const struct passwd *user = uid == UNKNOWN ? NULL : getpwuid((uid_t)uid);
            char digits[24];
            (void)snprintf(digits, sizeof(digits), "%lld", (long long)uid);
            row_set_text(&row, "user", user ? user->pw_name : uid == UNKNOWN ? NULL : digits);
            *name = json_object_get(row, "user");
        }
        rc = name && row ? 0 : -ENOMEM;
        json_decref(row);
    }
    dict_free(&names);
    return rc;
}

/* When any process of its job was last heard from: sorting by that keeps a job together. */
static int add_job_times(json_t *rows)
{
    struct dict jobs = DICT_OF(int64_t);
    int rc = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; rc == 0 && i < json_array_size(rows); i++) {
            json_t *row = json_array_get(rows, i);
            const char *job = row_text(row, "job");
            int64_t *latest_ns = dict_add(&jobs, job, strlen(job), NULL);
            if (latest_ns)
                *latest_ns = max_i64(*job ? *latest_ns : 0, row_number(row, "seen_ns"));
            if (!latest_ns || json_object_set_new(row, "job_seen_ns", json_integer(*latest_ns)) < 0)
                rc = -ENOMEM;
        }
    }
    dict_free(&jobs);
    return rc;
}

int command_processes(struct invocation *invocation)
{
    static const char *const keys[] = {"-job_seen_ns", "job", "rank", "pid", "process", NULL};
    struct coverage coverage = {0};
    json_t *rows = json_array();
    int rc = question_list(invocation, "processes", rows, &coverage);
    if (rc == 0) {
        bool whole = add_user_names(rows) == 0 && add_job_times(rows) == 0;
        json_t *sorted = whole ? order_rows(rows, keys) : NULL;
        rc = table_print(&invocation->options.output, &layout, sorted, &coverage,
                         &invocation->error);
        json_decref(sorted);
    }
    json_decref(rows);
    return rc;
}
