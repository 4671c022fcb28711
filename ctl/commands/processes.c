/* `processes`: a row for each, with those of a job together. */
#include "base/arith.h"
#include "base/array.h"
#include "base/dict.h"
#include "ctl/inventory.h"
#include "ctl/user_names.h"

static const struct column columns[] = {
    {"node", NULL, UNIT_TEXT, 0},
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
    {"container", "CONTAINER", UNIT_TEXT, 10},
    {"pod", "POD", UNIT_TEXT, 10},
    {"slurm_job", NULL, UNIT_TEXT, 0},
    {"paused", NULL, UNIT_TEXT, 0},
    {"imported", NULL, UNIT_TEXT, 0},
    {"process", NULL, UNIT_ID, 0},
    {"connected_ns", NULL, UNIT_TIME, 0},
    {"seen_ns", NULL, UNIT_TIME, 0},
    {"gpu_uuids", NULL, UNIT_TEXT, 0},
    {"holes", NULL, UNIT_TEXT, 0},
};

static const char *const order[] = {"-job_seen_ns", "job", "rank",    "node",
                                    "pid",          "uid", "process", NULL};

static const struct inventory inventory = {
    .layout = {columns, ARRAY_LEN(columns), "processes", "No processes match.", false},
    .order = order,
};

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
    struct coverage coverage = {0};
    json_t *rows = json_array();
    int rc = question_list(invocation, "processes", rows, &coverage);
    if (rc == 0) {
        bool whole = user_names_add(rows) == 0 && add_job_times(rows) == 0;
        rc = inventory_print(invocation, &inventory, whole ? rows : NULL, &coverage);
    }
    json_decref(rows);
    return rc;
}
