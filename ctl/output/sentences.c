#include "ctl/output/sentences.h"

#include "base/arith.h"
#include "base/text.h"
#include "ctl/output/coverage.h"
#include "ctl/output/stream.h"
#include "ctl/output/terminal.h"
#include "proto/query.h"

enum {
    WIDTH_MAX = 100,
};

void sentences_add_text(json_t **sentences, const char *text)
{
    if (json_array_append_new(*sentences, text ? query_string(text) : NULL) < 0) {
        json_decref(*sentences);
        *sentences = NULL;
    }
}

void sentences_add(json_t **sentences, struct buf *text)
{
    const char *words = buf_text(text);
    if (*words || text->failed)
        sentences_add_text(sentences, text->failed ? NULL : words);
    buf_free(text);
    *text = (struct buf){0};
}

static void put_paragraph(struct buf *out, const struct terminal *terminal, const json_t *sentence,
                          const char *colour)
{
    struct buf shown = {0};
    text_put_printable(&shown, json_string_value(sentence), json_string_length(sentence));
    if (colour)
        terminal_put_colour(out, terminal, colour);
    terminal_put_wrapped(out, buf_text(&shown), 0, min_size(terminal->width, WIDTH_MAX));
    if (colour)
        terminal_put_colour(out, terminal, "");
    out->failed |= shown.failed;
    buf_free(&shown);
}

int sentences_print(const struct table_style *style, const json_t *sentences, const char *colour,
                    struct error *error)
{
    struct terminal terminal = terminal_of(style->stream);
    struct buf out = {.failed = !sentences};
    for (size_t i = 0; i < json_array_size(sentences); i++)
        put_paragraph(&out, &terminal, json_array_get(sentences, i), colour);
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

    int rc = sentences_print_heading(style, "", error);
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
    struct table *table = NULL;
    int rc = table_open(style, layout, &table, error);
    if (rc == 0)
        table_annex(table, json_incref(annex));
    for (size_t i = 0; rc == 0 && i < json_array_size(rows); i++)
        rc = table_add(table, json_incref(json_array_get(rows, i)), error);
    if (rc == 0)
        rc = table_finish(table, coverage, error);
    for (size_t i = 0; rc == 0 && i < json_array_size(notes); i++)
        stream_say(style->notes, "%s", json_string_value(json_array_get(notes, i)));
    table_free(table);
    json_decref(annex);
    return rc;
}

void rows_drop_uniform(json_t *rows, const char *const *keys)
{
    for (; *keys; keys++) {
        const json_t *first = json_object_get(json_array_get(rows, 0), *keys);
        size_t alike = 0;
        while (json_equal(first, json_object_get(json_array_get(rows, alike), *keys)))
            alike++;
        for (size_t i = 0; alike == json_array_size(rows) && i < alike; i++)
            json_object_del(json_array_get(rows, i), *keys);
    }
}
