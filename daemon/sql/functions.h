/* The functions that a statement may call. */
#ifndef DAEMON_SQL_FUNCTIONS_H
#define DAEMON_SQL_FUNCTIONS_H

#include <sqlite3.h>

#include "daemon/sql/session.h"

bool sql_function_is_allowed(const char *name);

/* Adds time_ns(), and puts a guard before each of SQLite's own whose one call could outlast a time
 * limit. The session must outlast the connection. Returns one of SQLite's codes. */
int sql_functions_create(sqlite3 *sqlite, struct sql_session *session);

#endif
