/* Backups of a database that changes between any two of their steps. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/bytes.h"
#include "daemon/faults.h"
#include "daemon/log.h"
#include "daemon/store/backup.h"
#include "tests/unit/unit.h"

enum {
    PIECE_BYTES = 8 << 20, /* so that each read is one step */
};

static const char fill[] =
    "CREATE TABLE things (id INTEGER PRIMARY KEY, data BLOB);"
    "WITH n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n WHERE i < 1400)"
    " INSERT INTO things SELECT i, printf('%.*c', 10000, char(65 + i % 26)) FROM n";

static char path[32];
static char copy_path[32];
static int copy;
static struct store *store;
static struct writer *writer;
static struct backup *backup;
static struct error error;

static int run_script(void *sql, struct db *db)
{
    return db_script(db, sql);
}

static void change(const char *sql)
{
    assert_int_equal(writer_call_outside(writer, run_script, (void *)sql), 0);
}

static int open_all(void **state)
{
    (void)state;
    log_set_level((enum log_level)0);
    snprintf(path, sizeof(path), "/tmp/kstat-test.XXXXXX");
    snprintf(copy_path, sizeof(copy_path), "/tmp/kstat-test.XXXXXX");
    close(mkstemp(path));
    copy = mkstemp(copy_path);
    assert_int_equal(store_open(path, false, &kstat_schema, &store, &error), 0);
    assert_int_equal(db_script(store_writing(store), "PRAGMA synchronous = OFF"), 0);
    assert_int_equal(db_script(store_writing(store), fill), 0);
    assert_int_equal(writer_start(store, &writer), 0);
    return backup_open(store, writer, &backup);
}

static int close_all(void **state)
{
    (void)state;
    backup_close(backup);
    writer_stop(writer);
    store_close(store);
    fault_clear(FAULT_WRITE, "");
    return close(copy) | unlink(copy_path) | unlink(path);
}

static int copy_piece(void)
{
    struct buf records = {0};
    int more = backup_read(backup, &records, PIECE_BYTES, &error);
    for (struct bytes in = bytes_over(records.data, records.len); in.left;) {
        int64_t offset;
        uint32_t len;
        bytes_read(&in, &offset, sizeof(offset));
        bytes_read(&in, &len, sizeof(len));
        assert_int_equal(pwrite(copy, bytes_take(&in, len), len, offset), len);
    }
    buf_free(&records);
    return more;
}

static int64_t value_in_copy(const char *sql)
{
    struct db *db;
    int64_t value;
    assert_int_equal(db_open(copy_path, DB_READ_FROZEN, &db, &error), 0);
    assert_int_equal(db_value_of(db, sql, NULL, &value), 0);
    db_close(db);
    return value;
}

/* Makes the change after every piece but the last, and returns how often that was. */
static int copy_while(const char *sql)
{
    int changes = 0;
    for (int more; (more = copy_piece()) != 0; changes++) {
        assert_int_equal(more, 1);
        change(sql);
    }
    assert_int_equal(ftruncate(copy, backup_file_bytes(backup)), 0);
    assert_int_equal(value_in_copy("SELECT integrity_check = 'ok' FROM pragma_integrity_check"), 1);
    return changes;
}

static void pages_that_change_after_they_were_sent_are_sent_again(void **state)
{
    (void)state;
    int changes = copy_while("UPDATE things SET data = data || 'more' WHERE id % 20 = 0");
    assert_in_range(changes, 3, 4);
    assert_int_equal(value_in_copy("SELECT sum(length(data)) FROM things"),
                     1400 * 10000 + changes * 70 * 4);
}

static void a_database_that_shrinks_gives_a_shorter_copy(void **state)
{
    (void)state;
    assert_int_equal(copy_piece(), 1);
    copy_while("DELETE FROM things WHERE id % 10; PRAGMA incremental_vacuum");
    assert_int_equal(value_in_copy("SELECT count(*) FROM things"), 140);
    assert_in_range(backup_file_bytes(backup), 1 << 20, 2 << 20);
}

static void what_is_rolled_back_is_not_in_the_copy(void **state)
{
    (void)state;
    assert_int_equal(copy_piece(), 1);
    change("BEGIN; UPDATE things SET data = lower(data) WHERE id < 400; ROLLBACK");
    copy_while("");
    assert_int_equal(value_in_copy("SELECT count(*) FROM things WHERE data = upper(data)"), 1400);
}

static int restart_wal(void *unused, struct db *db)
{
    (void)unused;
    db_truncate_wal(db);
    return 0;
}

static void a_reader_that_stalls_pins_no_wal_and_still_gets_its_copy(void **state)
{
    (void)state;
    assert_int_equal(copy_piece(), 1);
    for (int i = 0; i < 3; i++) {
        change("UPDATE things SET data = lower(data) WHERE id < 400");
        change("UPDATE things SET data = upper(data) WHERE id < 400");
    }
    assert_int_equal(writer_call_outside(writer, restart_wal, NULL), 0);
    assert_int_equal(store_wal_bytes(store), 0);

    /* What waited for it was given up, so it takes a whole pass again. */
    assert_int_equal(copy_while(""), 3);
    assert_int_equal(value_in_copy("SELECT count(*) FROM things WHERE data = upper(data)"), 1400);
}

static void a_writer_that_keeps_failing_does_not_keep_it_from_ending(void **state)
{
    (void)state;
    assert_int_equal(copy_piece(), 1);
    fault_raise(FAULT_WRITE, "the disk is full");
    copy_while("BEGIN; DELETE FROM things WHERE id = 1; ROLLBACK");
    assert_int_equal(value_in_copy("SELECT count(*) FROM things"), 1400);
}

static void a_copy_that_cannot_catch_up_fails(void **state)
{
    (void)state;
    backup_close(backup);
    assert_int_equal(backup_open(store, NULL, &backup), 0);
    int more;
    while ((more = copy_piece()) > 0)
        change("INSERT INTO things (data) VALUES ('')");
    assert_int_equal(more, -EBUSY);
    assert_non_null(strstr(error.text, "without --db"));
}

#define BACKUP_TEST(name) cmocka_unit_test_setup_teardown(name, open_all, close_all)

int main(void)
{
    const struct CMUnitTest tests[] = {
        BACKUP_TEST(pages_that_change_after_they_were_sent_are_sent_again),
        BACKUP_TEST(a_database_that_shrinks_gives_a_shorter_copy),
        BACKUP_TEST(what_is_rolled_back_is_not_in_the_copy),
        BACKUP_TEST(a_reader_that_stalls_pins_no_wal_and_still_gets_its_copy),
        BACKUP_TEST(a_writer_that_keeps_failing_does_not_keep_it_from_ending),
        BACKUP_TEST(a_copy_that_cannot_catch_up_fails),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
