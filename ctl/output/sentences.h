/* Sentences that go with a table. They are kept as a JSON array of strings, which a JSON answer
 * can hold as it is. */
#ifndef CTL_OUTPUT_SENTENCES_H
#define CTL_OUTPUT_SENTENCES_H

#include "base/buf.h"
#include "ctl/output/table.h"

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

/* As table_print(), for JSON and CSV. It takes the reference to `annex`, which stands beside the
 * rows in JSON. For CSV, the sentences under its key "notes" go to the stream for notes. */
int sentences_print_exact(const struct table_style *style, const struct table_layout *layout,
                          json_t *rows, json_t *annex, const struct coverage *coverage,
                          struct error *error);

/* An empty line and a heading, between two tables for people. */
int sentences_print_heading(const struct table_style *style, const char *heading,
                            struct error *error);

/* Takes out of every row each key, up to a NULL, that has one value in them all. */
void rows_drop_uniform(json_t *rows, const char *const *keys);

#endif
