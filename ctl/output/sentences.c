#include "ctl/output/sentences.h"

#include "ctl/output/coverage.h"
#include "ctl/output/stream.h"
#include "proto/query.h"

void sentences_add_text(json_t **sentences, const char *text)
{
    row_append(sentences, text ? query_string(text) : NULL);
}

void sentences_add(json_t **sentences, struct buf *text)
{
    const char *words = buf_text(text);
    if (*words || text->failed)
        sentences_add_text(sentences, text->failed ? NULL : words);
    buf_free(text);
    *text = (struct buf){0};
}

int sentences_print(const struct table_style *style, const json_t *sentences, const char *colour,
                    struct error *error)
{
    struct terminal terminal = terminal_for_prose(style->stream);
    struct buf out = {.failed = !sentences};
    for (size_t i = 0; i < json_array_size(sentences); i++)
        terminal_put_paragraph(&out, &terminal, "", json_string_value(json_array_get(sentences, i)),
                               colour);
    int rc = stream_write(style->stream, &out, error);
    buf_free(&out);
    return rc;
}

int sentences_print_heading(const struct table_style *style, const char *heading,
                            struct error *error)
{
    struct buf out = {0};
    buf_printf(&out, "\n%s%s", heading, *heading ? "\n" : "");
    int rc = stream_write(style->stream, &out, error);
    buf_free(&out);
    return rc;
}

int sentences_print_footer(const struct table_style *style, const json_t *notes,
                           const struct coverage *coverage, struct error *error)
{
    json_t *missing = json_array();
    struct buf words = {0};
    coverage_put_words(&words, coverage);
    sentences_add(&missing, &words);

    bool any = json_array_size(notes) || json_array_size(missing);
    int rc = any ? sentences_print_heading(style, "", error) : 0;
    if (rc == 0)
        rc = sentences_print(style, notes, COLOUR_DIM, error);
    if (rc == 0)
        rc = sentences_print(style, missing, COLOUR_YELLOW, error);
    json_decref(missing);
    return rc;
}

int sentences_print_exact(const struct table_style *style, const struct table_layout *layout,
                          json_t *rows, json_t *annex, const struct coverage *coverage,
                          struct error *error)
{
    const json_t *notes = style->format == FORMAT_CSV ? json_object_get(annex, "notes") : NULL;
    int rc = table_print_annexed(style, layout, rows, json_incref(annex), coverage, error);
    for (size_t i = 0; rc == 0 && i < json_array_size(notes); i++)
        stream_say(style->notes, "%s", json_string_value(json_array_get(notes, i)));
    json_decref(annex);
    return rc;
}

void sentences_put_lines(struct buf *out, const struct terminal *terminal, const char *lines)
{
    struct buf line = {0};
    for (size_t len; *lines; lines += len + (lines[len] == '\n')) {
        len = strcspn(lines, "\n");
        buf_clear(&line);
        buf_put(&line, lines, len);
        terminal_put_paragraph(out, terminal, "", buf_text(&line), NULL);
        out->failed |= line.failed;
    }
    buf_free(&line);
}

void sentences_say_lines(FILE *stream, const char *lines)
{
    for (size_t len; *lines; lines += len + (lines[len] == '\n')) {
        len = strcspn(lines, "\n");
        stream_say(stream, "%.*s", (int)len, lines);
    }
}
