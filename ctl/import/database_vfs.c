#include "ctl/import/database_vfs.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define VFS_NAME "kstat-descriptor"

struct borrowed_file {
    sqlite3_file base;
    int fd;
    int64_t size;
};

static int file_close(sqlite3_file *file)
{
    (void)file;
    return SQLITE_OK;
}

static int file_read(sqlite3_file *file, void *out, int wanted, sqlite3_int64 offset)
{
    ssize_t got = pread(((struct borrowed_file *)file)->fd, out, (size_t)wanted, offset);
    if (got < 0)
        return SQLITE_IOERR_READ;
    memset((char *)out + got, 0, (size_t)(wanted - got));
    return got == wanted ? SQLITE_OK : SQLITE_IOERR_SHORT_READ;
}

static int file_write(sqlite3_file *file, const void *data, int len, sqlite3_int64 offset)
{
    (void)file, (void)data, (void)len, (void)offset;
    return SQLITE_READONLY;
}

static int file_truncate(sqlite3_file *file, sqlite3_int64 size)
{
    (void)file, (void)size;
    return SQLITE_READONLY;
}

static int file_ignore(sqlite3_file *file, int argument)
{
    (void)file, (void)argument;
    return SQLITE_OK;
}

static int file_size(sqlite3_file *file, sqlite3_int64 *size)
{
    *size = ((struct borrowed_file *)file)->size;
    return SQLITE_OK;
}

static int file_is_reserved(sqlite3_file *file, int *reserved)
{
    (void)file;
    *reserved = 0;
    return SQLITE_OK;
}

static int file_control(sqlite3_file *file, int operation, void *argument)
{
    (void)file, (void)operation, (void)argument;
    return SQLITE_NOTFOUND;
}

static int file_traits(sqlite3_file *file)
{
    (void)file;
    return SQLITE_IOCAP_IMMUTABLE;
}

static int vfs_open(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags, int *granted)
{
    static const sqlite3_io_methods methods = {
        .iVersion = 1,
        .xClose = file_close,
        .xRead = file_read,
        .xWrite = file_write,
        .xTruncate = file_truncate,
        .xSync = file_ignore,
        .xFileSize = file_size,
        .xLock = file_ignore,
        .xUnlock = file_ignore,
        .xCheckReservedLock = file_is_reserved,
        .xFileControl = file_control,
        .xDeviceCharacteristics = file_traits,
    };

    (void)vfs;
    file->pMethods = NULL;
    if (!(flags & SQLITE_OPEN_MAIN_DB))
        return SQLITE_CANTOPEN;
    *(struct borrowed_file *)file = (struct borrowed_file){
        .base = {&methods},
        .fd = (int)sqlite3_uri_int64(name, "fd", -1),
        .size = sqlite3_uri_int64(name, "size", 0),
    };
    if (granted)
        *granted = flags;
    return SQLITE_OK;
}

static int vfs_path(sqlite3_vfs *vfs, const char *name, int size, char *out)
{
    (void)vfs;
    sqlite3_snprintf(size, out, "%s", name);
    return SQLITE_OK;
}

int database_vfs_open(int fd, int64_t size, sqlite3 **db)
{
    static sqlite3_vfs vfs;
    const sqlite3_vfs *usual = sqlite3_vfs_find(NULL);
    char uri[96];

    *db = NULL;
    if (!usual)
        return SQLITE_NOMEM;
    if (!vfs.zName) {
        vfs = *usual; /* for its clock and its randomness */
        vfs.zName = VFS_NAME;
        vfs.szOsFile = sizeof(struct borrowed_file);
        vfs.xOpen = vfs_open;
        vfs.xFullPathname = vfs_path;
        sqlite3_vfs_register(&vfs, 0);
    }
    (void)snprintf(uri, sizeof(uri), "file:input?immutable=1&fd=%d&size=%" PRId64, fd, size);
    return sqlite3_open_v2(uri, db, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, VFS_NAME);
}
