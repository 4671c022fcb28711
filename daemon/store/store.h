/* The database file: making sure that it is ours, holding it against a second daemon, and
 * connecting to it. Any thread may use an open store. */
#ifndef DAEMON_STORE_STORE_H
#define DAEMON_STORE_STORE_H

#include "daemon/store/schema.h"

struct store;

/* For writing, creates or migrates the database. Read-only, it changes nothing and may stand beside
 * a daemon that writes. A file that is foreign or newer is refused as it was found. */
int store_open(const char *path, bool read_only, const struct schema *schema, struct store **out,
               struct error *error);

/* The same for a service. A damaged file is set aside for a new one. On a disk that is full or
 * failing, the store opens with no connection that writes. */
int store_open_unattended(const char *path, const struct schema *schema, struct store **out,
                          struct error *error);

/* Whether SQLite has complained of damage, on any connection, since store_examine() last began. */
bool store_is_suspect(const struct store *store);

/* Whether store_examine() has found that it is. Nothing more should then be done to the file. */
bool store_is_damaged(const struct store *store);

/* These two can take long, and one thread calls them. The first returns as damage_find() does. The
 * second, for a store that could not write, returns 0 once opening it anew is worth while. */
int store_examine(struct store *store, atomic_bool *interrupted, struct error *error);
int store_retry(struct store *store);

/* Closes it, also on failure, and sets the file aside if store_examine() found it damaged. */
int store_retire(struct store *store, struct error *error);

/* All its readers' connections are closed. */
void store_close(struct store *store);

/* The one connection that writes, which belongs to the store; NULL if there is none. */
struct db *store_writing(struct store *store);

/* A connection that only reads, which the caller closes. */
int store_connect(struct store *store, struct db **out, struct error *error);

/* Whether a daemon is taking launches. If not, no process in the database can still be running. */
bool store_is_live(const struct store *store);

const char *store_path(const struct store *store);
int64_t store_file_bytes(const struct store *store);
int64_t store_wal_bytes(const struct store *store);

#endif
