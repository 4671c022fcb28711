/* `sql`: sends one statement, and prints its rows as they come. */
#include "base/arith.h"
#include "ctl/nearby.h"
#include "ctl/question.h"
#include "ctl/sql/columns.h"
#include "ctl/sql/text.h"

/* The rows of several daemons follow each other, under the columns of the first. */
struct result {
    const struct table_style *style;
    struct sql_columns columns;
    struct table *table; /* opened with the first page */
    int64_t chunks_read;
    bool selected; /* on some daemon, an empty result would not be the filter's doing */
};

int command_sql_check(const struct options *options, struct error *error)
{
    if (options->time_limit_ns > SQL_TIME_LIMIT_MAX_NS)
        return error_set(error, -EINVAL, "--time-limit is at most %dm",
                         (int)(SQL_TIME_LIMIT_MAX_NS / NS_PER_MINUTE));
    return 0;
}

static int take_columns(struct result *result, const struct page *page, struct error *error)
{
    json_t *names = json_object_get(page->head, "columns");
    if (!result->table) {
        int rc = question_explain(sql_columns_adopt(&result->columns, names, result->style), error);
        return rc < 0 ? rc
                      : table_open(result->style, &result->columns.layout, &result->table, error);
    }
    if (json_equal(result->columns.names, names))
        return 0;

    /* To begin again without that node might print the rows twice. */
    return error_set(error, -EPROTO,
                     "%s has other columns than the nodes before it: name the columns that you "
                     "want, or ask it apart",
                     page->node);
}

static int begin_daemon(struct result *result, const struct page *page, struct error *error)
{
    const json_t *head = page->head;
    int rc = take_columns(result, page, error);
    if (rc < 0)
        return rc;

    int64_t left_out = max_i64(row_number(head, "rows_left_out"), 0);
    if (row_flag(head, "counted_all"))
        table_skip(result->table, left_out);
    else
        table_skip_at_least(result->table, left_out);
    result->chunks_read = add_saturated(result->chunks_read, row_number(head, "chunks_read"));
    result->selected |= !row_flag(head, "nothing_selected");
    return 0;
}

static int take_page(void *context, const struct page *page, struct error *error)
{
    struct result *result = context;
    const json_t *rows = json_object_get(page->head, "rows");
    if (!json_is_array(rows))
        return service_bad_reply(error);

    int rc = page->first ? begin_daemon(result, page, error) : 0;
    for (size_t i = 0; rc == 0 && i < json_array_size(rows); i++) {
        json_t *row;
        rc = sql_columns_make_row(&result->columns, json_array_get(rows, i), page->node, &row) < 0
                 ? service_bad_reply(error)
                 : table_add(result->table, row, error);
    }
    return rc;
}

static json_t *make_request(const struct options *options, const char *statement)
{
    int64_t limit = table_row_limit(&options->output);
    json_t *request = json_pack("{s:s, s:s}", "op", "sql", "statement", statement);
    if (options->time_limit_ns)
        row_set_number(&request, "time_limit_ns", options->time_limit_ns);
    if (limit != LIMIT_NONE)
        row_set_number(&request, "limit", limit);
    return request;
}

static int refuse_to_repeat(struct invocation *invocation)
{
    struct buf reasons = {0};
    absences_put_reasons(&reasons, service_absences(invocation->service));
    error_format(&invocation->error,
                 "the rows are cut short, since a node failed after some were printed: ask again "
                 "without it. %s",
                 buf_text(&reasons));
    buf_free(&reasons);
    return -EPROTO;
}

int command_sql(struct invocation *invocation)
{
    const struct options *options = &invocation->options;
    struct result result = {.style = &options->output};
    struct coverage coverage = {0};
    struct buf *text = &invocation->statement;

    int rc = text->len ? 0 : sql_text_read(options->operands[0], text, &invocation->error);
    if (rc == 0)
        rc = question_ask(invocation, make_request(options, buf_text(text)), take_page, &result,
                          &coverage);
    if (rc == -ERESTART && result.table && table_has_written(result.table))
        rc = refuse_to_repeat(invocation);
    if (rc == 0) {
        sql_columns_fit(&result.columns, result.style);
        table_annex(result.table,
                    json_pack("{s:I}", "chunks_read", (json_int_t)result.chunks_read));
        rc = table_finish(result.table, &coverage, &invocation->error);
    }
    if (rc == 0 && !result.selected)
        nearby_say(invocation, &options->filter);

    table_free(result.table);
    sql_columns_free(&result.columns);
    return rc;
}
