#include "daemon/store/store.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "daemon/store/aside.h"
#include "daemon/store/identity.h"
#include "daemon/store/store_state.h"

enum {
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

static int64_t size_with_suffix(const struct store *store, const char *suffix)
{
    char path[sizeof(store->path) + sizeof("-journal")];
    struct stat status;
    (void)snprintf(path, sizeof(path), "%s%s", store->path, suffix);
    return stat(path, &status) == 0 ? status.st_size : 0;
}

static int connect_as(struct store *store, enum db_access access, struct db **out,
                      struct error *error)
{
    int rc = db_open(store->path, access, out, error);
    if (rc == 0)
        db_set_alarms(*out, &store->alarms);
    return rc;
}

static int read_version(struct store *store, enum db_access access, int *version,
                        struct error *error)
{
    struct db *db;
    int rc = connect_as(store, access, &db, error);
    if (rc < 0)
        return rc;
    rc = schema_check(db, store->schema, version, error);
    db_close(db);
    return rc;
}

static enum db_access quietest_access(const struct store *store)
{
    return store_wal_bytes(store) == 0 ? DB_READ_FROZEN : DB_READ;
}

static int open_for_reading(struct store *store, struct error *error)
{
    /* Sharing the lock keeps a writer away from a file that is read as frozen. */
    bool live = !try_lock(store->fd, F_RDLCK) && (errno == EAGAIN || errno == EACCES);
    store->reading = live ? DB_READ : quietest_access(store);

    int version = 0;
    int rc = identity_check(store->fd, error);
    if (rc == 0)
        rc = read_version(store, store->reading, &version, error);
    if (rc == 0 && version < store->schema->version)
        rc = error_set(error, -EROFS,
                       "it has schema version %d and must be migrated to %d, which reading never "
                       "does: start kstatd on it, or on a copy, once",
                       version, store->schema->version);
    return rc == -ENODATA ? -EINVAL : rc;
}

int store_check_writable(struct store *store, struct error *error)
{
    int rc = identity_check(store->fd, error);
    if (rc == -ENODATA && !store->created && store_wal_bytes(store) > 0)
        return error_set(error, -EUCLEAN, "it is empty, though its WAL is not");
    return rc == -ENODATA ? 0 : rc;
}

int store_connect_writer(struct store *store, struct error *error)
{
    struct db *db = NULL;
    int version = 0;
    int rc = 0;

    /* A journal is left by a crash while the file was being made, and only a writer can undo it. */
    if (size_with_suffix(store, "-journal") == 0)
        rc = read_version(store, quietest_access(store), &version, error);
    if (rc == 0)
        rc = connect_as(store, DB_WRITE, &db, error);
    if (rc == 0)
        rc = schema_migrate(db, store->schema, error);
    if (rc == 0 && (rc = db_script(db, writer_settings)) < 0)
        error_format(error, "%s", db_message(db));
    if (rc < 0) {
        db_close(db);
        return rc;
    }
    identity_mark(store->fd);
    db_checkpoint_on_close(db);
    store->writing = db;
    return 0;
}

static int open_for_writing(struct store *store, struct error *error)
{
    store->reading = DB_READ;
    int rc = store_check_writable(store, error);
    return rc < 0 ? rc : store_connect_writer(store, error);
}

static int open_file(struct store *store, const char *path, bool read_only, struct error *error)
{
    struct stat status;
    int flags = O_CLOEXEC | O_NONBLOCK | (read_only ? O_RDONLY : O_RDWR | O_CREAT);
    store->created = access(path, F_OK) < 0;

    /* Only its owner may read it: kstatd decides who sees which launches. */
    store->fd = open(path, flags, 0600);
    if (store->fd < 0 || fstat(store->fd, &status) < 0 || !realpath(path, store->path)) {
        int cause = errno;
        return error_set(error, -cause, "%s", strerror(cause));
    }
    return S_ISREG(status.st_mode) ? 0 : error_set(error, -EINVAL, "it is not a regular file");
}

int store_hold(const char *path, bool read_only, const struct schema *schema, struct store **out,
               struct error *error)
{
    struct store *store = *out = calloc(1, sizeof(*store));
    if (!store)
        return error_set(error, -ENOMEM, "out of memory");
    store->schema = schema;
    store->read_only = read_only;

    int rc = open_file(store, path, read_only, error);
    if (rc < 0 || read_only)
        return rc;
    rc = lock_for_writing(store->fd, error);
    return rc < 0 ? rc : aside_finish(store->path, error);
}

int store_refuse(struct store *store, const char *path, int rc, struct error *error)
{
    error_format(error, "cannot use the database %s: %s", path, error->text);
    if (store)
        store_close(store);
    return rc;
}

int store_open(const char *path, bool read_only, const struct schema *schema, struct store **out,
               struct error *error)
{
    struct store *store;
    int rc = store_hold(path, read_only, schema, &store, error);
    if (rc == 0)
        rc = (read_only ? open_for_reading : open_for_writing)(store, error);
    if (rc == -EUCLEAN)
        error_format(error, "it is damaged (%s), and was left as it is; see kstatd(8) for salvage",
                     error->text);
    if (rc < 0)
        return store_refuse(store, path, rc, error);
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
    return store->blank ? store_connect_blank(store, out, error)
                        : connect_as(store, store->reading, out, error);
}

bool store_is_live(const struct store *store)
{
    struct flock lock = {.l_type = F_RDLCK, .l_whence = SEEK_SET, .l_len = 1};
    if (!store->read_only)
        return store->reading == DB_READ;
    return fcntl(store->fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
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
