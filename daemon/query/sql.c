/* The request "sql". The statement runs to its end for the first page, so that its failure is the
 * answer's, and nothing of SQLite's waits for a slow reader. */
#include "proto/sql.h"
#include "daemon/memory.h"
#include "daemon/query/answer.h"
#include "daemon/sql/statement.h"
#include "daemon/store/aggregate.h"

struct sql_request {
    const char *text;
    json_int_t time_limit_ns;
    json_int_t limit;
};

static int read_request(struct answer *answer, struct sql_request *request)
{
    struct error *error = &answer->error;
    *request = (struct sql_request){.time_limit_ns = SQL_TIME_LIMIT_DEFAULT_NS, .limit = INT64_MAX};

    if (!answer->by_admin)
        return error_set(error, -EINVAL,
                         "only an administrator may run SQL: root, kstatd's user or a member of "
                         "admin-group. With --db, anyone may who can read the file");
    if (json_unpack(answer->request, "{s:s, s?I, s?I}", "statement", &request->text,
                    "time_limit_ns", &request->time_limit_ns, "limit", &request->limit) < 0 ||
        request->limit < 0)
        return error_set(error, -EINVAL,
                         "\"statement\" is a string and is needed, \"time_limit_ns\" is a length "
                         "of time, and \"limit\" a count");
    if (request->time_limit_ns <= 0 || request->time_limit_ns > SQL_TIME_LIMIT_MAX_NS)
        return error_set(error, -EINVAL, "the time limit must be above 0 and at most %d minutes",
                         (int)(SQL_TIME_LIMIT_MAX_NS / NS_PER_MINUTE));
    if (strlen(request->text) > SQL_STATEMENT_BYTES_MAX)
        return error_set(error, -EINVAL, "the statement is longer than %d KiB",
                         SQL_STATEMENT_BYTES_MAX / 1024);
    return 0;
}

/* Only a compiled statement shows whether rollups are read, which a window must not cut. */
static int select_widened(struct answer *answer, const struct sql_session *session)
{
    struct vantage vantage = {session->now_ns, store_is_live(answer->node->store), session->survey};
    struct filter filter = answer->filter;
    filter.since_ns = session->asked.since_ns;
    filter.until_ns = session->asked.until_ns;
    filter.window_ns = FILTER_ANY;

    selection_free(&answer->selection);
    return reach_select(&answer->selection, &answer->reach, &answer->reader, &filter, &vantage,
                        true);
}

/* Views that had no rows leave open whether the filter or the statement is to blame. */
static int find_empty(struct answer *answer, const struct sql_session *session, bool *empty)
{
    const struct selection *selection = &answer->selection;
    struct stats all = {0};
    int rc = 0;

    *empty = session->scanned && !session->found && answer->reach.exportable_from_ns == UNKNOWN;
    for (size_t i = 0; rc == 0 && *empty && i < selection->track_count; i++) {
        rc = aggregate_count(&answer->reader, &selection->tracks[i], selection->window, &all);
        *empty = all.launches == 0;
    }
    stats_free(&all);
    return rc;
}

static int describe(struct answer *answer, const struct sql_statement *statement)
{
    json_int_t chunks_read = answer->reader.chunks_read;
    bool empty;
    int rc = find_empty(answer, statement->session, &empty);
    if (rc < 0)
        return rc;

    /* clang-format off */
    json_t *keys = json_pack("{s:I, s:b, s:I, s:b}",
        "rows_left_out", (json_int_t)statement->rows_left_out,
        "counted_all", statement->counted_all,
        "chunks_read", chunks_read,
        "nothing_selected", empty);
    /* clang-format on */
    return json_object_update_new(answer->head, keys) == 0 ? 0 : -ENOMEM;
}

static int run(struct answer *answer, struct sql_statement *statement,
               const struct sql_request *request)
{
    const struct sql_session *session = statement->session;
    int rc = sql_statement_open(statement, request->text);
    if (rc == 0)
        rc = answer_set(answer, "columns", sql_statement_columns(statement));
    if (rc == 0 && session->reads_totals && answer->reach.exportable_from_ns != UNKNOWN)
        rc = sql_statement_check(statement, select_widened(answer, session));
    if (rc == 0)
        rc = sql_statement_run(statement, request->limit, &answer->rows);
    sql_statement_close(statement);
    return rc < 0 ? rc : describe(answer, statement);
}

/* The state of an answer with a large result is that result. */
static void free_result(void *rows)
{
    buf_free(rows);
    memory_give_back();
}

static int begin(struct answer *answer)
{
    struct sql_request request;
    int rc = read_request(answer, &request);
    if (rc < 0)
        return rc;

    struct sql_session session = {
        .reader = &answer->reader,
        .selection = &answer->selection,
        .filter = &answer->filter,
        .survey = probe_survey(answer->node->probe),
        .asked = answer->selection.window,
        .now_ns = clock_wall_ns(),
    };
    struct sql_statement statement = {
        .session = &session, .time_limit_ns = request.time_limit_ns, .error = &answer->error};

    answer->reader.stored_only = false;
    rc = run(answer, &statement, &request);
    if (answer->rows.len > FIRST_ROWS_BYTES)
        answer->state = &answer->rows;

    /* Deleted launches are missing from the answer only if the statement went where they were. */
    answer->lists_launches = session.met_shed;
    answer->reader.overtaken |= session.met_shed && answer->reach.exportable_from_ns == UNKNOWN;
    return rc;
}

const struct operation sql_operation = {
    .name = "sql",
    .keys = (const char *const[]){"statement", "time_limit_ns", "limit", NULL},
    .begin = begin,
    .free_state = free_result,
    .about_launches = true,
    .lists_launches = true,
};
