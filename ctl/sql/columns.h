/* The layout of a table whose columns are known only from the answer. */
#ifndef CTL_SQL_COLUMNS_H
#define CTL_SQL_COLUMNS_H

#include <jansson.h>

#include "base/dict.h"
#include "ctl/output/table.h"
#include "proto/sql.h"

/* A zeroed one has none. */
struct sql_columns {
    struct table_layout layout;
    struct column columns[1 + SQL_COLUMNS_MAX];
    size_t widths[1 + SQL_COLUMNS_MAX]; /* the least that shows their values well */
    json_t *names;                      /* as the statement has them */
    struct dict keys;
    struct dict headings;
    bool for_people;
    bool with_node; /* the first column is not the statement's, but the daemon's name */
};

/* Takes the names, once. One that is repeated gets a number: "pid", "pid:2". Returns 0, -EBADMSG or
 * -ENOMEM. */
int sql_columns_adopt(struct sql_columns *columns, json_t *names, const struct table_style *style);
void sql_columns_free(struct sql_columns *columns);

/* Makes a table's row of an array of values, and fits the layout to them. The row is NULL when out
 * of memory. Returns 0 or -EBADMSG. */
int sql_columns_make_row(struct sql_columns *columns, const json_t *values, const char *node,
                         json_t **row);

/* After the last row: turns a table for people on its side if the terminal is too narrow for it. */
void sql_columns_fit(struct sql_columns *columns, const struct table_style *style);

#endif
