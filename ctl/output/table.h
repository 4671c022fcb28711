/* The one writer of results: a command adds rows, and they come out as text, JSON or CSV.
 *
 * JSON and CSV are written as the rows arrive, in constant memory. Text is held until the end,
 * because the widths depend on every row. */
#ifndef CTL_OUTPUT_TABLE_H
#define CTL_OUTPUT_TABLE_H

#include <stdio.h>

#include "base/buf.h"
#include "base/error.h"
#include "ctl/output/column.h"
#include "ctl/output/row.h"

#define LIMIT_DEFAULT 0
#define LIMIT_NONE INT64_MAX

enum table_format {
    FORMAT_TABLE,
    FORMAT_JSON,
    FORMAT_CSV,
};

struct table_style {
    FILE *stream;
    FILE *notes; /* for what CSV has no place for */
    enum table_format format;
    int64_t limit; /* rows, LIMIT_DEFAULT or LIMIT_NONE */
    bool full;
    bool many_nodes; /* people are shown the columns "node" and "nodes" too */
};

struct table;
struct coverage;

/* How many rows are written at most. */
int64_t table_row_limit(const struct table_style *style);

/* Borrows both arguments until the table is freed. Writes nothing yet. */
int table_open(const struct table_style *style, const struct table_layout *layout,
               struct table **out, struct error *error);

/* Takes NULL. */
void table_free(struct table *table);

/* Takes the reference to `row`. A key that it lacks is unknown. Rows past the limit are counted. */
int table_add(struct table *table, json_t *row, struct error *error);

/* In place of table_add(): the next page of an export in the table's format, JSON or CSV. It brings
 * its own columns, brackets and header, and is not held to the limit. */
int table_add_exported(struct table *table, const char *text, size_t len, struct error *error);

/* Whether any of it has gone to the stream. */
bool table_has_written(const struct table *table);

/* Counts rows that exist but were never fetched. */
void table_skip(struct table *table, int64_t rows);

/* The same where there may be more than those. */
void table_skip_at_least(struct table *table, int64_t rows);

/* Puts the keys of an object beside "rows" in JSON. Takes the reference. Call it at most once. */
void table_annex(struct table *table, json_t *object);

/* Writes what is left. `coverage` is NULL for a table that is not about launches. */
int table_finish(struct table *table, const struct coverage *coverage, struct error *error);

/* All of the above, for an array of rows. It borrows them; NULL means that memory ran out. */
int table_print(const struct table_style *style, const struct table_layout *layout, json_t *rows,
                const struct coverage *coverage, struct error *error);

/* The same with an annex, whose reference it takes. */
int table_print_annexed(const struct table_style *style, const struct table_layout *layout,
                        json_t *rows, json_t *annex, const struct coverage *coverage,
                        struct error *error);

/* "... and 12 more", with the way to see them, for a list that is not a table. */
void table_put_left_out(struct buf *out, int64_t count, bool maybe_more, const char *noun);

#endif
