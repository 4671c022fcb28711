#include "ctl/import/database.h"

#include <inttypes.h>
#include <strings.h>
#include <unistd.h>

#include "base/arith.h"
#include "base/array.h"
#include "base/buf.h"
#include "base/clock.h"
#include "ctl/import/database_vfs.h"
#include "ctl/scratch.h"

#define MAGIC "SQLite format 3"

/* Processor time: a sound file takes a small part of what its size allows. */
#define TIME_LEAST_NS NS_PER_SECOND
#define TIME_PER_BYTE_NS 1000

enum {
    HEADER_SIZE = 100,
    PAGE_SIZE_AT = 16,
    CHANGES_AT = 24,
    PAGE_COUNT_AT = 28,
    APPLICATION_ID_AT = 68,
    COUNT_VALID_FOR_AT = 92,

    ROW_SIZE_LEAST = 6, /* a cell and the pointer to it */
    VALUE_SIZE_MAX = 16 << 20,
    STEPS_BETWEEN_CHECKS = 2000,
};

bool database_recognizes(const char *head, size_t len)
{
    return len >= sizeof(MAGIC) && memcmp(head, MAGIC, sizeof(MAGIC)) == 0;
}

static uint32_t number_at(const uint8_t *header, size_t offset, size_t size)
{
    uint32_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | header[offset + i];
    return value;
}

int database_check_whole(const struct database *database)
{
    if (database->missing == 0)
        return 0;
    return error_set(database->error, -ENODATA,
                     "the file ends early, after %" PRId64 " of its %" PRId64 " bytes",
                     database->size, database->size + database->missing);
}

static int fail(const struct database *database, int code, const char *table)
{
    if (code == SQLITE_NOMEM)
        return error_set(database->error, -ENOMEM, "out of memory");
    if (code == SQLITE_INTERRUPT)
        return error_set(database->error, -ETIME,
                         "table %s takes far longer to read than the size of the file explains",
                         table);
    if (database->missing)
        return database_check_whole(database);
    return error_set(database->error, code == SQLITE_IOERR ? -EIO : -EBADMSG,
                     "SQLite cannot read table %s: %s", table, sqlite3_errmsg(database->db));
}

static int is_overdue(void *context)
{
    const struct database *database = context;
    return clock_read_ns(CLOCK_THREAD_CPUTIME_ID) > database->deadline_ns;
}

static int copy_input(struct database *database, struct input *input)
{
    database->copy = scratch_open();
    int rc = database->copy;
    for (size_t len; rc >= 0 && (len = input_need(input, 1)); input->at = input->end) {
        rc = scratch_write(database->copy, (uint64_t)database->size, input->at, len);
        database->size += (int64_t)len;
    }
    return rc < 0 ? scratch_fail(rc, database->error) : 0;
}

/* Returns how much of the file is whole pages. SQLite would fill a part of one with zeros. */
static int64_t read_header(struct database *database, const uint8_t header[HEADER_SIZE])
{
    int64_t page_size = number_at(header, PAGE_SIZE_AT, 2);
    if (page_size <= 1)
        page_size = 65536;

    int64_t promised = round_up_i64(database->size, page_size);
    if (number_at(header, CHANGES_AT, 4) == number_at(header, COUNT_VALID_FOR_AT, 4))
        promised = number_at(header, PAGE_COUNT_AT, 4) * page_size;
    database->missing = max_i64(promised - database->size, 0);
    database->application_id = number_at(header, APPLICATION_ID_AT, 4);
    return database->size - database->size % page_size;
}

static int restrain(struct database *database)
{
    static const int switched_off[] = {SQLITE_DBCONFIG_ENABLE_VIEW, SQLITE_DBCONFIG_ENABLE_TRIGGER,
                                       SQLITE_DBCONFIG_TRUSTED_SCHEMA};
    sqlite3 *db = database->db;

    for (size_t i = 0; i < ARRAY_LEN(switched_off); i++)
        sqlite3_db_config(db, switched_off[i], 0, NULL);
    /* With this, SQLite reads a file that is shorter than its header says. It still cannot write.
     */
    sqlite3_db_config(db, SQLITE_DBCONFIG_WRITABLE_SCHEMA, database->missing > 0, NULL);
    sqlite3_drop_modules(db, NULL);
    sqlite3_limit(db, SQLITE_LIMIT_LENGTH, VALUE_SIZE_MAX);

    int64_t allowed_ns = multiply_saturated(database->size, TIME_PER_BYTE_NS);
    database->deadline_ns =
        add_saturated(clock_read_ns(CLOCK_THREAD_CPUTIME_ID) + TIME_LEAST_NS, allowed_ns);
    sqlite3_progress_handler(db, STEPS_BETWEEN_CHECKS, is_overdue, database);
    return sqlite3_exec(db, "PRAGMA cell_size_check = ON; PRAGMA automatic_index = OFF", NULL, NULL,
                        NULL);
}

int database_open(struct database *database, struct input *input, struct error *error)
{
    uint8_t header[HEADER_SIZE];

    *database = (struct database){.error = error, .copy = -1};
    if (input_need(input, HEADER_SIZE) < HEADER_SIZE)
        return error_set(error, -ENODATA, "the file ends early, inside its SQLite header");
    memcpy(header, input->at, HEADER_SIZE);

    int fd = input_plain_file(input, &database->size);
    if (fd < 0) {
        int rc = copy_input(database, input);
        if (rc < 0)
            return rc;
        fd = database->copy;
    }
    int64_t usable = read_header(database, header);
    if (usable == 0 && database->missing)
        return database_check_whole(database);

    int code = database_vfs_open(fd, usable, &database->db);
    if (code == SQLITE_OK)
        code = restrain(database);
    return code == SQLITE_OK ? 0 : fail(database, code, "sqlite_master");
}

void database_close(struct database *database)
{
    sqlite3_close(database->db);
    if (database->copy >= 0)
        close(database->copy);
}

static int prepare(struct database *database, struct buf *sql, struct cursor *cursor)
{
    const char *text = buf_text(sql);
    int code = sql->failed ? SQLITE_NOMEM
                           : sqlite3_prepare_v2(database->db, text, -1, &cursor->statement, NULL);
    buf_free(sql);
    return code == SQLITE_OK ? 0 : fail(database, code, cursor->table);
}

int database_has_table(struct database *database, const char *pattern)
{
    struct cursor cursor = {.table = "sqlite_master"};
    struct buf sql = {0};

    buf_printf(&sql, "SELECT 1 FROM sqlite_master WHERE name GLOB '%s'", pattern);
    int rc = prepare(database, &sql, &cursor);
    if (rc == 0)
        rc = database_next(database, &cursor);
    cursor_close(&cursor);
    return rc;
}

/* table_info leaves out generated columns. Returns whether there is anything to select from. */
static int find_columns(struct database *database, const struct selection *selection,
                        uint64_t *present)
{
    struct cursor cursor = {.table = selection->table};
    struct buf sql = {0};
    bool has_key = !selection->key;
    size_t len;

    buf_printf(&sql, "PRAGMA table_info(%s)", selection->table);
    int rc = prepare(database, &sql, &cursor);
    while (rc >= 0 && (rc = database_next(database, &cursor)) > 0) {
        const char *name = cursor_text(&cursor, 1, &len);
        has_key = has_key || strcasecmp(name, selection->key) == 0;
        for (size_t i = 0; i < selection->count; i++)
            *present |= (uint64_t)(strcasecmp(name, selection->columns[i]) == 0) << i;
    }
    cursor_close(&cursor);
    return rc < 0 ? rc : cursor.row > 0 && has_key;
}

int database_select(struct database *database, const struct selection *selection,
                    struct cursor *cursor)
{
    struct buf sql = {0};

    *cursor = (struct cursor){.table = selection->table};
    int rc = find_columns(database, selection, &cursor->present);
    if (rc <= 0)
        return rc;
    for (size_t i = 0; i < selection->count; i++) {
        buf_puts(&sql, i ? ", " : "SELECT ");
        if (cursor->present >> i & 1)
            buf_printf(&sql, "[%s]", selection->columns[i]);
        else
            buf_puts(&sql, "NULL");
    }
    buf_printf(&sql, " FROM %s NOT INDEXED", selection->table);
    if (selection->key)
        buf_printf(&sql, " WHERE [%s] = ?", selection->key);
    return prepare(database, &sql, cursor);
}

void cursor_close(struct cursor *cursor)
{
    sqlite3_finalize(cursor->statement);
    cursor->statement = NULL;
}

int database_next(struct database *database, struct cursor *cursor)
{
    int code = cursor->statement ? sqlite3_step(cursor->statement) : SQLITE_DONE;
    if (code != SQLITE_ROW)
        return code == SQLITE_DONE ? 0 : fail(database, code, cursor->table);

    /* A tree that names the same pages again and again can yield rows without end. */
    if (++cursor->row > database->size / ROW_SIZE_LEAST)
        return error_set(database->error, -ELOOP,
                         "table %s is damaged: it has more rows than the file can hold",
                         cursor->table);
    return 1;
}

void cursor_seek(struct cursor *cursor, int64_t key)
{
    cursor->row = 0;
    if (cursor->statement) {
        sqlite3_reset(cursor->statement);
        sqlite3_bind_int64(cursor->statement, 1, key);
    }
}

int64_t cursor_integer(const struct cursor *cursor, int column, int64_t otherwise)
{
    bool is_integer = sqlite3_column_type(cursor->statement, column) == SQLITE_INTEGER;
    return is_integer ? sqlite3_column_int64(cursor->statement, column) : otherwise;
}

const char *cursor_text(const struct cursor *cursor, int column, size_t *len)
{
    const char *text = (const char *)sqlite3_column_text(cursor->statement, column);
    *len = text ? (size_t)sqlite3_column_bytes(cursor->statement, column) : 0;
    return text ? text : "";
}
