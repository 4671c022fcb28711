/* A process carries no mark of its run but its job. Where that is shared, it counts as the run's if
 * it is the same user's and first reached the daemon during the run. */
#include <unistd.h>

#include "base/arith.h"
#include "ctl/question.h"
#include "ctl/run/run.h"

#define SETTLE_NS (2 * NS_PER_SECOND)
#define SETTLE_POLL_US 50000

static bool is_member(const struct run *run, const json_t *row)
{
    return !row_flag(row, "imported") && row_number(row, "connected_ns") >= run->started_ns;
}

/* Sorts the processes that the filter selects into the run's own and the others. */
static int list(struct invocation *invocation, const struct run *run, struct members *members,
                json_t *others)
{
    struct coverage unused = {0};
    json_t *rows = json_array();
    json_array_clear(members->rows);
    json_array_clear(others);
    invocation->options.filter = members->filter;
    int rc = question_list(invocation, "processes", rows, &unused);
    for (size_t i = 0; rc == 0 && i < json_array_size(rows); i++) {
        json_t *row = json_array_get(rows, i);
        if (json_array_append(is_member(run, row) ? members->rows : others, row) < 0)
            rc = question_explain(-ENOMEM, &invocation->error);
    }
    json_decref(rows);
    return rc;
}

/* There, the daemon may know us by another uid than we do. */
static bool is_in_user_namespace(void)
{
    char map[128] = "";
    FILE *file = fopen("/proc/self/uid_map", "re");
    bool narrow = file && fgets(map, sizeof(map), file) && !strstr(map, " 4294967295");
    if (file)
        (void)fclose(file);
    return narrow;
}

static int search_service(struct invocation *invocation, const struct run *run,
                          struct members *members, json_t *others)
{
    struct filter *filter = &members->filter;
    filter->job = run->job;
    if (strcmp(run->job, run->name) != 0)
        filter->uid = geteuid();
    int rc = list(invocation, run, members, others);

    if (rc == 0 && !json_array_size(members->rows) && filter->uid != FILTER_ANY &&
        is_in_user_namespace()) {
        filter->uid = FILTER_ANY;
        rc = list(invocation, run, members, others);
    }
    if (rc == 0 && !json_array_size(members->rows)) {
        /* The program may have named a job of its own. */
        filter->job = NULL;
        filter->uid = geteuid();
        filter->pid = run->pid;
        rc = list(invocation, run, members, others);
    }
    return rc;
}

static size_t count_with(const json_t *rows, const char *key, const char *text)
{
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(rows); i++)
        count += strcmp(row_text(json_array_get(rows, i), key), text) == 0;
    return count;
}

/* A program may give its launches any times, so the window is widened to hold them. */
static void narrow_by_time(const struct run *run, struct members *members)
{
    struct filter *filter = &members->filter;
    filter->since_ns = run->started_ns;
    filter->until_ns = max_i64(run->ended_ns, run->started_ns);
    for (size_t i = 0; i < json_array_size(members->rows); i++) {
        const json_t *row = json_array_get(members->rows, i);
        if (row_number(row, "launches") <= 0)
            continue;
        filter->since_ns = min_i64(filter->since_ns, row_number(row, "first_ns"));
        filter->until_ns = max_i64(filter->until_ns, add_saturated(row_number(row, "end_ns"), 1));
    }
}

static bool is_selected(const struct filter *filter, const json_t *row)
{
    if (filter->job && strcmp(row_text(row, "job"), filter->job) != 0)
        return false;
    return row_number(row, "first_ns") < filter->until_ns &&
           max_i64(row_number(row, "end_ns"), row_number(row, "seen_ns")) >= filter->since_ns;
}

/* The filter is printed for later use, so it must also keep out the runs that are still to come. */
static void narrow(const struct run *run, struct members *members, const json_t *others)
{
    if (run->db_is_made_up)
        return;
    if (*run->db && count_with(members->rows, "job", run->job) == json_array_size(members->rows))
        members->filter.job = run->job;
    if (members->filter.job && strcmp(run->job, run->name) == 0)
        return;

    narrow_by_time(run, members);
    for (size_t i = 0; i < json_array_size(others); i++)
        members->overlapped |= is_selected(&members->filter, json_array_get(others, i));
    for (size_t i = 0; !*run->db && i < json_array_size(members->rows); i++)
        members->uncertain |= row_number(json_array_get(members->rows, i), "pid") != run->pid;
}

int run_find_members(struct invocation *invocation, const struct run *run, struct members *members)
{
    *members = (struct members){.rows = json_array(), .filter = FILTER_ALL};
    json_t *others = json_array();
    int rc = *run->db ? list(invocation, run, members, others)
                      : search_service(invocation, run, members, others);

    /* Until the daemon has seen a killed process go, its coverage would pass for complete. */
    int64_t deadline_ns = clock_steady_ns() + SETTLE_NS;
    while (rc == 0 && count_with(members->rows, "state", "running") &&
           clock_steady_ns() < deadline_ns) {
        (void)usleep(SETTLE_POLL_US);
        rc = list(invocation, run, members, others);
    }
    if (rc == 0)
        narrow(run, members, others);
    json_decref(others);
    return rc;
}
