/* What store.c and store_unattended.c share. */
#ifndef DAEMON_STORE_STORE_STATE_H
#define DAEMON_STORE_STORE_STATE_H

#include <limits.h>

#include "daemon/store/store.h"

struct store {
    char path[PATH_MAX];
    int fd; /* holds the lock. Closing it drops SQLite's locks too, so it is closed last */
    const struct schema *schema;
    bool read_only;
    bool created; /* so a WAL beside it is of a database that somebody removed */
    enum db_access reading;
    bool blank; /* there was no room to make the database, so readers get an empty one in memory */
    struct db *writing;

    struct db_alarms alarms; /* of all its connections */
    atomic_bool damaged;
    struct error damage; /* what was found */
};

/* Opens the file, and unless it is `read_only` creates and locks it. Sets `out` on failure too. */
int store_hold(const char *path, bool read_only, const struct schema *schema, struct store **out,
               struct error *error);

/* Makes `writing`, and leaves it NULL on failure. The file has passed store_check_writable(). */
int store_connect_writer(struct store *store, struct error *error);

/* Returns 0 if the file is ours or new. */
int store_check_writable(struct store *store, struct error *error);

int store_connect_blank(struct store *store, struct db **out, struct error *error);

/* Closes a store that could not be opened, which may be NULL, and says so. Returns `rc`. */
int store_refuse(struct store *store, const char *path, int rc, struct error *error);

#endif
