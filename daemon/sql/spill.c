#include "daemon/sql/spill.h"

#include <pthread.h>
#include <sqlite3.h>
#include <stdbool.h>
#include <string.h>

#include "base/arith.h"

#define VFS_NAME "kstat-spill"

enum {
    BLOCK_BYTES = 64 * 1024,
};

struct spill {
    sqlite3_file base;
    char **blocks;
    size_t block_count;
    size_t size;
};

static int spill_truncate(sqlite3_file *file, sqlite3_int64 size)
{
    struct spill *spill = (struct spill *)file;
    spill->size = min_size(spill->size, (size_t)size);
    while (spill->block_count && (spill->block_count - 1) * BLOCK_BYTES >= spill->size)
        sqlite3_free(spill->blocks[--spill->block_count]);

    size_t used = spill->size % BLOCK_BYTES;
    if (used)
        memset(spill->blocks[spill->block_count - 1] + used, 0, BLOCK_BYTES - used);
    return SQLITE_OK;
}

static int spill_close(sqlite3_file *file)
{
    spill_truncate(file, 0);
    sqlite3_free((void *)((struct spill *)file)->blocks);
    return SQLITE_OK;
}

static int spill_read(sqlite3_file *file, void *out, int wanted, sqlite3_int64 offset)
{
    const struct spill *spill = (struct spill *)file;
    size_t at = (size_t)offset;
    size_t end = min_size(at + (size_t)wanted, spill->size);
    char *to = out;

    for (size_t len; at < end; at += len, to += len) {
        len = min_size(end - at, BLOCK_BYTES - at % BLOCK_BYTES);
        memcpy(to, spill->blocks[at / BLOCK_BYTES] + at % BLOCK_BYTES, len);
    }
    size_t lacking = (size_t)wanted - (at - (size_t)offset);
    memset(to, 0, lacking);
    return lacking ? SQLITE_IOERR_SHORT_READ : SQLITE_OK;
}

static bool add_block(struct spill *spill)
{
    char **blocks = (char **)sqlite3_realloc64((void *)spill->blocks,
                                               (spill->block_count + 1) * sizeof(char *));
    if (!blocks)
        return false;
    spill->blocks = blocks;

    char *block = sqlite3_malloc(BLOCK_BYTES);
    if (block)
        blocks[spill->block_count++] = memset(block, 0, BLOCK_BYTES);
    return block != NULL;
}

static int spill_write(sqlite3_file *file, const void *data, int count, sqlite3_int64 offset)
{
    struct spill *spill = (struct spill *)file;
    size_t end = (size_t)offset + (size_t)count;
    const char *from = data;

    while (spill->block_count * BLOCK_BYTES < end)
        if (!add_block(spill))
            return SQLITE_IOERR_NOMEM;
    for (size_t at = (size_t)offset, len; at < end; at += len, from += len) {
        len = min_size(end - at, BLOCK_BYTES - at % BLOCK_BYTES);
        memcpy(spill->blocks[at / BLOCK_BYTES] + at % BLOCK_BYTES, from, len);
    }
    spill->size = max_size(spill->size, end);
    return SQLITE_OK;
}

static int spill_size(sqlite3_file *file, sqlite3_int64 *size)
{
    *size = (sqlite3_int64)((struct spill *)file)->size;
    return SQLITE_OK;
}

/* Syncing and locking, which a private file in memory has no need of. */
static int spill_agree(sqlite3_file *file, int level)
{
    (void)file, (void)level;
    return SQLITE_OK;
}

static int spill_control(sqlite3_file *file, int operation, void *argument)
{
    (void)file, (void)operation, (void)argument;
    return SQLITE_NOTFOUND;
}

static int spill_traits(sqlite3_file *file)
{
    (void)file;
    return 0;
}

static int spill_open(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags,
                      int *granted)
{
    static const sqlite3_io_methods methods = {
        .iVersion = 1,
        .xClose = spill_close,
        .xRead = spill_read,
        .xWrite = spill_write,
        .xTruncate = spill_truncate,
        .xSync = spill_agree,
        .xFileSize = spill_size,
        .xLock = spill_agree,
        .xUnlock = spill_agree,
        .xFileControl = spill_control,
        .xDeviceCharacteristics = spill_traits,
    };

    (void)vfs;
    *(struct spill *)file = (struct spill){.base = {name ? NULL : &methods}};
    if (granted)
        *granted = flags;
    return name ? SQLITE_CANTOPEN : SQLITE_OK;
}

static void register_once(void)
{
    static sqlite3_vfs vfs;
    const sqlite3_vfs *usual = sqlite3_vfs_find(NULL);
    if (!usual)
        return;
    vfs = *usual; /* for its clock and its randomness */
    vfs.zName = VFS_NAME;
    vfs.szOsFile = sizeof(struct spill);
    vfs.xOpen = spill_open;
    sqlite3_vfs_register(&vfs, 0);
}

const char *sql_spill_vfs(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_once);
    return VFS_NAME;
}
