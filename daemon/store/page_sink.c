#include "daemon/store/page_sink.h"

#include <pthread.h>

#include "base/arith.h"

#define VFS_NAME "kstat-page-sink"

/* The cache takes up repeated changes to the same few pages. */
static const char settings[] = "PRAGMA journal_mode = OFF;"
                               "PRAGMA synchronous = OFF;"
                               "PRAGMA cache_size = 256;";

struct sink {
    sqlite3_file file;
    struct buf records;
    size_t held_max;
    int64_t file_bytes;
};

static int sink_close(sqlite3_file *file)
{
    buf_free(&((struct sink *)file)->records);
    return SQLITE_OK;
}

/* A backup reads a page only to overwrite all of it. The one exception, the first page, never
 * leaves the cache. */
static int sink_read(sqlite3_file *file, void *data, int len, sqlite3_int64 offset)
{
    (void)file;
    (void)offset;
    memset(data, 0, (size_t)len);
    return SQLITE_IOERR_SHORT_READ;
}

static int sink_write(sqlite3_file *file, const void *data, int len, sqlite3_int64 offset)
{
    struct sink *sink = (struct sink *)file;
    int64_t at = offset;
    uint32_t size = (uint32_t)len;

    if (sink->records.len + sizeof(at) + sizeof(size) + size >= sink->held_max) {
        buf_free(&sink->records);
        return SQLITE_FULL;
    }
    buf_put(&sink->records, &at, sizeof(at));
    buf_put(&sink->records, &size, sizeof(size));
    buf_put(&sink->records, data, size);
    sink->file_bytes = max_i64(sink->file_bytes, at + size);
    return sink->records.failed ? SQLITE_IOERR_NOMEM : SQLITE_OK;
}

size_t page_sink_record_size(const char *records)
{
    uint32_t size;
    memcpy(&size, records + sizeof(int64_t), sizeof(size));
    return sizeof(int64_t) + sizeof(size) + size;
}

static int sink_truncate(sqlite3_file *file, sqlite3_int64 size)
{
    ((struct sink *)file)->file_bytes = size;
    return SQLITE_OK;
}

static int sink_size(sqlite3_file *file, sqlite3_int64 *size)
{
    *size = ((struct sink *)file)->file_bytes;
    return SQLITE_OK;
}

static int sink_agree(sqlite3_file *file, int level)
{
    (void)file;
    (void)level;
    return SQLITE_OK;
}

static int sink_is_reserved(sqlite3_file *file, int *reserved)
{
    (void)file;
    *reserved = 0;
    return SQLITE_OK;
}

static int sink_control(sqlite3_file *file, int operation, void *argument)
{
    (void)file;
    (void)operation;
    (void)argument;
    return SQLITE_NOTFOUND;
}

/* Its sectors are no larger than a page, so SQLite touches no page for its neighbour's sake. */
static int sink_traits(sqlite3_file *file)
{
    (void)file;
    return SQLITE_IOCAP_POWERSAFE_OVERWRITE;
}

static int vfs_open(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags, int *granted)
{
    static const sqlite3_io_methods methods = {
        .iVersion = 1,
        .xClose = sink_close,
        .xRead = sink_read,
        .xWrite = sink_write,
        .xTruncate = sink_truncate,
        .xSync = sink_agree,
        .xFileSize = sink_size,
        .xLock = sink_agree,
        .xUnlock = sink_agree,
        .xCheckReservedLock = sink_is_reserved,
        .xFileControl = sink_control,
        .xDeviceCharacteristics = sink_traits,
    };
    (void)vfs;
    (void)name;
    *(struct sink *)file = (struct sink){0};
    if (!(flags & SQLITE_OPEN_MAIN_DB))
        return SQLITE_CANTOPEN;
    file->pMethods = &methods;
    if (granted)
        *granted = flags;
    return SQLITE_OK;
}

static int vfs_delete(sqlite3_vfs *vfs, const char *name, int sync)
{
    (void)vfs;
    (void)name;
    (void)sync;
    return SQLITE_OK;
}

static int vfs_access(sqlite3_vfs *vfs, const char *name, int flags, int *granted)
{
    (void)vfs;
    (void)name;
    (void)flags;
    *granted = 0;
    return SQLITE_OK;
}

static int vfs_full_name(sqlite3_vfs *vfs, const char *name, int size, char *full)
{
    (void)vfs;
    sqlite3_snprintf(size, full, "%s", name);
    return SQLITE_OK;
}

/* Clocks and random numbers stay those of the system's own. */
static void register_vfs(void)
{
    static sqlite3_vfs vfs;
    vfs = *sqlite3_vfs_find(NULL);
    vfs.zName = VFS_NAME;
    vfs.szOsFile = sizeof(struct sink);
    vfs.xOpen = vfs_open;
    vfs.xDelete = vfs_delete;
    vfs.xAccess = vfs_access;
    vfs.xFullPathname = vfs_full_name;
    sqlite3_vfs_register(&vfs, 0);
}

static struct sink *sink_of(sqlite3 *connection)
{
    sqlite3_file *file = NULL;
    sqlite3_file_control(connection, "main", SQLITE_FCNTL_FILE_POINTER, &file);
    return (struct sink *)file;
}

int page_sink_open(size_t held_max, sqlite3 **out)
{
    static pthread_once_t registered = PTHREAD_ONCE_INIT;
    pthread_once(&registered, register_vfs);

    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    if (sqlite3_open_v2("sink", out, flags, VFS_NAME) != SQLITE_OK ||
        sqlite3_exec(*out, settings, NULL, NULL, NULL) != SQLITE_OK) {
        sqlite3_close(*out);
        *out = NULL;
        return -ENOMEM;
    }
    sink_of(*out)->held_max = held_max;
    return 0;
}

struct buf page_sink_take(sqlite3 *sink)
{
    struct buf records = sink_of(sink)->records;
    sink_of(sink)->records = (struct buf){0};
    return records;
}

int64_t page_sink_file_bytes(sqlite3 *sink)
{
    return sink_of(sink)->file_bytes;
}
