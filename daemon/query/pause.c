/* The requests "pause" and "resume". Both answer with the running processes that they are about,
 * and with "check" they do only that, which is how an asker sees an order take effect. */
#include <inttypes.h>

#include "daemon/query/answer.h"
#include "daemon/query/identity.h"
#include "daemon/store/orders.h"

struct ordering {
    struct answer *answer;
    bool pause;
    bool check;
};

static bool is_reachable(const struct process *process)
{
    return process->state == PROCESS_RUNNING && !process->imported;
}

static int64_t or_any(int64_t value)
{
    return value == FILTER_ANY ? UNKNOWN : value;
}

static struct order order_of(const struct ordering *ordering)
{
    const struct answer *answer = ordering->answer;
    const struct filter *filter = &answer->filter;
    return (struct order){ordering->pause, answer->by_admin,     or_any(filter->uid),
                          filter->job,     or_any(filter->rank), UNKNOWN};
}

/* On the writer's thread. A pid is used again, so an order for one goes to the processes that have
 * it now. */
static int give_orders(void *argument, struct db *db)
{
    const struct ordering *ordering = argument;
    const struct answer *answer = ordering->answer;
    struct order order = order_of(ordering);
    if (answer->filter.pid == FILTER_ANY)
        return orders_add(db, &order);

    int rc = 0;
    for (size_t i = 0; rc == 0 && i < answer->selection.process_count; i++) {
        const struct process *process = &answer->selection.processes[i].process;
        order = (struct order){ordering->pause, answer->by_admin, process->uid, NULL,
                               UNKNOWN,         process->id};
        if (is_reachable(process))
            rc = orders_add(db, &order);
    }
    return rc;
}

/* The read transaction ends first: while it lasts the WAL cannot be emptied, and the writer may be
 * waiting for just that. */
static int store_orders(struct ordering *ordering)
{
    struct answer *answer = ordering->answer;
    db_rollback(answer->reader.db);
    int rc = writer_call(answer->node->writer, give_orders, ordering);
    if (rc == -EBADMSG)
        return error_set(&answer->error, -EINVAL,
                         "you have too many pauses in force: lift them all with 'kstatctl resume'");
    if (rc < 0)
        return error_set(&answer->error, -ECANCELED, "the order cannot be stored: %s",
                         strerror(-rc));
    return db_run(answer->reader.db, "BEGIN", NULL);
}

static int list_process(struct answer *answer, const struct selected_process *owner)
{
    bool ordered;
    int rc = orders_say_pause(answer->reader.db, owner->process.id, &ordered);
    if (rc < 0)
        return rc;
    json_t *pauses = json_pack("{s:b, s:b}", "ordered_paused", ordered, "paused", owner->paused);
    return answer_add_row(answer, identity_row(&owner->process, pauses));
}

static int list_outcome(const struct ordering *ordering)
{
    struct answer *answer = ordering->answer;
    const struct selection *selection = &answer->selection;
    struct order order = order_of(ordering);
    bool overruled = false;

    bool reaches_later_ones = !order.pause && answer->filter.pid == FILTER_ANY;
    int rc = reaches_later_ones ? orders_overrule(answer->reader.db, &order, &overruled) : 0;
    for (size_t i = 0; rc == 0 && i < selection->process_count; i++)
        if (is_reachable(&selection->processes[i].process))
            rc = list_process(answer, &selection->processes[i]);
    return rc < 0 ? rc : answer_set(answer, "overruled", json_boolean(overruled));
}

static int check_request(struct answer *answer, bool *check)
{
    const struct filter *filter = &answer->filter;
    struct error *error = &answer->error;
    const json_t *flag = json_object_get(answer->request, "check");

    *check = json_is_true(flag);
    if (flag && !json_is_boolean(flag))
        return error_set(error, -EINVAL, "\"check\" is true or false");
    if (!answer->node->writer)
        return error_set(error, -EINVAL,
                         "no process records into a database that is only being read: leave out "
                         "--db to reach the running kstatd");
    if (filter->gpu || filter->kernel || filter->since_ns != FILTER_ANY ||
        filter->until_ns != FILTER_ANY || filter->window_ns != FILTER_ANY ||
        (filter->rank < 0 && filter->rank != FILTER_ANY) ||
        (answer->asked_uid < 0 && answer->asked_uid != FILTER_ANY) ||
        (filter->job && (!filter->job[0] || strlen(filter->job) > 4 * LABEL_MAX)))
        return error_set(error, -EINVAL, "processes are chosen by a job, a rank, a pid or a uid");
    if (filter->uid == NO_SUCH_UID)
        return error_set(error, -EINVAL, "only an administrator may do that to another user");
    return 0;
}

static int begin_as(struct answer *answer, bool pause)
{
    struct ordering ordering = {.answer = answer, .pause = pause};
    int rc = check_request(answer, &ordering.check);
    if (rc < 0)
        return rc;

    /* A window from now on selects little but the running processes. */
    struct vantage vantage = {clock_wall_ns(), true, NULL};
    answer->filter.since_ns = vantage.now_ns;
    rc = selection_load(&answer->selection, answer->reader.db, &answer->filter, &vantage);
    if (rc == 0 && !ordering.check)
        rc = store_orders(&ordering);
    if (rc == 0)
        rc = list_outcome(&ordering);
    if (rc == 0 && !ordering.check && answer->filter.pid != FILTER_ANY && answer->rows.len == 0)
        return error_set(&answer->error, -EINVAL,
                         "no process with pid %" PRId64 " is recording%s: see 'kstatctl processes'",
                         answer->filter.pid, answer->by_admin ? "" : " for you");
    return rc;
}

static int begin_pause(struct answer *answer)
{
    return begin_as(answer, true);
}

static int begin_resume(struct answer *answer)
{
    return begin_as(answer, false);
}

static const char *const keys[] = {"filter", "check", NULL};

const struct operation pause_operation = {.name = "pause", .keys = keys, .begin = begin_pause};
const struct operation resume_operation = {.name = "resume", .keys = keys, .begin = begin_resume};
