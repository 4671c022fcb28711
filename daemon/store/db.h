/* One SQLite connection, for one thread at a time.
 *
 * Failures are negative errno: -ENOSPC, -EIO, -ENOMEM, -EBUSY, -EROFS, -EINTR, or -EUCLEAN for a
 * damaged file. db_message() has SQLite's words for the last one. */
#ifndef DAEMON_STORE_DB_H
#define DAEMON_STORE_DB_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

struct db;

enum db_access {
    DB_WRITE,
    DB_READ,
    DB_READ_FROZEN, /* nobody can be writing and there is no WAL, so not even -shm is made */
    DB_READ_STILL,  /* nobody can be writing, so the WAL is read without -shm, which takes room */
};

/* What failures have suggested. A connection only ever sets these. */
struct db_alarms {
    atomic_bool damage;
    atomic_bool disk; /* it is full, or it failed */
};

struct db_value {
    enum {
        DB_END,
        DB_NULL,
        DB_INTEGER,
        DB_REAL,
        DB_TEXT,
        DB_BLOB
    } type;
    int64_t integer;
    double real;
    const void *data;
    size_t len;
};

/* The parameters of a statement. Texts and blobs must last until db_done(). */
#define DB_ARGS(...) ((const struct db_value[]){__VA_ARGS__, {.type = DB_END}})

static inline struct db_value db_integer(int64_t value)
{
    return (struct db_value){.type = DB_INTEGER, .integer = value};
}

/* These three give NULL for what is not known: a negative number, an empty text. */
static inline struct db_value db_optional(int64_t value)
{
    return (struct db_value){.type = value < 0 ? DB_NULL : DB_INTEGER, .integer = value};
}

static inline struct db_value db_optional_real(double value)
{
    return (struct db_value){.type = value < 0 ? DB_NULL : DB_REAL, .real = value};
}

static inline struct db_value db_optional_text(const char *text, size_t len)
{
    return (struct db_value){.type = len ? DB_TEXT : DB_NULL, .data = text, .len = len};
}

static inline struct db_value db_blob(const void *data, size_t len)
{
    return (struct db_value){.type = DB_BLOB, .data = data, .len = len};
}

/* The rows of a running statement. A failure ends them, and db_done() reports it. */
struct db_rows {
    struct db *db;
    struct sqlite3_stmt *statement;
    int status;
};

int db_open(const char *path, enum db_access access, struct db **out, struct error *error);
void db_close(struct db *db);

/* Whether closing moves the WAL into the file. It does not, until this is called. */
void db_checkpoint_on_close(struct db *db);

/* Makes statements fail with -EINTR while the flag is set. NULL: no longer. */
void db_watch(struct db *db, atomic_bool *interrupted);

/* The same from that time of the steady clock on. 0: never. */
void db_set_deadline(struct db *db, int64_t deadline_ns);

/* Whether one of those two holds now. */
bool db_is_interrupted(const struct db *db);

void db_set_alarms(struct db *db, struct db_alarms *alarms);

/* For the few parts of SQLite that have no call here. */
struct sqlite3 *db_sqlite(struct db *db);

const char *db_message(const struct db *db);

/* Runs any number of statements, without parameters. */
int db_script(struct db *db, const char *sql);

/* The calls below take one statement as a string literal, by whose address it is cached. So one
 * statement cannot run inside its own rows. `args` may be NULL. */
struct db_rows db_query(struct db *db, const char *sql, const struct db_value *args);
bool db_next(struct db_rows *rows);

/* Returns `rc` if that is a failure, and otherwise how the statement fared. */
int db_done(struct db_rows *rows, int rc);

int db_run(struct db *db, const char *sql, const struct db_value *args);

/* The first column of the first row; -1 if that is NULL or there is no row. */
int db_value_of(struct db *db, const char *sql, const struct db_value *args, int64_t *value);

/* The id of the row that `select` finds, or else of the one that `insert` adds. */
int db_find_or_add(struct db *db, const char *select, const struct db_value *key,
                   const char *insert, const struct db_value *row, int64_t *id);

int64_t db_inserted_id(struct db *db);

/* How many rows this connection has ever written or deleted. */
int64_t db_changes(struct db *db);

/* Moves the WAL into the file and empties it, unless that would mean waiting for a reader. */
void db_truncate_wal(struct db *db);

/* The same, but it waits that long for readers and leaves the WAL's size alone. */
int db_restart_wal(struct db *db, int wait_ms);

/* Columns of the current row. NULL reads as -1, or as a NULL pointer. */
int64_t db_integer_at(struct db_rows *rows, int column);
double db_real_at(struct db_rows *rows, int column);
const char *db_text_at(struct db_rows *rows, int column);
const void *db_blob_at(struct db_rows *rows, int column, size_t *len);

/* Whether the transaction has read anything yet, and so keeps the WAL from being emptied. */
bool db_holds_snapshot(struct db *db);

/* Ends the transaction, if there still is one, and keeps the message of the failure before. */
void db_rollback(struct db *db);

#endif
