/* The store of a service, which nobody is there to mend: it outlives damage and a full disk. */
#include <errno.h>
#include <sqlite3.h>

#include "base/clock.h"
#include "daemon/faults.h"
#include "daemon/store/aside.h"
#include "daemon/store/damage.h"
#include "daemon/store/identity.h"
#include "daemon/store/store_state.h"

bool store_is_suspect(const struct store *store)
{
    return store->alarms.damage;
}

bool store_is_damaged(const struct store *store)
{
    return store->damaged;
}

int store_examine(struct store *store, atomic_bool *interrupted, struct error *error)
{
    struct db *db = NULL;
    store->alarms.damage = false;

    int rc = store_check_writable(store, error);
    if (rc == 0)
        rc = db_open(store->path, store->reading, &db, error);
    if (rc == 0) {
        db_watch(db, interrupted);
        rc = damage_find(db, error);
    }
    db_close(db);
    if (rc == -EUCLEAN) {
        store->damage = *error;
        store->damaged = true;
    }
    return rc;
}

static int set_aside(struct store *store, struct error *error)
{
    /* A checkpoint would write into the damaged file, and end the WAL that may help to mend it. */
    if (store->writing)
        sqlite3_db_config(db_sqlite(store->writing), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    db_close(store->writing);
    store->writing = NULL;

    struct aside aside;
    int rc = aside_move(store->path, clock_wall_ns(), &aside, error);
    if (rc < 0)
        return error_set(error, rc, "it is damaged (%s), and cannot be set aside: %s",
                         store->damage.text, error->text);

    fault_clear(FAULT_DAMAGED_DATABASE, "another database is damaged");
    fault_clear(FAULT_DAMAGED_CHUNK, "the damaged chunks go with their database");
    fault_raise(FAULT_DAMAGED_DATABASE,
                "the database was damaged (%s), and is set aside as %s; a new one takes its place",
                store->damage.text, aside.path);
    return 0;
}

/* Only a database that has yet to hear of any process can be the one that took its place. */
static int note_loss(struct store *store, struct db *db, struct error *error)
{
    struct aside aside;
    if (!aside_find(store->path, &aside))
        return 0;
    int rc = db_run(db,
                    "INSERT OR IGNORE INTO losses SELECT ? WHERE NOT EXISTS"
                    " (SELECT 1 FROM sqlite_sequence WHERE name = 'processes')",
                    DB_ARGS(db_integer(aside.when_ns)));
    return rc < 0 ? error_set(error, rc, "%s", db_message(db)) : 0;
}

int store_connect_blank(struct store *store, struct db **out, struct error *error)
{
    int rc = db_open(store->path, DB_WRITE, out, error);
    if (rc < 0)
        return rc;

    /* This takes the connection off the file. */
    unsigned flags = SQLITE_DESERIALIZE_RESIZEABLE | SQLITE_DESERIALIZE_FREEONCLOSE;
    if (sqlite3_deserialize(db_sqlite(*out), "main", NULL, 0, 0, flags) != SQLITE_OK)
        rc = error_set(error, -EIO, "%s", sqlite3_errmsg(db_sqlite(*out)));
    if (rc == 0)
        rc = schema_migrate(*out, store->schema, error);
    if (rc == 0)
        rc = note_loss(store, *out, error);
    if (rc < 0)
        db_close(*out);
    return rc;
}

/* Makes `writing`, and returns 0 only if all that must precede the first launch is written. */
static int begin_writing(struct store *store, struct error *error)
{
    store->alarms.disk = false;
    int rc = store_connect_writer(store, error);
    if (rc == 0)
        rc = note_loss(store, store->writing, error);
    if (rc < 0) {
        db_close(store->writing);
        store->writing = NULL;
    }
    return rc;
}

static bool may_pass(const struct store *store, int rc)
{
    return rc == -EUCLEAN || (rc < 0 && store->alarms.disk);
}

int store_retry(struct store *store)
{
    struct error ignored;
    int rc = begin_writing(store, &ignored);
    return may_pass(store, rc) ? rc : 0;
}

/* Goes on without a writer. What is there can still be read, since the lock keeps it as it is. */
static void wait_for_disk(struct store *store, const struct error *why)
{
    fault_raise(FAULT_WRITE, "cannot write to %s: %s; launches wait in their processes",
                store->path, why->text);
    store->blank = store_file_bytes(store) == 0;
}

/* Returns -EUCLEAN if the file is certainly damaged. */
static int open_held(struct store *store, struct error *error)
{
    atomic_bool never = false;
    struct error finding;

    store->reading = store_wal_bytes(store) ? DB_READ_STILL : DB_READ_FROZEN;
    int rc = store_check_writable(store, error);
    if (rc == 0)
        rc = begin_writing(store, error);
    if (rc == 0) {
        store->reading = DB_READ;
        fault_clear(FAULT_WRITE, "the database can be written again");
        return 0;
    }
    if (rc == -EUCLEAN && identity_version(store->fd) > store->schema->version)
        return error_set(error, -EPROTONOSUPPORT,
                         "it was written by a newer kstat, and was left as it is: %s", error->text);
    if (rc == -EUCLEAN && store_examine(store, &never, &finding) == -EUCLEAN)
        return -EUCLEAN;
    if (!may_pass(store, rc))
        return rc;
    wait_for_disk(store, error);
    return 0;
}

static int open_once(const char *path, const struct schema *schema, struct store **store,
                     struct error *error)
{
    int rc = store_hold(path, false, schema, store, error);
    return rc < 0 ? rc : open_held(*store, error);
}

int store_open_unattended(const char *path, const struct schema *schema, struct store **out,
                          struct error *error)
{
    struct store *store;
    int rc = open_once(path, schema, &store, error);
    if (rc == -EUCLEAN && store && store->damaged && (rc = set_aside(store, error)) == 0) {
        store_close(store);
        rc = open_once(path, schema, &store, error);
    }
    if (rc < 0)
        return store_refuse(store, path, rc, error);

    struct aside aside;
    if (!fault_get(FAULT_DAMAGED_DATABASE, NULL) && aside_find(store->path, &aside))
        fault_raise(FAULT_DAMAGED_DATABASE,
                    "a damaged database lies set aside as %s: salvage it or remove it", aside.path);
    *out = store;
    return 0;
}

int store_retire(struct store *store, struct error *error)
{
    int rc = store->damaged ? set_aside(store, error) : 0;
    if (rc < 0)
        return store_refuse(store, store->path, rc, error);
    store_close(store);
    return 0;
}
