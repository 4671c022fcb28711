/* `jobs`: merges the parts of each user's job, from however many pages and daemons. */
#include "base/arith.h"
#include "base/array.h"
#include "base/dict.h"
#include "ctl/inventory.h"
#include "ctl/user_names.h"

static const struct column columns[] = {
    {"job", "JOB", UNIT_TEXT, 0},
    {"uid", NULL, UNIT_ID, 0},
    {"user", "USER", UNIT_TEXT, 1},
    {"processes", "PROCS", UNIT_COUNT, 5},
    {"running", "RUNNING", UNIT_COUNT, 7},
    {"gpus", "GPUS", UNIT_COUNT, 4},
    {"launches", "LAUNCHES", UNIT_COUNT, 0},
    {"dropped", "DROPPED", UNIT_COUNT, 1},
    {"total_ns", "GPU TIME", UNIT_DURATION, 0},
    {"busy_ns", "BUSY", UNIT_DURATION, 6},
    {"busy_share", "BUSY%", UNIT_FRACTION, 0},
    {"first_ns", "FIRST START", UNIT_TIME, 3},
    {"end_ns", "LAST END", UNIT_TIME, 2},
    {"seen_ns", NULL, UNIT_TIME, 0},
    {"gpu_uuids", NULL, UNIT_TEXT, 0},
    {"nodes", NULL, UNIT_TEXT, 0},
};

static const char *const order[] = {"-end_ns", "-seen_ns", "job", "uid", NULL};

static const struct inventory inventory = {
    .layout = {columns, ARRAY_LEN(columns), "jobs", "No jobs match.", false},
    .order = order,
    .has_busy_share = true,
};

/* The keys whose parts add up. One part that is not known makes the sum so. */
static const char *const sums[] = {"processes", "running",     "dropped",
                                   "busy_ns",   "occupied_ns", "active_gpus"};

struct job {
    json_t *row; /* NULL if memory ran out */
    struct stats stats;
};

static int merge_row(struct job *job, json_t *part)
{
    for (size_t i = 0; i < ARRAY_LEN(sums); i++)
        row_set_number(&job->row, sums[i],
                       add_known(row_number(job->row, sums[i]), row_number(part, sums[i])));
    row_set_number(&job->row, "seen_ns",
                   max_i64(row_number(job->row, "seen_ns"), row_number(part, "seen_ns")));
    row_set_number(&job->row, "until_ns",
                   max_i64(row_number(job->row, "until_ns"), row_number(part, "until_ns")));
    int64_t since_ns = row_number(part, "since_ns");
    int64_t earliest_ns = row_number(job->row, "since_ns");
    if (since_ns != UNKNOWN && (earliest_ns == UNKNOWN || since_ns < earliest_ns))
        row_set_number(&job->row, "since_ns", since_ns);
    return json_array_extend(json_object_get(job->row, "gpu_uuids"),
                             json_object_get(part, "gpu_uuids")) < 0
               ? -ENOMEM
               : 0;
}

static int add_part(void *jobs, json_t *part, const struct page *page)
{
    if (!json_is_array(json_object_get(part, "gpu_uuids")))
        return -EBADMSG;

    struct buf key = {0};
    bool added = false;
    buf_printf(&key, "%lld %s", (long long)row_number(part, "uid"), row_text(part, "job"));
    struct job *job = key.failed ? NULL : dict_add(jobs, key.data, key.len, &added);
    buf_free(&key);
    if (!job)
        return -ENOMEM;

    int rc = stats_merge_json(&job->stats, json_object_get(part, "stats"));
    if (added) {
        job->row = json_copy(part);
        json_object_del(job->row, "stats");
        row_set(&job->row, "nodes", json_array());
    } else if (rc == 0) {
        rc = merge_row(job, part);
    }
    json_t *nodes = json_object_get(job->row, "nodes");
    return rc == 0 && json_array_append_new(nodes, json_string(page->node)) < 0 ? -ENOMEM : rc;
}

/* From its first start to its last end within the window, once for each GPU. The end of a launch
 * from before the window is not known, so the span is kept from falling short. */
static int64_t span_of(const json_t *row)
{
    int64_t since_ns = row_number(row, "since_ns");
    int64_t until_ns = row_number(row, "until_ns");
    int64_t span_ns;
    if (since_ns == UNKNOWN || until_ns == UNKNOWN ||
        __builtin_mul_overflow(until_ns - since_ns, row_number(row, "active_gpus"), &span_ns))
        return UNKNOWN;
    return max_i64(span_ns, row_number(row, "occupied_ns"));
}

/* Takes the job's row. A job that named no GPU ran on some that cannot be counted. */
static json_t *finish_row(struct job *job)
{
    json_t *row = job->row;
    size_t gpus = json_array_size(json_object_get(row, "gpu_uuids"));
    row_set_stats(&row, &job->stats);
    row_set_number(&row, "gpus", gpus || !job->stats.launches ? (int64_t)gpus : UNKNOWN);
    row_set_share(&row, "busy_share", row_number(row, "occupied_ns"), span_of(row));
    stats_free(&job->stats);
    return row;
}

int command_jobs(struct invocation *invocation)
{
    struct dict jobs = DICT_OF(struct job);
    struct coverage coverage = {0};
    int rc = question_ask_rows(invocation, &invocation->options.filter,
                               json_pack("{s:s}", "op", "jobs"), add_part, &jobs, &coverage);

    json_t *rows = json_array();
    bool whole = rows != NULL;
    for (size_t i = 0; i < jobs.count; i++)
        whole &= json_array_append_new(rows, finish_row(dict_value(&jobs, i))) == 0;
    dict_free(&jobs);

    if (rc == 0)
        rc = inventory_print(invocation, &inventory,
                             whole && user_names_add(rows) == 0 ? rows : NULL, &coverage);
    json_decref(rows);
    return rc;
}
