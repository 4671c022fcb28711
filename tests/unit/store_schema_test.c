/* Migrations, with schemas of the test's own. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "daemon/log.h"
#include "daemon/store/store.h"
#include "tests/unit/unit.h"

static const char *const steps[] = {
    "CREATE TABLE things (size INTEGER); INSERT INTO things VALUES (3)",
    "UPDATE things SET size = size * 10",
    "UPDATE things SET size = size + 1",
    "UPDATE things SET size = 0; UPDATE missing SET size = 0",
};

static char path[32];
static struct error error;

static int make_empty_file(void **state)
{
    (void)state;
    log_set_level(LOG_LEVEL_ERROR);
    snprintf(path, sizeof(path), "/tmp/kstat test?%%#.XXXXXX");
    return close(mkstemp(path));
}

/* Nothing but the file is left. */
static int remove_file(void **state)
{
    (void)state;
    char wal[sizeof(path) + 4];
    snprintf(wal, sizeof(wal), "%s-wal", path);
    return unlink(path) | (access(wal, F_OK) == 0);
}

static int open_at(int version, bool read_only)
{
    struct store *store;
    int rc = store_open(path, read_only, &(struct schema){steps, version}, &store, &error);
    if (rc == 0)
        store_close(store);
    return rc;
}

static int64_t value_of(const char *sql)
{
    struct db *db;
    int64_t value;
    assert_int_equal(db_open(path, DB_READ_FROZEN, &db, &error), 0);
    assert_int_equal(db_value_of(db, sql, NULL, &value), 0);
    db_close(db);
    return value;
}

static void a_new_database_can_give_room_back(void **state)
{
    (void)state;
    assert_int_equal(open_at(1, false), 0);
    assert_int_equal(value_of("PRAGMA auto_vacuum"), 2);
    assert_int_equal(value_of("PRAGMA application_id"), SCHEMA_APPLICATION_ID);
}

static void only_the_missing_steps_are_taken(void **state)
{
    (void)state;
    assert_int_equal(open_at(1, false), 0);
    assert_int_equal(open_at(3, false), 0);
    assert_int_equal(open_at(3, false), 0);
    assert_int_equal(value_of("SELECT size FROM things"), 31);
    assert_int_equal(value_of("PRAGMA user_version"), 3);
}

static void a_failed_step_leaves_the_version_before_it(void **state)
{
    (void)state;
    assert_int_equal(open_at(1, false), 0);
    assert_true(open_at(4, false) < 0);
    assert_non_null(strstr(error.text, "schema version 4: no such table: missing"));
    assert_int_equal(open_at(3, false), 0);
    assert_int_equal(value_of("SELECT size FROM things"), 31);
}

static void a_newer_database_is_refused(void **state)
{
    (void)state;
    assert_int_equal(open_at(2, false), 0);
    assert_int_equal(open_at(1, false), -EPROTONOSUPPORT);
    assert_int_equal(open_at(1, true), -EPROTONOSUPPORT);
}

static void reading_never_migrates(void **state)
{
    (void)state;
    assert_int_equal(open_at(1, true), -EINVAL);
    assert_int_equal(open_at(1, false), 0);
    assert_int_equal(open_at(2, true), -EROFS);
    assert_int_equal(value_of("SELECT size FROM things"), 3);
}

#define FILE_TEST(name) cmocka_unit_test_setup_teardown(name, make_empty_file, remove_file)

int main(void)
{
    const struct CMUnitTest tests[] = {
        FILE_TEST(a_new_database_can_give_room_back),
        FILE_TEST(only_the_missing_steps_are_taken),
        FILE_TEST(a_failed_step_leaves_the_version_before_it),
        FILE_TEST(a_newer_database_is_refused),
        FILE_TEST(reading_never_migrates),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
