#include "daemon/store/damage.h"

#include <errno.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"

/* Whether the system has refused a read of the file or of its WAL. */
static bool has_failed_to_read(struct db *db)
{
    static const int kinds[] = {SQLITE_FCNTL_FILE_POINTER, SQLITE_FCNTL_JOURNAL_POINTER};
    for (size_t i = 0; i < ARRAY_LEN(kinds); i++) {
        sqlite3_file *file = NULL;
        int cause = 0;
        sqlite3_file_control(db_sqlite(db), "main", kinds[i], &file);
        if (file && file->pMethods)
            file->pMethods->xFileControl(file, SQLITE_FCNTL_LAST_ERRNO, &cause);
        if (cause)
            return true;
    }
    return false;
}

/* A page that could not be had is reported like a flaw, with SQLite's code for the reason. */
static bool tells_of_a_failure(const char *report)
{
    static const char words[] = "error code=";
    const char *code = strstr(report, words);
    return code && (strtol(code + strlen(words), NULL, 10) & 0xff) != SQLITE_CORRUPT;
}

int damage_find(struct db *db, struct error *error)
{
    struct db_rows rows = db_query(db, "PRAGMA integrity_check(1)", NULL);
    const char *report = db_next(&rows) ? db_text_at(&rows, 0) : NULL;
    int rc = 0;
    if (report && strcmp(report, "ok") != 0) {
        const char *last_line = strrchr(report, '\n');
        rc = error_set(error, tells_of_a_failure(report) ? -EIO : -EUCLEAN, "%s",
                       last_line ? last_line + 1 : report);
    } else if (rows.status < 0) {
        rc = error_set(error, rows.status, "%s", db_message(db));
    }
    (void)db_done(&rows, 0);

    if (rc == -EUCLEAN && has_failed_to_read(db))
        return error_set(error, -EIO, "the disk fails to read it");
    return rc;
}
