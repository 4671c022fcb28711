/* The connection that a statement runs on: in memory, with the views and nothing else. */
#ifndef DAEMON_SQL_SANDBOX_H
#define DAEMON_SQL_SANDBOX_H

#include <sqlite3.h>

#include "daemon/sql/session.h"

#define SQL_VIEW_NAMES "launches, timeline, minutes, processes, gpus, kernels, shapes and holes"
#define SQL_ONLY_SELECT "only SELECT is allowed"

/* Returns one of SQLite's codes. The caller closes the connection, also after a failure, and before
 * the session ends. */
int sql_sandbox_open(struct sql_session *session, sqlite3 **out);

#endif
