/* What a statement's constraints say about the rows that one pass over a view needs.
 *
 * SQLite still tests every constraint on every row. So a narrowing must never exclude a row that
 * could pass, and where the rules of comparison are in doubt it excludes nothing. */
#ifndef DAEMON_SQL_NARROWING_H
#define DAEMON_SQL_NARROWING_H

#include <sqlite3.h>

#include "daemon/sql/column.h"

enum {
    SQL_TERMS_MAX = 16,

    /* Beside SQLite's codes of operators: IN, with all its values at once. */
    SQL_OP_IN = 1,
};

/* Both ends are in it. It is empty if they cross. */
struct sql_range {
    int64_t low;
    int64_t high;
};

/* A condition on a column of the process or the track. */
struct sql_term {
    const struct sql_column *column;
    struct sql_range range; /* for an integer column */
    sqlite3_value **values; /* a text column equals one of these */
    size_t count;
    size_t capacity;
};

struct sql_narrowing {
    struct sql_range first; /* of the view's first column */
    struct sql_term terms[SQL_TERMS_MAX];
    size_t count;
};

/* Frees what it holds, which a zeroed one allows, and makes it admit everything. */
void sql_narrowing_reset(struct sql_narrowing *narrowing);

/* For xBestIndex. The operator by which it takes that usable constraint on the column, or 0 if it
 * has no use for it. */
int sql_narrowing_takes(sqlite3_index_info *info, int constraint, const struct sql_column *column);

/* Adds one that it takes, and at most SQL_TERMS_MAX. Returns 0 or -ENOMEM. */
int sql_narrowing_add(struct sql_narrowing *narrowing, const struct sql_column *column,
                      bool is_first, int op, sqlite3_value *value);

/* `track` is NULL in a view that has no column of one. */
bool sql_narrowing_admits(const struct sql_narrowing *narrowing, const struct process *process,
                          const struct track *track);

/* The part of a window in which the first column, a time, may lie. */
struct window sql_narrowing_window(const struct sql_narrowing *narrowing, struct window window);

#endif
