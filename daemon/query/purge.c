/* The request "purge". Without "confirm" it only says what it would delete. */
#include "daemon/store/purge.h"

#include "daemon/query/answer.h"

struct purge_request {
    int confirm;
    json_int_t last_mark; /* later ones began after the asker looked, and are left alone */
};

/* The filter's own uid may be the one that kstatd added. */
static bool names_something(const struct answer *answer)
{
    struct filter asked = answer->filter;
    asked.uid = answer->asked_uid;
    return !filter_is_all(&asked);
}

static int check_request(struct answer *answer, struct purge_request *request)
{
    const struct filter *filter = &answer->filter;
    struct error *error = &answer->error;
    if (json_unpack(answer->request, "{s?b, s?I}", "confirm", &request->confirm, "last_mark",
                    &request->last_mark) < 0)
        return error_set(error, -EINVAL,
                         "\"confirm\" is true or false, and \"last_mark\" a number");
    if (filter->gpu || filter->kernel || filter->window_ns != FILTER_ANY)
        return error_set(error, -EINVAL, "a purge goes by job, user, rank, pid or time");
    if (filter->uid == NO_SUCH_UID)
        return error_set(error, -EINVAL, "only an administrator may purge another user's launches");
    if (!names_something(answer))
        return error_set(error, -EINVAL, "a purge needs a filter: a job, user, rank, pid or time");
    if (request->confirm && !answer->node->writer)
        return error_set(
            error, -EINVAL,
            "nothing can be purged from a database that is only being read: see 'kstatctl status'");
    return 0;
}

/* It rises with each new process. A user counts their own, since ids would tell of the others'. */
static int64_t mark_of(const struct answer *answer, const struct process *process)
{
    return answer->by_admin ? process->id : process->number;
}

static int add_row(struct answer *answer, const struct process *process,
                   const struct purge_count *count)
{
    /* clang-format off */
    return answer_add_row(answer, json_pack("{s:I, s:I, s:s?, s:b, s:I, s:I}",
        "mark", (json_int_t)mark_of(answer, process),
        "uid", (json_int_t)process->uid,
        "job", process->job,
        "running", process->state == PROCESS_RUNNING,
        "launches", (json_int_t)count->launches,
        "staying", (json_int_t)count->staying));
    /* clang-format on */
}

static int purge_one(struct answer *answer, const struct selected_process *owner, bool confirm)
{
    const struct selection *selection = &answer->selection;
    struct purge_count count = {0};
    int rc = confirm ? purge_process(answer->node->writer, selection, owner, &count)
                     : purge_preview(&answer->reader, selection, owner, &count);
    if (rc < 0 && confirm)
        return error_set(
            &answer->error, -ECANCELED,
            "the purge stopped part of the way: %s; see 'kstatctl status', and repeat it",
            strerror(-rc));

    if (rc < 0 || (!window_is_all(selection->window) && !count.launches && !count.staying))
        return rc;
    return add_row(answer, &owner->process, &count);
}

static int begin(struct answer *answer)
{
    const struct selection *selection = &answer->selection;
    struct purge_request request = {.last_mark = INT64_MAX};
    struct vantage vantage = {clock_wall_ns(), store_is_live(answer->node->store), NULL};
    int rc = check_request(answer, &request);
    if (rc == 0)
        rc = selection_load(&answer->selection, answer->reader.db, &answer->filter, &vantage);
    if (rc < 0 || selection->window.since_ns == selection->window.until_ns)
        return rc;

    if (request.confirm)
        db_rollback(answer->reader.db);
    for (size_t i = 0; rc == 0 && i < selection->process_count; i++)
        if (mark_of(answer, &selection->processes[i].process) <= request.last_mark)
            rc = purge_one(answer, &selection->processes[i], request.confirm);
    return rc;
}

const struct operation purge_operation = {
    .name = "purge",
    .keys = (const char *const[]){"filter", "confirm", "last_mark", NULL},
    .begin = begin,
};
