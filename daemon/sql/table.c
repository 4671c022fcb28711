#include "daemon/sql/table.h"

#include <assert.h>
#include <stdlib.h>

enum {
    VIEW_COLUMNS_MAX = 40,

    /* A plan has two characters for each constraint that it uses: the column's number and the
     * code of the operator, added to these. */
    PLAN_COLUMN_BASE = '0',
    PLAN_OP_BASE = 'A',
};

/* It is the module's own data, and each module has this one table. */
struct table {
    sqlite3_vtab base;
    struct sql_session *session;
    const struct sql_view *view;
    const struct sql_column *columns[VIEW_COLUMNS_MAX];
    size_t column_count;
    void *shared;
};

struct cursor {
    sqlite3_vtab_cursor base;
    struct sql_scan scan;
    size_t charged;
    bool at_end;
};

static void free_table(void *data)
{
    struct table *table = data;
    if (table->shared)
        table->view->free_shared(table->shared);
    sqlite3_free(table->base.zErrMsg);
    free(table);
}

static int declare(sqlite3 *sqlite, const struct table *table)
{
    /* A column with no type compares a text of digits as a text, and so loses none of them. */
    static const char *const types[] = {
        [SQL_INTEGER] = "INTEGER", [SQL_REAL] = "REAL", [SQL_TEXT] = "TEXT", [SQL_UNSIGNED] = ""};
    struct buf sql = {0};

    buf_puts(&sql, "CREATE TABLE x(");
    for (size_t i = 0; i < table->column_count; i++)
        buf_printf(&sql, "%s%s %s", i ? ", " : "", table->columns[i]->name,
                   types[table->columns[i]->type]);
    buf_putc(&sql, ')');
    const char *text = buf_text(&sql);
    int code = sql.failed ? SQLITE_NOMEM : sqlite3_declare_vtab(sqlite, text);
    buf_free(&sql);
    return code;
}

static int on_connect(sqlite3 *sqlite, void *data, int argc, const char *const *argv,
                      sqlite3_vtab **out, char **message)
{
    struct table *table = data;
    (void)argc;
    (void)argv;
    (void)message;
    *out = &table->base;
    return declare(sqlite, table);
}

static int on_disconnect(sqlite3_vtab *base)
{
    (void)base;
    return SQLITE_OK;
}

/* The share of a view's rows that a constraint is guessed to leave. */
static double share_left(const struct sql_view *view, const struct sql_column *column, int number,
                         int op)
{
    if (op != SQLITE_INDEX_CONSTRAINT_EQ)
        return number == 0 ? 1.0 / 16 : 1.0 / 2;
    if (number == 0)
        return view->keyed ? 1 / view->rows : 1e-5;
    return strcmp(column->name, "process_id") == 0 ? 1 / sql_processes.rows : 1.0 / 8;
}

static int on_best_index(sqlite3_vtab *base, sqlite3_index_info *info)
{
    struct table *table = (struct table *)base;
    const struct sql_view *view = table->view;
    char plan[2 * SQL_TERMS_MAX + 1] = "";
    char *end = plan;
    int used = 0;
    double rows = view->rows;

    for (int i = 0; i < info->nConstraint && used < SQL_TERMS_MAX; i++) {
        int number = info->aConstraint[i].iColumn;
        int op = info->aConstraint[i].usable && number >= 0
                     ? sql_narrowing_takes(info, i, table->columns[number])
                     : 0;
        if (!op)
            continue;
        info->aConstraintUsage[i].argvIndex = ++used;
        *end++ = (char)(PLAN_COLUMN_BASE + number);
        *end++ = (char)(PLAN_OP_BASE + op);
        rows *= share_left(view, table->columns[number], number, op);
    }

    table->session->reads_totals |= view->of_totals;
    info->orderByConsumed = view->ordered && info->nOrderBy == 1 &&
                            info->aOrderBy[0].iColumn == 0 && !info->aOrderBy[0].desc;
    info->estimatedCost = rows + 1;
    info->estimatedRows = (sqlite3_int64)rows + 1;
    info->idxStr = sqlite3_mprintf("%s", plan);
    info->needToFreeIdxStr = 1;
    return info->idxStr ? SQLITE_OK : SQLITE_NOMEM;
}

static int on_open(sqlite3_vtab *base, sqlite3_vtab_cursor **out)
{
    struct table *table = (struct table *)base;
    struct cursor *cursor = calloc(1, sizeof(*cursor));
    void *state = cursor ? calloc(1, table->view->state_size) : NULL;
    if (!state) {
        free(cursor);
        return SQLITE_NOMEM;
    }
    cursor->scan = (struct sql_scan){
        .session = table->session, .view = table->view, .state = state, .shared = &table->shared};
    *out = &cursor->base;
    return SQLITE_OK;
}

static int charge(struct cursor *cursor)
{
    int64_t more = (int64_t)cursor->scan.bytes - (int64_t)cursor->charged;
    cursor->charged = cursor->scan.bytes;
    return sql_heap_charge(&cursor->scan.session->heap, more);
}

static void rewind_cursor(struct cursor *cursor)
{
    struct sql_scan *scan = &cursor->scan;
    if (scan->view->free_state)
        scan->view->free_state(scan->state);
    memset(scan->state, 0, scan->view->state_size);
    sql_narrowing_reset(&scan->narrowing);
    scan->row = (struct sql_row){.survey = scan->session->survey};
    scan->bytes = 0;
    (void)charge(cursor);
}

static int on_close(sqlite3_vtab_cursor *base)
{
    struct cursor *cursor = (struct cursor *)base;
    rewind_cursor(cursor);
    free(cursor->scan.state);
    free(cursor);
    return SQLITE_OK;
}

/* Every call that may have read the store returns through here. */
static int hand_back(struct sql_session *session, int rc)
{
    if (rc >= 0)
        rc = reader_let_go(session->reader);
    if (rc < 0 && !session->failure)
        session->failure = rc;
    return rc < 0 ? SQLITE_ABORT : SQLITE_OK;
}

static int on_next(sqlite3_vtab_cursor *base)
{
    struct cursor *cursor = (struct cursor *)base;
    int rc = cursor->scan.view->next(&cursor->scan);
    cursor->at_end = rc <= 0;
    cursor->scan.session->scanned = true;
    cursor->scan.session->found |= rc > 0;
    return hand_back(cursor->scan.session, rc < 0 ? rc : charge(cursor));
}

static int on_filter(sqlite3_vtab_cursor *base, int number, const char *plan, int argc,
                     sqlite3_value **argv)
{
    struct cursor *cursor = (struct cursor *)base;
    const struct table *table = (struct table *)base->pVtab;
    struct sql_scan *scan = &cursor->scan;
    (void)number;

    rewind_cursor(cursor);
    int rc = db_is_interrupted(scan->session->reader->db) ? -EINTR : 0;
    for (int i = 0; rc == 0 && i < argc; i++, plan += 2)
        rc = sql_narrowing_add(&scan->narrowing, table->columns[plan[0] - PLAN_COLUMN_BASE],
                               plan[0] == PLAN_COLUMN_BASE, plan[1] - PLAN_OP_BASE, argv[i]);
    if (rc == 0)
        rc = scan->view->start(scan);
    return rc < 0 ? hand_back(scan->session, rc) : on_next(base);
}

static int on_eof(sqlite3_vtab_cursor *base)
{
    return ((struct cursor *)base)->at_end;
}

static void set_result(sqlite3_context *context, enum sql_type type, struct db_value value)
{
    if (value.type == DB_INTEGER && type == SQL_UNSIGNED && value.integer < 0) {
        char digits[24];
        sqlite3_snprintf(sizeof(digits), digits, "%llu", (unsigned long long)value.integer);
        sqlite3_result_text(context, digits, -1, SQLITE_TRANSIENT);
    } else if (value.type == DB_INTEGER) {
        sqlite3_result_int64(context, value.integer);
    } else if (value.type == DB_REAL) {
        sqlite3_result_double(context, value.real);
    } else if (value.type == DB_TEXT) {
        sqlite3_result_text(context, value.data, (int)value.len, SQLITE_TRANSIENT);
    }
}

static int on_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int number)
{
    struct sql_scan *scan = &((struct cursor *)base)->scan;
    const struct sql_column *column = ((struct table *)base->pVtab)->columns[number];

    /* Another cursor may have made the catalog start afresh since the last column. */
    if (column->scope == SQL_OF_SHAPE) {
        int rc = reader_shape(scan->session->reader, scan->row.shape_id, &scan->row.shape);
        int code = hand_back(scan->session, rc);
        if (code != SQLITE_OK || !scan->row.shape)
            return code;
    }
    set_result(context, column->type, column->get(&scan->row));
    return SQLITE_OK;
}

static int on_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid)
{
    const struct sql_scan *scan = &((struct cursor *)base)->scan;
    *rowid = (sqlite3_int64)scan->view->identify(scan);
    return SQLITE_OK;
}

/* With no xUpdate, nothing can be written. */
static const sqlite3_module module = {
    .xCreate = on_connect,
    .xConnect = on_connect,
    .xBestIndex = on_best_index,
    .xDisconnect = on_disconnect,
    .xDestroy = on_disconnect,
    .xOpen = on_open,
    .xClose = on_close,
    .xFilter = on_filter,
    .xNext = on_next,
    .xEof = on_eof,
    .xColumn = on_column,
    .xRowid = on_rowid,
};

int sql_table_create(sqlite3 *sqlite, struct sql_session *session, const struct sql_view *view)
{
    struct table *table = calloc(1, sizeof(*table));
    if (!table)
        return SQLITE_NOMEM;
    table->session = session;
    table->view = view;
    for (const char *name = view->columns; *name; name += strspn(name, " ")) {
        size_t len = strcspn(name, " ");
        const struct sql_column *column = sql_column_find(name, len);
        assert(column && table->column_count < VIEW_COLUMNS_MAX);
        table->columns[table->column_count++] = column;
        name += len;
    }

    char sql[128];
    sqlite3_snprintf(sizeof(sql), sql, "CREATE VIRTUAL TABLE %s USING %s", view->name, view->name);
    int code = sqlite3_create_module_v2(sqlite, view->name, &module, table, free_table);
    return code == SQLITE_OK ? sqlite3_exec(sqlite, sql, NULL, NULL, NULL) : code;
}
