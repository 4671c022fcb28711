#include "daemon/sql/sandbox.h"

#include "base/array.h"
#include "daemon/sql/functions.h"
#include "daemon/sql/spill.h"
#include "daemon/sql/table.h"
#include "proto/sql.h"

enum {
    STEPS_BETWEEN_CHECKS = 100,
};

static const struct sql_view *const views[] = {
    &sql_launches, &sql_minutes, &sql_processes, &sql_gpus, &sql_kernels, &sql_shapes, &sql_holes,
};

/* The files are those of spill.h, and the size of the cache is how much is sorted at a time. */
static const char setup[] =
    "PRAGMA temp_store = FILE;"
    "PRAGMA cache_size = -1024;"
    "CREATE VIEW timeline AS SELECT"
    " strftime('%Y-%m-%dT%H:%M:%S', start_ns / 1000000000, 'unixepoch') || '.' ||"
    "  substr(1000000 + start_ns / 1000 % 1000000, 2) || 'Z' AS time,"
    " duration_ns / 1000.0 AS duration_us, job, rank, pid, gpu_index, stream,"
    " grid_x || 'x' || grid_y || 'x' || grid_z AS grid,"
    " block_x || 'x' || block_y || 'x' || block_z AS block,"
    " register_count, shared_memory_bytes, start_ns, kernel_name FROM launches;"
    "PRAGMA query_only = 1";

static const int limits[][2] = {
    {SQLITE_LIMIT_ATTACHED, 0},
    {SQLITE_LIMIT_COLUMN, SQL_COLUMNS_MAX},
    {SQLITE_LIMIT_COMPOUND_SELECT, 100},
    {SQLITE_LIMIT_EXPR_DEPTH, 200},
    {SQLITE_LIMIT_LENGTH, SQL_VALUE_MIB_MAX << 20},
    {SQLITE_LIMIT_SQL_LENGTH, SQL_STATEMENT_BYTES_MAX},
    {SQLITE_LIMIT_WORKER_THREADS, 0},
};

static const int switches[][2] = {
    {SQLITE_DBCONFIG_DEFENSIVE, 1},
    {SQLITE_DBCONFIG_DQS_DML, 0}, /* a misspelt "column" is an error, and not a text */
    {SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, 0},
    {SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, 0},
};

static int authorize(void *context, int action, const char *first, const char *second,
                     const char *database, const char *view)
{
    struct sql_session *session = context;
    (void)first;
    (void)database;
    (void)view;

    if (action == SQLITE_SELECT || action == SQLITE_READ || action == SQLITE_RECURSIVE ||
        (action == SQLITE_FUNCTION && sql_function_is_allowed(second)))
        return SQLITE_OK;
    if (action == SQLITE_FUNCTION)
        error_format(&session->denial, "the function %s() is not allowed", second);
    else
        error_format(&session->denial, SQL_ONLY_SELECT);
    return SQLITE_DENY;
}

static int is_interrupted(void *context)
{
    return db_is_interrupted(((struct sql_session *)context)->reader->db);
}

int sql_sandbox_open(struct sql_session *session, sqlite3 **out)
{
    int code = sqlite3_open_v2(":memory:", out, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
                               sql_spill_vfs());
    sqlite3 *sqlite = *out;

    if (code == SQLITE_OK)
        code = sqlite3_drop_modules(sqlite, NULL);
    for (size_t i = 0; code == SQLITE_OK && i < ARRAY_LEN(views); i++)
        code = sql_table_create(sqlite, session, views[i]);
    if (code == SQLITE_OK)
        code = sql_functions_create(sqlite, session);
    if (code == SQLITE_OK)
        code = sqlite3_exec(sqlite, setup, NULL, NULL, NULL);
    for (size_t i = 0; code == SQLITE_OK && i < ARRAY_LEN(switches); i++)
        code = sqlite3_db_config(sqlite, switches[i][0], switches[i][1], NULL);
    if (code != SQLITE_OK)
        return code;

    for (size_t i = 0; i < ARRAY_LEN(limits); i++)
        sqlite3_limit(sqlite, limits[i][0], limits[i][1]);
    sqlite3_progress_handler(sqlite, STEPS_BETWEEN_CHECKS, is_interrupted, session);
    return sqlite3_set_authorizer(sqlite, authorize, session);
}
