/* The columns of the views. A name means the same in every view that has it. */
#ifndef DAEMON_SQL_COLUMN_H
#define DAEMON_SQL_COLUMN_H

#include "daemon/sql/session.h"

/* What the columns of one row are taken from. A view fills in the parts that its columns need. */
struct sql_row {
    const struct process *process;
    const struct track *track;
    uint32_t shape_id;
    const struct kernel_shape *shape; /* looked up for each column that needs it */
    const struct launch *launch;
    const struct stats *stats;
    struct window bucket;
    const struct hole *hole;
    const struct survey *survey;
};

enum sql_scope {
    SQL_OF_PROCESS, /* the column needs only the row's process */
    SQL_OF_TRACK,   /* or only its track */
    SQL_OF_SHAPE,   /* it needs its shape, and is NULL if that was deleted meanwhile */
    SQL_OF_ROW,
};

enum sql_type {
    SQL_INTEGER,
    SQL_REAL,
    SQL_TEXT,
    SQL_UNSIGNED, /* an integer, which from 2^63 on becomes the text of its digits */
};

struct sql_column {
    const char *name;
    enum sql_type type;
    enum sql_scope scope;
    struct db_value (*get)(const struct sql_row *row);
};

/* NULL if there is none. */
const struct sql_column *sql_column_find(const char *name, size_t len);

#endif
