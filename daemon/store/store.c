#include "daemon/store/store.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    APPLICATION_ID_OFFSET = 68,
    LOCK_TRIES = 40,
    LOCK_PAUSE_US = 25000,
};

static const char writer_settings[] =
    "PRAGMA journal_mode = WAL;"
    "PRAGMA synchronous = NORMAL;"
    "PRAGMA secure_delete = OFF;" /* Debian turns it on, which makes deletes 30 times slower */
    "PRAGMA temp_store = MEMORY;"
    "PRAGMA wal_autocheckpoint = 2048;"
    "PRAGMA journal_size_limit = 16777216;";

struct store {
    char path[PATH_MAX];
    int fd; /* holds the lock. Closing it drops SQLite's locks too, so it is closed last */
    bool live;
    enum db_access reading;
    struct db *writing;
};

/* The lock is on the file itself, so that it holds under every name. SQLite locks other bytes. */
static bool try_lock(int fd, short type)
{
    struct flock lock = {.l_type = type, .l_whence = SEEK_SET, .l_len = 1};
    return fcntl(fd, F_OFD_SETLK, &lock) == 0;
}

/* A daemon that has just been killed may take a moment to let go. */
static int lock_for_writing(int fd, struct error *error)
{
    for (int tries = 1; !try_lock(fd, F_WRLCK); tries++) {
        if (errno != EAGAIN && errno != EACCES)
            return error_set(error, -ENOLCK, "cannot lock it: %s", strerror(errno));
        if (tries == LOCK_TRIES)
            return error_set(error, -EBUSY,
                             "it is in use by another kstatd: talk to that one through its "
                             "--socket-dir, or stop it first");
        usleep(LOCK_PAUSE_US);
    }
    return 0;
}

/* Reads the header itself, since merely opening a file with SQLite can change it. */
static int check_ours(int fd, bool may_be_empty, struct error *error)
{
    static const char magic[] = "SQLite format 3";
    char header[APPLICATION_ID_OFFSET + sizeof(uint32_t)] = {0};
    uint32_t id;

    ssize_t len = pread(fd, header, sizeof(header), 0);
    if (len < 0)
        return error_set(error, -EIO, "%s", strerror(errno));
    if (len == 0)
        return may_be_empty ? 0 : error_set(error, -EINVAL, "it is empty, not a kstat database");

    memcpy(&id, header + APPLICATION_ID_OFFSET, sizeof(id));
    if (memcmp(header, magic, sizeof(magic)) != 0)
        return error_set(error, -EINVAL,
                         "it is not a kstat database, and was left as it is; if it is a trace, "
                         "give it to 'kstatctl import'");
    if (ntohl(id) != SCHEMA_APPLICATION_ID)
        return error_set(error, -EINVAL,
                         "it is another program's SQLite database, not a kstat database, and was "
                         "left as it is");
    return 0;
}

static int64_t size_with_suffix(const struct store *store, const char *suffix)
{
    char path[sizeof(store->path) + sizeof("-journal")];
    struct stat status;
    (void)snprintf(path, sizeof(path), "%s%s", store->path, suffix);
    return stat(path, &status) == 0 ? status.st_size : 0;
}

static int read_version(struct store *store, enum db_access access, const struct schema *schema,
                        int *version, struct error *error)
{
    struct db *db;
    int rc = db_open(store->path, access, &db, error);
    if (rc < 0)
        return rc;
    rc = schema_check(db, schema, version, error);
    db_close(db);
    return rc;
}

static enum db_access quietest_access(const struct store *store)
{
    return store_wal_bytes(store) == 0 ? DB_READ_FROZEN : DB_READ;
}

static int open_for_reading(struct store *store, const struct schema *schema, struct error *error)
{
    /* Sharing the lock keeps a writer away from a file that is read as frozen. */
    store->live = !try_lock(store->fd, F_RDLCK) && (errno == EAGAIN || errno == EACCES);
    store->reading = store->live ? DB_READ : quietest_access(store);

    int version = 0;
    int rc = check_ours(store->fd, false, error);
    if (rc == 0)
        rc = read_version(store, store->reading, schema, &version, error);
    if (rc == 0 && version < schema->version)
        return error_set(error, -EROFS,
                         "it has schema version %d and must be migrated to %d, which reading never "
                         "does: start kstatd on it, or on a copy, once",
                         version, schema->version);
    return rc;
}

static int open_for_writing(struct store *store, const struct schema *schema, struct error *error)
{
    int version = 0;
    store->live = true;
    store->reading = DB_READ;

    int rc = lock_for_writing(store->fd, error);
    if (rc == 0)
        rc = check_ours(store->fd, true, error);

    /* A journal is left by a crash while the file was being made, and only a writer can undo it. */
    if (rc == 0 && size_with_suffix(store, "-journal") == 0)
        rc = read_version(store, quietest_access(store), schema, &version, error);
    if (rc == 0)
        rc = db_open(store->path, DB_WRITE, &store->writing, error);
    if (rc == 0)
        rc = schema_migrate(store->writing, schema, error);
    if (rc < 0)
        return rc;

    db_checkpoint_on_close(store->writing);
    rc = db_script(store->writing, writer_settings);
    return rc < 0 ? error_set(error, rc, "%s", db_message(store->writing)) : 0;
}

static int open_file(struct store *store, const char *path, bool read_only, struct error *error)
{
    struct stat status;
    int flags = O_CLOEXEC | O_NONBLOCK | (read_only ? O_RDONLY : O_RDWR | O_CREAT);

    /* Only its owner may read it: kstatd decides who sees which launches. */
    store->fd = open(path, flags, 0600);
    if (store->fd < 0 || fstat(store->fd, &status) < 0 || !realpath(path, store->path)) {
        int cause = errno;
        return error_set(error, -cause, "%s", strerror(cause));
    }
    return S_ISREG(status.st_mode) ? 0 : error_set(error, -EINVAL, "it is not a regular file");
}

int store_open(const char *path, bool read_only, const struct schema *schema, struct store **out,
               struct error *error)
{
    struct store *store = calloc(1, sizeof(*store));
    if (!store)
        return error_set(error, -ENOMEM, "out of memory");

    int rc = open_file(store, path, read_only, error);
    if (rc == 0)
        rc = (read_only ? open_for_reading : open_for_writing)(store, schema, error);
    if (rc < 0) {
        store_close(store);
        return error_set(error, rc, "cannot use the database %s: %s", path, error->text);
    }
    *out = store;
    return 0;
}

void store_close(struct store *store)
{
    db_close(store->writing);
    if (store->fd >= 0)
        close(store->fd);
    free(store);
}

struct db *store_writing(struct store *store)
{
    return store->writing;
}

int store_connect(struct store *store, struct db **out, struct error *error)
{
    return db_open(store->path, store->reading, out, error);
}

bool store_is_live(const struct store *store)
{
    return store->live;
}

const char *store_path(const struct store *store)
{
    return store->path;
}

int64_t store_file_bytes(const struct store *store)
{
    return size_with_suffix(store, "");
}

int64_t store_wal_bytes(const struct store *store)
{
    return size_with_suffix(store, "-wal");
}
