/* `purge`: says what would be deleted, asks, and deletes just that. */
#include <strings.h>
#include <unistd.h>

#include "base/arith.h"
#include "base/array.h"
#include "base/dict.h"
#include "ctl/output/stream.h"
#include "ctl/output/units.h"
#include "ctl/question.h"

static const struct column columns[] = {
    {"job", "JOB", UNIT_TEXT, 0},          {"uid", "UID", UNIT_ID, 0},
    {"processes", "PROCS", UNIT_COUNT, 0}, {"launches", "LAUNCHES", UNIT_COUNT, 0},
    {"staying", NULL, UNIT_COUNT, 0},
};

static const struct table_layout layout = {columns, ARRAY_LEN(columns), "jobs",
                                           "Nothing matches, so nothing was deleted.", false};

struct toll {
    json_t *rows; /* one for each job of each user */
    struct dict jobs;
    int64_t processes;
    int64_t running;
    int64_t launches;
    int64_t staying;
    int64_t last_mark;
};

int command_purge_check(const struct options *options, struct error *error)
{
    if (filter_is_all(&options->filter))
        return error_set(error, -EINVAL,
                         "say what to purge with --job, --user, --rank, --pid, --since or --until");
    return 0;
}

static int add_to(json_t *row, const char *key, int64_t amount)
{
    return json_object_set_new(row, key, json_integer(max_i64(row_number(row, key), 0) + amount));
}

static int add_process(void *context, json_t *process, const struct page *page)
{
    (void)page;
    struct toll *toll = context;
    struct buf key = {0};
    buf_printf(&key, "%lld %s", (long long)row_number(process, "uid"), row_text(process, "job"));
    json_t **row = key.failed ? NULL : dict_add(&toll->jobs, key.data, key.len, NULL);
    buf_free(&key);
    if (row && !*row) {
        *row = json_pack("{s:O?, s:O?}", "job", json_object_get(process, "job"), "uid",
                         json_object_get(process, "uid"));
        if (json_array_append_new(toll->rows, *row) < 0)
            return -ENOMEM;
    }

    int64_t launches = max_i64(row_number(process, "launches"), 0);
    int64_t staying = max_i64(row_number(process, "staying"), 0);
    if (!row || add_to(*row, "processes", 1) < 0 || add_to(*row, "launches", launches) < 0 ||
        add_to(*row, "staying", staying) < 0)
        return -ENOMEM;
    toll->processes++;
    toll->running += row_flag(process, "running");
    toll->launches += launches;
    toll->staying += staying;
    toll->last_mark = max_i64(toll->last_mark, row_number(process, "mark"));
    return 0;
}

static int take_page(void *toll, const struct page *page, struct error *error)
{
    return question_take_rows(page, add_process, toll, error);
}

static void free_toll(struct toll *toll)
{
    json_decref(toll->rows);
    dict_free(&toll->jobs);
}

static int ask(struct invocation *invocation, bool confirm, int64_t last_mark, struct toll *toll)
{
    free_toll(toll);
    *toll = (struct toll){json_array(), .jobs = DICT_OF(json_t *)};
    json_t *request =
        json_pack("{s:s, s:b, s:I, s:o}", "op", "purge", "confirm", confirm, "last_mark",
                  (json_int_t)last_mark, "filter", filter_to_json(&invocation->options.filter));
    return service_query(invocation->service, request, take_page, toll, &invocation->error);
}

static void say_toll(const char *before, const struct toll *toll, const char *after)
{
    struct buf text = {0};
    units_put_counted(&text, toll->launches, "launch", "launches");
    buf_puts(&text, " of ");
    units_put_counted(&text, toll->processes, "process", "processes");
    stream_say(stderr, "%s%s%s", before, buf_text(&text), after);

    buf_clear(&text);
    units_put_counted(&text, toll->staying, "launch", "launches");
    if (toll->staying)
        stream_say(stderr,
                   "left alone: %s in minutes or hours that the window cuts through, of which only "
                   "the totals remain. A window of whole hours takes them too",
                   buf_text(&text));
    buf_free(&text);
}

static int confirm(struct invocation *invocation, const struct toll *toll)
{
    struct table_style style = {.stream = stderr, .notes = stderr};
    int rc = table_print(&style, &layout, toll->rows, NULL, &invocation->error);
    if (rc < 0)
        return rc;
    say_toll("this deletes ", toll,
             toll->running ? " for good; those that are running go on recording" : " for good");

    char reply[16] = "";
    (void)fputs("Delete them? [y/N] ", stderr);
    bool replied = fgets(reply, sizeof(reply), stdin) != NULL;
    if (!replied || !isatty(STDIN_FILENO))
        (void)fputc('\n', stderr);
    reply[strcspn(reply, " \r\n")] = '\0';
    if (strcasecmp(reply, "y") == 0 || strcasecmp(reply, "yes") == 0)
        return 0;
    return error_set(&invocation->error, -ECANCELED, "nothing was deleted%s",
                     replied ? "" : ": there is nobody to ask, so confirm with --yes");
}

int command_purge(struct invocation *invocation)
{
    const struct options *options = &invocation->options;
    /* A daemon that may write would create it. */
    const char *db = options->service.db;
    int rc =
        invocation_connect(invocation, db && access(db, F_OK) == 0 ? SERVICE_WRITE : SERVICE_READ);

    struct toll toll = {.last_mark = INT64_MAX};
    if (rc == 0 && !options->yes) {
        rc = ask(invocation, false, INT64_MAX, &toll);
        if (rc == 0 && toll.processes)
            rc = confirm(invocation, &toll);
    }
    if (rc == 0)
        rc = ask(invocation, true, toll.last_mark, &toll);
    if (rc == 0)
        rc = table_print(&options->output, &layout, toll.rows, NULL, &invocation->error);
    if (rc == 0 && toll.processes)
        say_toll("deleted ", &toll, "");
    free_toll(&toll);
    return rc;
}
