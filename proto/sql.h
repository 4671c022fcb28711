/* The bounds of the request "sql", as both ends know them. docs/sql.md explains each. */
#ifndef PROTO_SQL_H
#define PROTO_SQL_H

#include "base/clock.h"

#define SQL_TIME_LIMIT_DEFAULT_NS (30 * NS_PER_SECOND)
#define SQL_TIME_LIMIT_MAX_NS (5 * NS_PER_MINUTE)

enum {
    SQL_STATEMENT_BYTES_MAX = 32 * 1024,
    SQL_COLUMNS_MAX = 120,
    SQL_VALUE_MIB_MAX = 1,
    SQL_ROW_MIB_MAX = 4,
    SQL_RESULT_MIB_MAX = 32,
    SQL_MEMORY_MIB_MAX = 128,
};

#endif
