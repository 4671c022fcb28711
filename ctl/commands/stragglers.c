/* `stragglers`: a row for each rank, and the verdict in words. */
#include "ctl/stragglers/stragglers.h"

#include "ctl/nearby.h"
#include "ctl/output/sentences.h"
#include "ctl/output/stream.h"

static int print_verdict(FILE *stream, const struct stragglers *found, struct error *error)
{
    struct terminal terminal = terminal_for_prose(stream);
    struct buf out = {0};
    buf_puts(&out, json_array_size(found->rows) ? "\n" : "");
    sentences_put_lines(&out, &terminal, found->verdict);
    int rc = stream_write(stream, &out, error);
    buf_free(&out);
    return rc;
}

/* JSON has the verdict beside the rows, and CSV has no place for it but the stream for notes. */
static int print(const struct table_style *style, const struct stragglers *found,
                 struct error *error)
{
    json_t *annex =
        json_pack("{s:{s:b, s:o, s:o}}", "verdict", "matched", found->matched, "why_not",
                  query_string(found->why_not), "text", query_string(found->verdict));
    int rc =
        table_print_annexed(style, &stragglers_layout, found->rows, annex, &found->coverage, error);
    if (rc == 0 && style->format == FORMAT_CSV)
        sentences_say_lines(style->notes, found->verdict);
    return rc == 0 && style->format == FORMAT_TABLE ? print_verdict(style->stream, found, error)
                                                    : rc;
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
