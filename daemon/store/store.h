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

/* All its readers' connections are closed. */
void store_close(struct store *store);

/* The one connection that writes, which belongs to the store; NULL if it is read-only. */
struct db *store_writing(struct store *store);

/* A connection that only reads, which the caller closes. */
int store_connect(struct store *store, struct db **out, struct error *error);

/* Whether a daemon is taking launches. If not, no process in the database can still be running. */
bool store_is_live(const struct store *store);

const char *store_path(const struct store *store);
int64_t store_file_bytes(const struct store *store);
int64_t store_wal_bytes(const struct store *store);

#endif
