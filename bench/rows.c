#include "bench/rows.h"

#include <sqlite3.h>
#include <stdio.h>

#include "base/arith.h"
#include "base/clock.h"
#include "bench/bench.h"

enum {
    BATCH = 2500,           /* launches of one producer in a row, as in one message to kstatd */
    ROUNDS_PER_COMMIT = 10, /* of a batch from each producer: 200,000 rows */
};

static const char schema[] =
    "PRAGMA page_size = 16384;"
    "PRAGMA journal_mode = WAL;"
    "PRAGMA synchronous = NORMAL;"
    "PRAGMA secure_delete = OFF;"
    "PRAGMA cache_size = -262144;"
    "PRAGMA wal_autocheckpoint = 4096;"
    "CREATE TABLE launch (process INTEGER, gpu INTEGER, shape INTEGER, stream INTEGER,"
    "                     start_ns INTEGER, duration_ns INTEGER, correlation_id INTEGER);"
    "CREATE INDEX launch_by_start ON launch (start_ns);";

static void expect(sqlite3 *db, int rc, int expected)
{
    if (rc != expected)
        bench_fail(ROWS_DB ": %s", sqlite3_errmsg(db));
}

static sqlite3 *open_rows(void)
{
    sqlite3 *db = NULL;
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    int rc = sqlite3_open_v2(ROWS_DB, &db, flags, NULL);
    expect(db, rc, SQLITE_OK);
    return db;
}

static void execute(sqlite3 *db, const char *sql)
{
    expect(db, sqlite3_exec(db, sql, NULL, NULL, NULL), SQLITE_OK);
}

static sqlite3_stmt *prepare(sqlite3 *db, const char *sql)
{
    sqlite3_stmt *statement = NULL;
    expect(db, sqlite3_prepare_v2(db, sql, -1, &statement, NULL), SQLITE_OK);
    return statement;
}

static void insert_batch(sqlite3_stmt *insert, int producer, struct workload_cursor *cursor,
                         int64_t count)
{
    sqlite3_bind_int(insert, 1, producer);
    sqlite3_bind_int(insert, 2, producer);
    for (int64_t i = 0; i < count; i++) {
        workload_next(cursor);
        sqlite3_bind_int64(insert, 3, cursor->shape);
        sqlite3_bind_int64(insert, 4, (int64_t)cursor->launch.stream);
        sqlite3_bind_int64(insert, 5, cursor->launch.start_ns);
        sqlite3_bind_int64(insert, 6, cursor->launch.duration_ns);
        sqlite3_bind_int64(insert, 7, cursor->launch.correlation_id);
        expect(sqlite3_db_handle(insert), sqlite3_step(insert), SQLITE_DONE);
        sqlite3_reset(insert);
    }
}

int64_t rows_insert(const struct workload *workload)
{
    struct workload_cursor cursors[WORKLOAD_PRODUCERS];
    for (int producer = 0; producer < WORKLOAD_PRODUCERS; producer++)
        cursors[producer] = workload_start(workload, producer);
    sqlite3 *db = open_rows();
    execute(db, schema);
    sqlite3_stmt *insert = prepare(db, "INSERT INTO launch VALUES (?, ?, ?, ?, ?, ?, ?)");

    int64_t began_ns = clock_steady_ns();
    for (int64_t left = workload->launches_each; left > 0;) {
        execute(db, "BEGIN");
        for (int round = 0; round < ROUNDS_PER_COMMIT && left > 0; round++, left -= BATCH)
            for (int producer = 0; producer < WORKLOAD_PRODUCERS; producer++)
                insert_batch(insert, producer, &cursors[producer], min_i64(left, BATCH));
        execute(db, "COMMIT");
    }
    int64_t elapsed_ns = clock_steady_ns() - began_ns;

    sqlite3_finalize(insert);
    expect(db, sqlite3_close(db), SQLITE_OK);
    return elapsed_ns;
}

void rows_add_names(const struct workload *workload)
{
    sqlite3 *db = open_rows();
    execute(db, "BEGIN; CREATE TABLE name (shape INTEGER PRIMARY KEY, raw_name TEXT)");
    sqlite3_stmt *insert = prepare(db, "INSERT INTO name VALUES (?, ?)");
    for (uint32_t shape = 0; shape < workload->shape_count; shape++) {
        char name[WORKLOAD_NAME_SIZE];
        sqlite3_bind_int64(insert, 1, shape);
        sqlite3_bind_text(insert, 2, workload_describe(shape, name).name, -1, SQLITE_STATIC);
        expect(db, sqlite3_step(insert), SQLITE_DONE);
        sqlite3_reset(insert);
    }
    sqlite3_finalize(insert);
    execute(db, "COMMIT");
    expect(db, sqlite3_close(db), SQLITE_OK);
}

int64_t rows_ask(const char *expression)
{
    char sql[256];
    snprintf(sql, sizeof(sql), "SELECT %s FROM launch", expression);
    sqlite3 *db = open_rows();
    sqlite3_stmt *select = prepare(db, sql);
    expect(db, sqlite3_step(select), SQLITE_ROW);
    int64_t value = sqlite3_column_int64(select, 0);
    sqlite3_finalize(select);
    expect(db, sqlite3_close(db), SQLITE_OK);
    return value;
}
