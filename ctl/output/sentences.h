/* Sentences that go with a table. They are kept as a JSON array of strings, which a JSON answer
 * can hold as it is. */
#ifndef CTL_OUTPUT_SENTENCES_H
#define CTL_OUTPUT_SENTENCES_H

#include "base/buf.h"
#include "ctl/output/table.h"
#include "ctl/output/terminal.h"

/* Appends the text, which may hold any bytes, unless it is empty, and frees it. When memory runs
 * out the array is freed and becomes NULL, as a row does. */
void sentences_add(json_t **sentences, struct buf *text);
void sentences_add_text(json_t **sentences, const char *text);

/* For people: a paragraph each, in `colour`, which may be NULL. */
int sentences_print(const struct table_style *style, const json_t *sentences, const char *colour,
                    struct error *error);

/* For people, after the last table: the notes, and then what the answer misses. */
int sentences_print_footer(const struct table_style *style, const json_t *notes,
                           const struct coverage *coverage, struct error *error);

/* As table_print_annexed(), for JSON and CSV. For CSV, the sentences under the annex's key "notes"
 * go to the stream for notes. */
int sentences_print_exact(const struct table_style *style, const struct table_layout *layout,
                          json_t *rows, json_t *annex, const struct coverage *coverage,
                          struct error *error);

/* An empty line and a heading, between two tables for people. */
int sentences_print_heading(const struct table_style *style, const char *heading,
                            struct error *error);

/* For sentences that are kept as lines of any bytes: a paragraph each, or a message each. */
void sentences_put_lines(struct buf *out, const struct terminal *terminal, const char *lines);
void sentences_say_lines(FILE *stream, const char *lines);

#endif
