/* The pieces that a page is made of. Text that is not the project's own gets onto a page only
 * through these, and so can never be markup. */
#ifndef CTL_REPORT_HTML_H
#define CTL_REPORT_HTML_H

#include <jansson.h>

#include "base/buf.h"
#include "ctl/output/column.h"

/* Any bytes, for an element or a quoted attribute. Controls and direction overrides are spelled out
 * as on a terminal. */
void html_put_text(struct buf *out, const char *text);

/* The same, from words that were put together in a buffer. Empties it. */
void html_put_words(struct buf *out, struct buf *words);

/* A paragraph for each line. */
void html_put_paragraphs(struct buf *out, const char *lines);

/* A paragraph of small print, if there are any words. Empties them. */
void html_put_note(struct buf *out, struct buf *words);

/* A kernel's name as code, shortened to `width` columns. */
void html_put_kernel(struct buf *out, const char *name, size_t width);

/* As on a terminal, with a dash for one that is not known. */
void html_put_value(struct buf *out, const json_t *value, enum unit unit);

/* Whether any row of the array has a value for the key. */
bool html_has_values(const json_t *rows, const char *key);

/* An expendable column has the class "minor", by which a narrow screen can hide it. */
void html_put_heading(struct buf *out, const struct column *column);
void html_put_cell(struct buf *out, const struct column *column, const json_t *row);

/* html_put_cell() without its end tag, so that more can go in. */
void html_open_cell(struct buf *out, const struct column *column, const json_t *row);

/* A sortable table of the first `limit` rows. It has the columns with a heading, and of the
 * expendable ones those that have values. Rows stand out if the key `mark`, which may be NULL, is
 * true. */
void html_put_table(struct buf *out, const struct column *columns, size_t column_count,
                    const json_t *rows, size_t limit, const char *mark);

#endif
