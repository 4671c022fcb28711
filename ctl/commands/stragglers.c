/* `stragglers`: a row for each rank, and the verdict in words. */
#include "ctl/stragglers/stragglers.h"

#include "ctl/nearby.h"
#include "ctl/output/sentences.h"
#include "ctl/output/stream.h"
#include "ctl/question.h"

/* One for each line. */
static json_t *paragraphs_of(const char *verdict)
{
    json_t *paragraphs = json_array();
    while (*verdict) {
        size_t len = strcspn(verdict, "\n");
        struct buf line = {0};
        buf_put(&line, verdict, len);
        sentences_add(&paragraphs, &line);
        verdict += len + (verdict[len] == '\n');
    }
    return paragraphs;
}

/* JSON has it beside the rows, and CSV has no place for it but the stream for notes. */
static int print_verdict(const struct table_style *style, const struct stragglers *found,
                         struct error *error)
{
    json_t *paragraphs = paragraphs_of(found->verdict);
    int rc = question_explain(paragraphs ? 0 : -ENOMEM, error);
    if (style->format == FORMAT_CSV) {
        for (size_t i = 0; i < json_array_size(paragraphs); i++)
            stream_say(style->notes, "%s", json_string_value(json_array_get(paragraphs, i)));
    } else {
        if (rc == 0 && json_array_size(found->rows))
            rc = sentences_print_heading(style, "", error);
        if (rc == 0)
            rc = sentences_print(style, paragraphs, NULL, error);
    }
    json_decref(paragraphs);
    return rc;
}

static int print(const struct table_style *style, const struct stragglers *found,
                 struct error *error)
{
    struct table *table;
    int rc = table_open(style, &stragglers_layout, &table, error);
    if (rc < 0)
        return rc;
    table_annex(table,
                json_pack("{s:{s:b, s:o, s:o}}", "verdict", "matched", found->matched, "why_not",
                          query_string(found->why_not), "text", query_string(found->verdict)));
    for (size_t i = 0; rc == 0 && i < json_array_size(found->rows); i++)
        rc = table_add(table, json_incref(json_array_get(found->rows, i)), error);
    if (rc == 0)
        rc = table_finish(table, &found->coverage, error);
    table_free(table);
    return rc < 0 || style->format == FORMAT_JSON ? rc : print_verdict(style, found, error);
}

int command_stragglers(struct invocation *invocation)
{
    const struct filter *filter = &invocation->options.filter;
    struct stragglers found;
    int rc = stragglers_find(invocation, filter, &found);
    if (rc == 0)
        rc = print(&invocation->options.output, &found, &invocation->error);
    if (rc == 0 && found.empty)
        nearby_say(invocation, filter);
    stragglers_free(&found);
    return rc;
}
