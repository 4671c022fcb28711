#include "daemon/store/schema.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "daemon/log.h"

int schema_check(struct db *db, const struct schema *schema, int *version, struct error *error)
{
    int64_t found;
    int rc = db_value_of(db, "PRAGMA user_version", NULL, &found);
    if (rc < 0)
        return error_set(error, rc, "%s", db_message(db));
    if (found < 0 || found > schema->version)
        return error_set(error, -EPROTONOSUPPORT,
                         "it was written by a newer kstat (schema version %" PRId64
                         ", and this one knows up to %d): upgrade kstat, or choose another --db",
                         found, schema->version);
    *version = (int)found;
    return 0;
}

/* The marks are written in the step's own transaction: no file is ever ours without them. */
static int take_step(struct db *db, const char *step, int version)
{
    char marks[96];
    (void)snprintf(marks, sizeof(marks), "PRAGMA application_id = %d; PRAGMA user_version = %d",
                   DATABASE_APPLICATION_ID, version);

    /* auto_vacuum can only be chosen before the first page is written. */
    int rc = db_script(db, version == 1 ? "BEGIN; PRAGMA auto_vacuum = INCREMENTAL" : "BEGIN");
    if (rc == 0)
        rc = db_script(db, marks);
    if (rc == 0)
        rc = db_script(db, step);
    if (rc == 0)
        rc = db_script(db, "COMMIT");
    db_rollback(db);
    return rc;
}

int schema_migrate(struct db *db, const struct schema *schema, struct error *error)
{
    int found = 0;
    int rc = schema_check(db, schema, &found, error);
    if (rc < 0)
        return rc;

    for (int version = found; version < schema->version; version++) {
        rc = take_step(db, schema->steps[version], version + 1);
        if (rc < 0)
            return error_set(error, rc, "cannot bring it to schema version %d: %s", version + 1,
                             db_message(db));
    }
    if (found > 0 && found < schema->version)
        log_line(LOG_LEVEL_INFO, "migrated the database from schema version %d to %d", found,
                 schema->version);
    return 0;
}
