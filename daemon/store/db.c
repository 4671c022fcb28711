#include "daemon/store/db.h"

#include <errno.h>
#include <sqlite3.h>
#include <stdlib.h>

#include "base/buf.h"
#include "base/clock.h"
#include "base/idmap.h"

enum {
    BUSY_TIMEOUT_MS = 5000,
    STEPS_BETWEEN_CHECKS = 200,
};

struct db {
    sqlite3 *sqlite;
    struct idmap statements; /* by the address of their text */
    struct error last;
    struct db_alarms *alarms; /* or NULL */
    atomic_bool *interrupted; /* or NULL */
    int64_t deadline_ns;
};

static int errno_of(int code)
{
    switch (code) {
    case SQLITE_FULL:
        return -ENOSPC;
    case SQLITE_NOMEM:
        return -ENOMEM;
    case SQLITE_BUSY:
    case SQLITE_LOCKED:
        return -EBUSY;
    case SQLITE_READONLY:
        return -EROFS;
    case SQLITE_INTERRUPT:
        return -EINTR;
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
        return -EUCLEAN;
    default:
        return -EIO;
    }
}

static int check(struct db *db, int code)
{
    if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE)
        return 0;
    if (db->alarms && errno_of(code) == -EUCLEAN)
        db->alarms->damage = true;
    if (db->alarms && (code == SQLITE_FULL || code == SQLITE_IOERR))
        db->alarms->disk = true;
    return error_set(&db->last, errno_of(code), "%s", sqlite3_errmsg(db->sqlite));
}

/* Always a URI, so that no file name is taken for one, or for ":memory:". */
static void put_uri(struct buf *uri, const char *path, enum db_access access)
{
    buf_puts(uri, path[0] == '/' ? "file://" : "file:./");
    for (; *path; path++) {
        if (strchr("%?#", *path))
            buf_printf(uri, "%%%02x", (unsigned)*path);
        else
            buf_putc(uri, *path);
    }
    if (access == DB_READ_FROZEN)
        buf_puts(uri, "?immutable=1");
    else if (access == DB_READ_STILL)
        buf_puts(uri, "?vfs=unix-none");
}

int db_open(const char *path, enum db_access access, struct db **out, struct error *error)
{
    struct buf uri = {0};
    put_uri(&uri, path, access);
    const char *text = buf_text(&uri);
    struct db *db = uri.failed ? NULL : calloc(1, sizeof(*db));
    if (!db) {
        buf_free(&uri);
        return error_set(error, -ENOMEM, "out of memory");
    }

    int flags = SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX |
                (access == DB_WRITE ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY);
    int rc = check(db, sqlite3_open_v2(text, &db->sqlite, flags, NULL));
    buf_free(&uri);
    if (rc == 0 && access == DB_READ_STILL)
        rc = db_script(db, "PRAGMA locking_mode = EXCLUSIVE");
    if (rc < 0) {
        error_format(error, "cannot open %s: %s", path, db_message(db));
        db_close(db);
        return rc;
    }
    sqlite3_busy_timeout(db->sqlite, BUSY_TIMEOUT_MS);
    sqlite3_db_config(db->sqlite, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    sqlite3_db_config(db->sqlite, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    *out = db;
    return 0;
}

void db_close(struct db *db)
{
    if (!db)
        return;
    for (size_t i = 0; i < db->statements.capacity; i++)
        sqlite3_finalize(db->statements.slots[i].pointer);
    idmap_free(&db->statements);
    sqlite3_close(db->sqlite);
    free(db);
}

void db_checkpoint_on_close(struct db *db)
{
    sqlite3_db_config(db->sqlite, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);
}

bool db_is_interrupted(const struct db *db)
{
    return (db->interrupted && *db->interrupted) ||
           (db->deadline_ns && clock_steady_ns() >= db->deadline_ns);
}

static int on_progress(void *db)
{
    return db_is_interrupted(db);
}

void db_watch(struct db *db, atomic_bool *interrupted)
{
    db->interrupted = interrupted;
    sqlite3_progress_handler(db->sqlite, STEPS_BETWEEN_CHECKS,
                             interrupted || db->deadline_ns ? on_progress : NULL, db);
}

void db_set_deadline(struct db *db, int64_t deadline_ns)
{
    db->deadline_ns = deadline_ns;
    db_watch(db, db->interrupted);
}

void db_set_alarms(struct db *db, struct db_alarms *alarms)
{
    db->alarms = alarms;
}

struct sqlite3 *db_sqlite(struct db *db)
{
    return db->sqlite;
}

const char *db_message(const struct db *db)
{
    return db->last.text;
}

int db_script(struct db *db, const char *sql)
{
    return check(db, sqlite3_exec(db->sqlite, sql, NULL, NULL, NULL));
}

static int prepare(struct db *db, const char *sql, sqlite3_stmt **out)
{
    *out = idmap_get_pointer(&db->statements, (uintptr_t)sql);
    if (*out)
        return 0;

    int rc =
        check(db, sqlite3_prepare_v3(db->sqlite, sql, -1, SQLITE_PREPARE_PERSISTENT, out, NULL));
    if (rc == 0 && idmap_put_pointer(&db->statements, (uintptr_t)sql, *out) < 0) {
        sqlite3_finalize(*out);
        *out = NULL;
        return error_set(&db->last, -ENOMEM, "out of memory");
    }
    return rc;
}

static int bind_value(sqlite3_stmt *statement, int index, const struct db_value *value)
{
    switch (value->type) {
    case DB_INTEGER:
        return sqlite3_bind_int64(statement, index, value->integer);
    case DB_REAL:
        return sqlite3_bind_double(statement, index, value->real);
    case DB_TEXT:
        return sqlite3_bind_text(statement, index, value->data, (int)value->len, SQLITE_STATIC);
    case DB_BLOB:
        return sqlite3_bind_blob64(statement, index, value->data, value->len, SQLITE_STATIC);
    default:
        return sqlite3_bind_null(statement, index);
    }
}

struct db_rows db_query(struct db *db, const char *sql, const struct db_value *args)
{
    struct db_rows rows = {.db = db};
    rows.status = prepare(db, sql, &rows.statement);
    for (int i = 0; rows.status == 0 && args && args[i].type != DB_END; i++)
        rows.status = check(db, bind_value(rows.statement, i + 1, &args[i]));
    return rows;
}

bool db_next(struct db_rows *rows)
{
    if (rows->status < 0)
        return false;
    int code = sqlite3_step(rows->statement);
    rows->status = check(rows->db, code);
    return code == SQLITE_ROW;
}

int db_done(struct db_rows *rows, int rc)
{
    int code = sqlite3_reset(rows->statement);
    if (rows->status == 0)
        rows->status = check(rows->db, code);
    return rc < 0 ? rc : rows->status;
}

int db_run(struct db *db, const char *sql, const struct db_value *args)
{
    struct db_rows rows = db_query(db, sql, args);
    while (db_next(&rows))
        continue;
    return db_done(&rows, 0);
}

int db_value_of(struct db *db, const char *sql, const struct db_value *args, int64_t *value)
{
    struct db_rows rows = db_query(db, sql, args);
    *value = db_next(&rows) ? db_integer_at(&rows, 0) : -1;
    return db_done(&rows, 0);
}

int db_find_or_add(struct db *db, const char *select, const struct db_value *key,
                   const char *insert, const struct db_value *row, int64_t *id)
{
    int rc = db_value_of(db, select, key, id);
    if (rc < 0 || *id > 0)
        return rc;
    rc = db_run(db, insert, row);
    *id = db_inserted_id(db);
    return rc;
}

int64_t db_inserted_id(struct db *db)
{
    return sqlite3_last_insert_rowid(db->sqlite);
}

int64_t db_changes(struct db *db)
{
    return sqlite3_total_changes64(db->sqlite);
}

void db_truncate_wal(struct db *db)
{
    sqlite3_busy_timeout(db->sqlite, 0);
    sqlite3_wal_checkpoint_v2(db->sqlite, NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL);
    sqlite3_busy_timeout(db->sqlite, BUSY_TIMEOUT_MS);
}

/* SQLite's own handler backs off to 100 ms, which ingest would feel. */
static int wait_briefly(void *wait_ms, int tries)
{
    return tries < *(int *)wait_ms && sqlite3_sleep(1) >= 0;
}

int db_restart_wal(struct db *db, int wait_ms)
{
    sqlite3_busy_handler(db->sqlite, wait_briefly, &wait_ms);
    int code = sqlite3_wal_checkpoint_v2(db->sqlite, NULL, SQLITE_CHECKPOINT_RESTART, NULL, NULL);
    sqlite3_busy_timeout(db->sqlite, BUSY_TIMEOUT_MS);
    return check(db, code);
}

static bool is_null(struct db_rows *rows, int column)
{
    return sqlite3_column_type(rows->statement, column) == SQLITE_NULL;
}

int64_t db_integer_at(struct db_rows *rows, int column)
{
    int64_t value = sqlite3_column_int64(rows->statement, column);
    return value == 0 && is_null(rows, column) ? -1 : value;
}

double db_real_at(struct db_rows *rows, int column)
{
    return is_null(rows, column) ? -1 : sqlite3_column_double(rows->statement, column);
}

const char *db_text_at(struct db_rows *rows, int column)
{
    return (const char *)sqlite3_column_text(rows->statement, column);
}

const void *db_blob_at(struct db_rows *rows, int column, size_t *len)
{
    const void *blob = sqlite3_column_blob(rows->statement, column);
    *len = (size_t)sqlite3_column_bytes(rows->statement, column);
    return blob;
}

bool db_holds_snapshot(struct db *db)
{
    return sqlite3_txn_state(db->sqlite, NULL) != SQLITE_TXN_NONE;
}

void db_rollback(struct db *db)
{
    /* An interrupted or starved ROLLBACK leaves the transaction open, and a second one ends it. */
    for (int tries = 0; tries < 3 && !sqlite3_get_autocommit(db->sqlite); tries++)
        sqlite3_exec(db->sqlite, "ROLLBACK", NULL, NULL, NULL);
}
