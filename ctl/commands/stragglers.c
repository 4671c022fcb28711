/* `stragglers`: a row for each rank, and the verdict in words. */
#include "ctl/stragglers/stragglers.h"

#include "base/arith.h"
#include "base/text.h"
#include "ctl/nearby.h"
#include "ctl/output/stream.h"
#include "ctl/output/terminal.h"

enum {
    WIDTH_MAX = 100, /* longer lines of prose are hard to read */
};

/* JSON has it beside the rows, and CSV has no place for it but the stream for notes. */
static int print_verdict(const struct table_style *style, const struct stragglers *found,
                         struct error *error)
{
    FILE *stream = style->format == FORMAT_TABLE ? style->stream : style->notes;
    size_t width = min_size(terminal_of(stream).width, WIDTH_MAX);
    struct buf out = {0};
    struct buf line = {0};
    if (style->format == FORMAT_TABLE && json_array_size(found->rows))
        buf_putc(&out, '\n');
    for (const char *at = found->verdict; *at && !line.failed;) {
        size_t len = strcspn(at, "\n");
        buf_clear(&line);
        text_put_printable(&line, at, len);
        terminal_put_wrapped(&out, buf_text(&line), 0, width);
        at += len + (at[len] == '\n');
    }
    out.failed |= line.failed;
    int rc = stream_write(stream, &out, error);
    buf_free(&line);
    buf_free(&out);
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
