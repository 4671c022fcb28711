/* The database's version, and the steps from each version to the next. */
#ifndef DAEMON_STORE_SCHEMA_H
#define DAEMON_STORE_SCHEMA_H

#include "daemon/store/db.h"
#include "proto/record.h"

struct schema {
    const char *const *steps; /* steps[n] takes a database from version n to n + 1 */
    int version;
};

/* The files in sql/, compiled in. */
extern const struct schema kstat_schema;

/* The version of the database, 0 if it is empty. A newer one than `schema` is refused. */
int schema_check(struct db *db, const struct schema *schema, int *version, struct error *error);

/* Takes the steps that are missing. Each is a transaction, so a crash leaves a whole version. */
int schema_migrate(struct db *db, const struct schema *schema, struct error *error);

#endif
