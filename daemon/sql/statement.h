/* One statement of a user's, from its text to its rows. One thread, from open to close.
 *
 * A failure that is the statement's own, its bounds included, is -EINVAL with `error` set. Any
 * other is the store's, and leaves `error` alone. */
#ifndef DAEMON_SQL_STATEMENT_H
#define DAEMON_SQL_STATEMENT_H

#include <jansson.h>
#include <sqlite3.h>

#include "daemon/sql/session.h"

/* Set the first three in a zeroed one. */
struct sql_statement {
    struct sql_session *session;
    int64_t time_limit_ns;
    struct error *error;

    sqlite3 *sqlite;
    sqlite3_stmt *compiled;
    int64_t deadline_ns;

    int64_t rows_left_out;
    bool counted_all; /* otherwise there may be more than those */
};

/* Starts the clock and compiles the text. It must be closed also after a failure. */
int sql_statement_open(struct sql_statement *statement, const char *text);
void sql_statement_close(struct sql_statement *statement);

/* For other work on the store between the two, which counts against the statement's bounds too.
 * Returns its result `rc`, in the statement's words if it is a failure. */
int sql_statement_check(struct sql_statement *statement, int rc);

/* An array of the columns' names; NULL when out of memory. */
json_t *sql_statement_columns(const struct sql_statement *statement);

/* Appends up to `limit` rows, each a JSON array on a line, and briefly counts the rest. */
int sql_statement_run(struct sql_statement *statement, int64_t limit, struct buf *rows);

#endif
