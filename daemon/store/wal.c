#include "daemon/store/wal.h"

#include <errno.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/arith.h"
#include "base/clock.h"

#define CHECKPOINT_BYTES (INT64_C(8) << 20)
#define WRITE_BACK_BYTES (INT64_C(1) << 20)

/* A reader that outlasted one wait is another program's, and is not waited for at each commit. */
#define PATIENCE_PERIOD_NS (10 * NS_PER_SECOND)

enum {
    READER_WAIT_MS = 2000,
    FRAME_HEADER_SIZE = 24,
};

struct wal {
    sqlite3_io_methods guarded; /* first, so that the file's methods lead here */
    const sqlite3_io_methods *plain;
    sqlite3_file *file;
    struct db *db;
    int64_t frame_size;
    int64_t limit;
    int64_t kept_size;
    int64_t filled;
    int64_t written; /* since the disk was last told to start on it */
    int64_t patient_from_ns;
    bool overflowed;
};

static int write_within_limit(sqlite3_file *file, const void *data, int len, sqlite3_int64 offset)
{
    struct wal *wal = (struct wal *)file->pMethods;
    wal->written += len;
    if (offset + len <= wal->limit)
        return wal->plain->xWrite(file, data, len, offset);
    wal->overflowed = true;
    return SQLITE_FULL;
}

static int on_commit(void *argument, sqlite3 *sqlite, const char *name, int frames)
{
    struct wal *wal = argument;
    (void)sqlite;
    (void)name;
    wal->filled = frames * wal->frame_size;
    return SQLITE_OK;
}

int wal_guard(struct db *db, struct wal **out)
{
    int64_t page_size = 0;
    int64_t ignored;
    sqlite3_file *file = NULL;

    /* The first read opens the WAL, and it stays open as long as the connection. */
    int rc = db_value_of(db, "PRAGMA user_version", NULL, &ignored);
    if (rc == 0)
        rc = db_value_of(db, "PRAGMA page_size", NULL, &page_size);
    if (rc < 0)
        return rc;
    sqlite3_file_control(db_sqlite(db), NULL, SQLITE_FCNTL_JOURNAL_POINTER, (void *)&file);
    if (!file || !file->pMethods)
        return -EIO;

    struct wal *wal = *out = malloc(sizeof(*wal));
    if (!wal)
        return -ENOMEM;
    *wal = (struct wal){
        .guarded = *file->pMethods,
        .plain = file->pMethods,
        .file = file,
        .db = db,
        .frame_size = page_size + FRAME_HEADER_SIZE,
        .limit = INT64_MAX,
    };
    wal->guarded.xWrite = write_within_limit;
    file->pMethods = &wal->guarded;
    sqlite3_wal_hook(db_sqlite(db), on_commit, wal);
    return 0;
}

void wal_release(struct wal *wal)
{
    sqlite3_wal_hook(db_sqlite(wal->db), NULL, NULL);
    wal->file->pMethods = wal->plain;
    free(wal);
}

void wal_set_limit(struct wal *wal, int64_t bytes)
{
    wal->limit = bytes;
    int64_t kept_size = min_i64(bytes, 2 * CHECKPOINT_BYTES);
    char sql[64];
    (void)snprintf(sql, sizeof(sql), "PRAGMA journal_size_limit = %lld", (long long)kept_size);
    if (kept_size != wal->kept_size && db_script(wal->db, sql) == 0)
        wal->kept_size = kept_size;
}

bool wal_overflowed(struct wal *wal)
{
    bool overflowed = wal->overflowed;
    wal->overflowed = false;
    return overflowed;
}

bool wal_empty(struct wal *wal)
{
    bool emptied = db_restart_wal(wal->db, READER_WAIT_MS) == 0;
    if (emptied)
        wal->filled = 0;
    wal->patient_from_ns = emptied ? 0 : clock_steady_ns() + PATIENCE_PERIOD_NS;
    return emptied;
}

/* A checkpoint stops the writer until the WAL is on the disk. Most of it is by then, if the disk
 * starts early. This waits for nothing and promises nothing, so it may fail. */
static void start_write_back(struct wal *wal)
{
    const char *path = sqlite3_filename_wal(sqlite3_db_filename(db_sqlite(wal->db), "main"));
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    wal->written = 0;
    if (fd < 0)
        return;
    (void)sync_file_range(fd, 0, 0, SYNC_FILE_RANGE_WRITE);
    close(fd);
}

void wal_keep_up(struct wal *wal)
{
    if (wal->written >= WRITE_BACK_BYTES)
        start_write_back(wal);
    if (wal->filled >= wal->limit / 2 && clock_steady_ns() >= wal->patient_from_ns)
        (void)wal_empty(wal);
    else if (wal->filled >= min_i64(CHECKPOINT_BYTES, wal->limit / 4))
        sqlite3_wal_checkpoint_v2(db_sqlite(wal->db), NULL, SQLITE_CHECKPOINT_PASSIVE, NULL, NULL);
    wal->filled = 0;
}
