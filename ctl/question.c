#include "ctl/question.h"

struct asking {
    page_fn *on_page;
    void *context;
    struct coverage *coverage;
    int64_t damage_counted;
};

static int take_page(void *context, const struct page *page, struct error *error)
{
    struct asking *asking = context;
    if (coverage_merge_page(asking->coverage, page->head, page->first, &asking->damage_counted) < 0)
        return service_bad_reply(error);
    return asking->on_page(asking->context, page, error);
}

int question_ask(struct invocation *invocation, json_t *request, page_fn *on_page, void *context,
                 struct coverage *coverage)
{
    return question_ask_about(invocation, &invocation->options.filter, request, on_page, context,
                              coverage);
}

int question_ask_about(struct invocation *invocation, const struct filter *filter, json_t *request,
                       page_fn *on_page, void *context, struct coverage *coverage)
{
    int rc = invocation_connect(invocation, SERVICE_READ);
    if (rc < 0) {
        json_decref(request);
        return rc;
    }
    struct asking asking = {on_page, context, coverage, 0};
    row_set(&request, "filter", filter_to_json(filter));
    rc = service_query(invocation->service, request, take_page, &asking, &invocation->error);
    question_note_absences(invocation, coverage);
    return rc;
}

int question_take_rows(const struct page *page, row_fn *on_row, void *context, struct error *error)
{
    const json_t *rows = json_object_get(page->head, "rows");
    int rc = json_is_array(rows) ? 0 : -EBADMSG;
    for (size_t i = 0; rc == 0 && i < json_array_size(rows); i++)
        rc = on_row(context, json_array_get(rows, i), page);
    return question_explain(rc, error);
}

struct row_taker {
    row_fn *on_row;
    void *context;
};

static int take_only_rows(void *context, const struct page *page, struct error *error)
{
    const struct row_taker *taker = context;
    return question_take_rows(page, taker->on_row, taker->context, error);
}

int question_ask_rows(struct invocation *invocation, const struct filter *filter, json_t *request,
                      row_fn *on_row, void *context, struct coverage *coverage)
{
    struct row_taker taker = {on_row, context};
    return question_ask_about(invocation, filter, request, take_only_rows, &taker, coverage);
}

void question_note_absences(struct invocation *invocation, struct coverage *coverage)
{
    coverage->absences = service_absences(invocation->service);
    if (coverage_lacks_nodes(coverage))
        coverage->incomplete = invocation->partial = true;
}

int question_explain(int rc, struct error *error)
{
    if (rc == -EBADMSG)
        return service_bad_reply(error);
    return rc < 0 ? error_set(error, rc, "out of memory") : 0;
}

static int append_row(void *rows, json_t *received, const struct page *page)
{
    struct stats stats = {0};
    int rc = stats_merge_json(&stats, json_object_get(received, "stats"));
    if (rc == 0) {
        json_t *row = json_copy(received);
        json_object_del(row, "stats");
        row_set_stats(&row, &stats);
        row_set_text(&row, "node", page->node);
        rc = json_array_append_new(rows, row) < 0 ? -ENOMEM : 0;
    }
    stats_free(&stats);
    return rc;
}

int question_list(struct invocation *invocation, const char *op, json_t *rows,
                  struct coverage *coverage)
{
    json_t *request = rows ? json_pack("{s:s}", "op", op) : NULL;
    return question_ask_rows(invocation, &invocation->options.filter, request, append_row, rows,
                             coverage);
}
