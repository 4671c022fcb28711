/* Rows for programs: JSON and CSV, with every column and nothing rounded. */
#ifndef CTL_OUTPUT_EXACT_H
#define CTL_OUTPUT_EXACT_H

#include <jansson.h>

#include "base/buf.h"
#include "ctl/output/column.h"

/* An object on one line, with no line end. */
void exact_put_json_row(struct buf *out, const struct table_layout *layout, const json_t *row);

/* RFC 4180 lines. Unknown is an empty cell, and a list has spaces between its items. */
void exact_put_csv_header(struct buf *out, const struct table_layout *layout);
void exact_put_csv_row(struct buf *out, const struct table_layout *layout, const json_t *row);

/* The digits of an integer that is too large for JSON parsers and so came as a string, or NULL. */
const char *exact_wide_integer(const json_t *value, enum unit unit);

#endif
