/* What the views of one SQL statement read from, and what they find on the way.
 *
 * The statement runs on an empty database in memory, whose only tables are virtual ones. They read
 * the store through `reader`, on another connection, and let go of its snapshot before each return
 * to SQLite. So a statement cannot reach the file, and never holds the WAL while it computes. */
#ifndef DAEMON_SQL_SESSION_H
#define DAEMON_SQL_SESSION_H

#include "daemon/sql/heap.h"
#include "daemon/store/selection.h"

struct sql_session {
    struct reader *reader;
    const struct selection *selection;
    const struct filter *filter;
    const struct survey *survey; /* the node's GPUs, or NULL */
    struct window asked;         /* the selection's, before it was widened for rollups */
    int64_t now_ns;
    struct sql_heap heap;

    bool reads_totals;   /* known once the statement is compiled */
    bool scanned;        /* a view was read */
    bool found;          /* one had a row */
    bool met_shed;       /* `launches` came to some whose chunks are gone */
    int failure;         /* the first of a view, as a negative errno */
    struct error denial; /* why the authorizer refused; empty if it has not */
};

#endif
