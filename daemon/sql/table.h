/* A view as one of SQLite's virtual tables. */
#ifndef DAEMON_SQL_TABLE_H
#define DAEMON_SQL_TABLE_H

#include "daemon/sql/view.h"

/* The session must outlast the connection. Returns one of SQLite's codes. */
int sql_table_create(sqlite3 *sqlite, struct sql_session *session, const struct sql_view *view);

#endif
