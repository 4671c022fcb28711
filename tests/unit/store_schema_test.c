/* Migrations, with schemas of the test's own. */
#include <errno.h>
#include <signal.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "daemon/faults.h"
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
    assert_int_equal(value_of("PRAGMA application_id"), DATABASE_APPLICATION_ID);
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

/* SQLite calls this one. What a killed process wrote is there with or without it. */
int fdatasync(int fd) /* NOLINT(readability-inconsistent-declaration-parameter-name) */
{
    (void)fd;
    return 0;
}

static int writes_left;

static void count_write(void)
{
    if (--writes_left == 0)
        raise(SIGKILL);
}

static ssize_t doomed_pwrite(int fd, const void *data, size_t len, off_t offset)
{
    count_write();
    return pwrite(fd, data, len, offset);
}

static int doomed_unlink(const char *name)
{
    count_write();
    return unlink(name);
}

/* Returns whether the migration got as far as its Nth write, at which it is killed. */
static bool is_killed_migrating(const struct schema *schema, int nth)
{
    pid_t child = fork();
    if (child == 0) {
        sqlite3_vfs *vfs = sqlite3_vfs_find(NULL);
        vfs->xSetSystemCall(vfs, "pwrite", (sqlite3_syscall_ptr)doomed_pwrite);
        vfs->xSetSystemCall(vfs, "pwrite64", (sqlite3_syscall_ptr)doomed_pwrite);
        vfs->xSetSystemCall(vfs, "unlink", (sqlite3_syscall_ptr)doomed_unlink);
        writes_left = nth;

        struct store *store;
        if (store_open_unattended(path, schema, &store, &error) < 0)
            _exit(1);
        store_close(store);
        _exit(0);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status) ? WTERMSIG(status) == SIGKILL : WEXITSTATUS(status) == 0);
    return WIFSIGNALED(status);
}

/* With a cache this small, the steps write long before they commit. None can be taken twice. */
static void kill_at_every_write(bool from_nothing)
{
    const char *const long_steps[] = {
        kstat_schema.steps[0],
        "PRAGMA cache_size = 2; CREATE TABLE things (size INTEGER, padding BLOB);"
        "WITH n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n WHERE i < 20)"
        " INSERT INTO things SELECT i, zeroblob(1000) FROM n",
        "CREATE TABLE wider AS SELECT size * 10 AS size, padding FROM things;"
        "DROP TABLE things; ALTER TABLE wider RENAME TO things",
        "CREATE INDEX things_by_size ON things (size); UPDATE things SET size = size + 1",
    };
    struct schema newest = {long_steps, from_nothing ? 2 : 4};
    struct store *store;
    int nth = 0;

    for (bool killed = true; killed;) {
        assert_int_equal(unlink(path), 0);
        if (!from_nothing) {
            assert_int_equal(
                store_open(path, false, &(struct schema){long_steps, 2}, &store, &error), 0);
            store_close(store);
        }
        killed = is_killed_migrating(&newest, ++nth);

        assert_int_equal(store_open_unattended(path, &newest, &store, &error), 0);
        assert_non_null(store_writing(store));
        store_close(store);
        assert_false(fault_get(FAULT_DAMAGED_DATABASE, NULL));
        assert_int_equal(value_of("SELECT sum(size) FROM things"), from_nothing ? 210 : 2120);
        assert_int_equal(value_of("SELECT integrity_check = 'ok' FROM pragma_integrity_check"), 1);
    }
    assert_true(nth > 30);
}

static void making_a_database_outlives_a_kill_at_any_write(void **state)
{
    (void)state;
    kill_at_every_write(true);
}

static void a_migration_outlives_a_kill_at_any_write(void **state)
{
    (void)state;
    kill_at_every_write(false);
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
        FILE_TEST(making_a_database_outlives_a_kill_at_any_write),
        FILE_TEST(a_migration_outlives_a_kill_at_any_write),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
