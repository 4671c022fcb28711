#include "daemon/sql/statement.h"

#include <math.h>

#include "base/text.h"
#include "base/units.h"
#include "daemon/memory.h"
#include "daemon/sql/sandbox.h"
#include "proto/sql.h"

/* For rows past the limit, which nobody will see. */
#define COUNTING_NS NS_PER_SECOND

enum {
    QUOTED_BYTES = 30,
    TRIM_FROM_BYTES = 8 * 1024 * 1024,
};

static bool is_out_of_time(const struct sql_statement *statement)
{
    return clock_steady_ns() >= statement->deadline_ns;
}

static int refuse_for_time(const struct sql_statement *statement)
{
    struct buf limit = {0};
    units_put_duration(&limit, statement->time_limit_ns);
    error_format(statement->error,
                 "the statement reached its time limit of %s: narrow it with --since or --job, "
                 "read `minutes` in place of `launches`, or raise --time-limit",
                 buf_text(&limit));
    buf_free(&limit);
    return -EINVAL;
}

/* Puts one of SQLite's codes into words. A bound that was reached can show as nearly any code. */
static int explain(const struct sql_statement *statement, int code)
{
    const struct sql_session *session = statement->session;
    struct error *error = statement->error;

    if (session->heap.exhausted)
        return error_set(
            error, -EINVAL,
            "the statement needs more than %d MiB of memory: sort or group fewer rows, "
            "such as those of `minutes`, or by kernel_id in place of the name",
            SQL_MEMORY_MIB_MAX);
    if (is_out_of_time(statement))
        return refuse_for_time(statement);
    if (db_is_interrupted(session->reader->db))
        return -EINTR;
    if (session->failure)
        return session->failure;
    if (code == SQLITE_NOMEM)
        return -ENOMEM;
    if (code == SQLITE_TOOBIG)
        return error_set(error, -EINVAL, "a value, or a row being sorted, is longer than %d MiB",
                         SQL_VALUE_MIB_MAX);
    if (session->denial.text[0])
        return error_set(error, -EINVAL, "%s", session->denial.text);

    const char *message = sqlite3_errmsg(statement->sqlite);
    bool no_view = strstr(message, "no such table") == message;
    return error_set(error, -EINVAL, "%.500s%s", message,
                     no_view ? "; the views are " SQL_VIEW_NAMES : "");
}

/* Puts the place in the text before the error. */
static int point_at(const char *text, const char *place, struct error *error)
{
    int line = 1;
    int column = 1;
    for (; text < place; text++) {
        line += *text == '\n';
        column = *text == '\n' ? 1 : column + ((*text & 0xc0) != 0x80);
    }
    size_t len = min_size(strcspn(place, "\r\n"), QUOTED_BYTES);
    while (len && (place[len] & 0xc0) == 0x80)
        len--;
    return error_set(error, -EINVAL, "line %d, column %d, at '%.*s': %s", line, column, (int)len,
                     place, error->text);
}

/* Where in the text SQLite's last error lies, or -1. */
static int error_offset(sqlite3 *sqlite)
{
#if SQLITE_VERSION_NUMBER >= 3038000
    return sqlite3_error_offset(sqlite);
#else
    (void)sqlite;
    return -1;
#endif
}

/* What follows the statement may only be semicolons and comments. */
static int check_rest(struct sql_statement *statement, const char *text, const char *rest)
{
    sqlite3_stmt *second = NULL;
    int code = sqlite3_prepare_v2(statement->sqlite, rest, -1, &second, NULL);
    bool empty = code == SQLITE_OK && !second;
    sqlite3_finalize(second);
    if (empty || code == SQLITE_NOMEM)
        return empty ? 0 : explain(statement, code);
    error_format(statement->error, "give one statement at a time");
    return point_at(text, rest + strspn(rest, "; \t\r\n"), statement->error);
}

static int compile(struct sql_statement *statement, const char *text)
{
    struct error *error = statement->error;
    const char *rest;
    int code = sqlite3_prepare_v2(statement->sqlite, text, -1, &statement->compiled, &rest);
    if (code != SQLITE_OK) {
        int offset = error_offset(statement->sqlite);
        int rc = explain(statement, code);
        bool placed = rc == -EINVAL && offset >= 0 && (size_t)offset < strlen(text);
        return placed ? point_at(text, text + offset, error) : rc;
    }
    if (!statement->compiled)
        return error_set(error, -EINVAL, "the statement is empty");

    /* The authorizer is not asked about VACUUM, or about what would find nothing to do. */
    if (!sqlite3_stmt_readonly(statement->compiled) || !sqlite3_column_count(statement->compiled))
        return error_set(error, -EINVAL, SQL_ONLY_SELECT);
    if (sqlite3_bind_parameter_count(statement->compiled))
        return error_set(error, -EINVAL, "the statement has a parameter: write its value instead");
    return check_rest(statement, text, rest);
}

static void set_deadline(struct sql_statement *statement, int64_t deadline_ns)
{
    statement->deadline_ns = deadline_ns;
    db_set_deadline(statement->session->reader->db, deadline_ns);
}

int sql_statement_open(struct sql_statement *statement, const char *text)
{
    struct sql_session *session = statement->session;
    session->heap = (struct sql_heap){.bytes_max = (int64_t)SQL_MEMORY_MIB_MAX << 20,
                                      .watched = session->reader->db};
    if (!sql_heap_enter(&session->heap))
        return error_set(statement->error, -ENOTSUP,
                         "this SQLite does not let kstatd bound a statement's memory");

    set_deadline(statement, clock_steady_ns() + statement->time_limit_ns);
    int code = sql_sandbox_open(session, &statement->sqlite);
    return code == SQLITE_OK ? compile(statement, text) : explain(statement, code);
}

void sql_statement_close(struct sql_statement *statement)
{
    const struct sql_heap *heap = &statement->session->heap;
    db_set_deadline(statement->session->reader->db, 0);
    sqlite3_finalize(statement->compiled);
    sqlite3_close(statement->sqlite);
    sql_heap_leave();
    if (heap->peak_bytes >= TRIM_FROM_BYTES)
        memory_give_back();
}

int sql_statement_check(struct sql_statement *statement, int rc)
{
    statement->session->failure = rc;
    return rc < 0 ? explain(statement, SQLITE_ABORT) : 0;
}

json_t *sql_statement_columns(const struct sql_statement *statement)
{
    json_t *names = json_array();
    for (int i = 0; i < sqlite3_column_count(statement->compiled); i++) {
        const char *name = sqlite3_column_name(statement->compiled, i);
        if (json_array_append_new(names, name ? query_string(name) : NULL) < 0) {
            json_decref(names);
            return NULL;
        }
    }
    return names;
}

/* JSON has no infinity. SQLite has no NaN, which it turns into NULL. */
static void put_real(struct buf *out, double value)
{
    size_t start = out->len;
    if (isinf(value)) {
        buf_puts(out, value < 0 ? "\"-Infinity\"" : "\"Infinity\"");
        return;
    }
    buf_put_double(out, value);
    const char *text = buf_text(out);
    if (!out->failed && !strpbrk(text + start, ".e"))
        buf_puts(out, ".0");
}

static void put_blob(struct buf *out, const uint8_t *bytes, size_t len)
{
    static const char digits[] = "0123456789ABCDEF";
    buf_puts(out, "\"X'");
    for (size_t i = 0; i < len; i++)
        buf_put(out, (char[]){digits[bytes[i] >> 4], digits[bytes[i] & 15]}, 2);
    buf_puts(out, "'\"");
}

/* Returns false if SQLite had no memory to hand the value over. */
static bool put_value(struct buf *out, sqlite3_stmt *compiled, int column)
{
    int type = sqlite3_column_type(compiled, column);
    if (type == SQLITE_INTEGER) {
        buf_put_i64(out, sqlite3_column_int64(compiled, column));
    } else if (type == SQLITE_FLOAT) {
        put_real(out, sqlite3_column_double(compiled, column));
    } else if (type == SQLITE_NULL) {
        buf_puts(out, "null");
    } else {
        const void *bytes = sqlite3_column_blob(compiled, column);
        if (!bytes && sqlite3_errcode(sqlite3_db_handle(compiled)) == SQLITE_NOMEM)
            return false;
        size_t len = bytes ? (size_t)sqlite3_column_bytes(compiled, column) : 0;
        if (type == SQLITE_TEXT)
            text_put_json(out, bytes, len);
        else
            put_blob(out, bytes, len);
    }
    return true;
}

static int put_row(struct sql_statement *statement, struct buf *rows)
{
    size_t start = rows->len;
    for (int i = 0; i < sqlite3_column_count(statement->compiled); i++) {
        buf_putc(rows, i ? ',' : '[');
        if (!put_value(rows, statement->compiled, i))
            return explain(statement, SQLITE_NOMEM);
        if (rows->len - start > (size_t)SQL_ROW_MIB_MAX << 20)
            return error_set(statement->error, -EINVAL, "a row of the result is longer than %d MiB",
                             SQL_ROW_MIB_MAX);
    }
    buf_puts(rows, "]\n");
    if (rows->len > (size_t)SQL_RESULT_MIB_MAX << 20)
        return error_set(statement->error, -EINVAL,
                         "the result is larger than %d MiB: select less, or use 'kstatctl export'",
                         SQL_RESULT_MIB_MAX);
    return buf_status(rows);
}

int sql_statement_run(struct sql_statement *statement, int64_t limit, struct buf *rows)
{
    int rc = sql_statement_check(statement, reader_let_go(statement->session->reader));
    int code = SQLITE_OK;

    while (rc == 0 && (code = sqlite3_step(statement->compiled)) == SQLITE_ROW) {
        if (limit-- > 0)
            rc = put_row(statement, rows);
        else if (statement->rows_left_out++ == 0)
            set_deadline(statement,
                         min_i64(statement->deadline_ns, clock_steady_ns() + COUNTING_NS));
    }
    statement->counted_all = code == SQLITE_DONE;
    if (rc < 0 || code == SQLITE_DONE)
        return rc;
    return statement->rows_left_out && is_out_of_time(statement) ? 0 : explain(statement, code);
}
