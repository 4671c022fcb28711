/* `pause` and `resume`: gives the order, then watches the running processes follow it. */
#include <unistd.h>

#include "base/array.h"
#include "ctl/command.h"
#include "ctl/output/stream.h"

/* A quiet process asks for orders about once a second. */
#define PATIENCE_NS (10 * NS_PER_SECOND)

enum {
    POLL_US = 50000,
};

static const struct column columns[] = {
    {"pid", "PID", UNIT_ID, 0},
    {"uid", NULL, UNIT_ID, 0},
    {"job", "JOB", UNIT_TEXT, 0},
    {"rank", "RANK", UNIT_ID, 1},
    {"paused", "PAUSED", UNIT_TEXT, 0},
    {"command", "COMMAND", UNIT_TEXT, 2},
    {"ordered_paused", NULL, UNIT_TEXT, 0},
    {"process", NULL, UNIT_ID, 0},
};

struct outcome {
    json_t *rows;
    bool overruled; /* an administrator's pause stays in force for processes that start later */
};

static int take_page(void *context, const struct page *page, struct error *error)
{
    struct outcome *outcome = context;
    outcome->overruled |= row_flag(page->head, "overruled");
    return service_collect_rows(outcome->rows, page, error);
}

static int ask(struct invocation *invocation, const char *op, bool check, struct outcome *outcome)
{
    json_array_clear(outcome->rows);
    outcome->overruled = false;
    json_t *request = json_pack("{s:s, s:b, s:o}", "op", op, "check", check, "filter",
                                filter_to_json(&invocation->options.filter));
    return service_query(invocation->service, request, take_page, outcome, &invocation->error);
}

struct progress {
    size_t overruled; /* their orders are not what was asked for */
    size_t lagging;   /* they have yet to follow their orders */
};

static struct progress progress_of(const json_t *rows, bool pause)
{
    struct progress progress = {0};
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        if (row_flag(row, "ordered_paused") != pause)
            progress.overruled++;
        else if (row_flag(row, "paused") != pause)
            progress.lagging++;
    }
    return progress;
}

static int report(struct invocation *invocation, const struct outcome *outcome, bool pause)
{
    json_t *rows = outcome->rows;
    struct table_layout layout = {
        columns, ARRAY_LEN(columns), "processes",
        pause
            ? "No such process is running. One that starts will be paused until 'kstatctl resume'."
            : "No such process is running.",
        false};
    int rc = table_print(&invocation->options.output, &layout, rows, NULL, &invocation->error);
    if (rc < 0)
        return rc;

    struct progress progress = progress_of(rows, pause);
    if (progress.lagging)
        stream_say(stderr,
                   "%zu of them did not confirm; the order stands. A stopped process follows it "
                   "when it runs again%s",
                   progress.lagging,
                   pause ? "" : ", and one that called kstat_disable() stays paused");
    if (progress.overruled)
        return error_set(&invocation->error, -EPERM,
                         "an administrator's order overrules this for %zu of them",
                         progress.overruled);
    if (outcome->overruled)
        return error_set(&invocation->error, -EPERM,
                         "an administrator's order overrules this: a process that starts may "
                         "still be paused");
    return 0;
}

static int order(struct invocation *invocation, const char *op, bool pause)
{
    int rc = invocation_connect(invocation, SERVICE_READ);
    const struct service_address *address = &invocation->options.service;

    /* The usual advice is --db, which is of no use here. */
    if (rc == -ENOENT || rc == -ECONNREFUSED)
        return error_set(&invocation->error, rc,
                         "no daemon at %s: start it with 'systemctl start kstatd', or name its "
                         "folder with --socket-dir",
                         service_shared_dir(address));
    if (rc < 0)
        return rc;

    struct outcome outcome = {.rows = json_array()};
    int64_t deadline_ns = clock_steady_ns() + PATIENCE_NS;
    rc = ask(invocation, op, false, &outcome);
    while (rc == 0 && progress_of(outcome.rows, pause).lagging && clock_steady_ns() < deadline_ns) {
        usleep(POLL_US);
        rc = ask(invocation, op, true, &outcome);
    }
    if (rc == 0)
        rc = report(invocation, &outcome, pause);
    json_decref(outcome.rows);
    return rc;
}

int command_pause(struct invocation *invocation)
{
    return order(invocation, "pause", true);
}

int command_resume(struct invocation *invocation)
{
    return order(invocation, "resume", false);
}
