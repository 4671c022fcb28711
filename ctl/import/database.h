/* The input as an SQLite database that anyone may have made.
 *
 * Only stored columns of ordinary tables are read. Nothing that the file defines is run: no view,
 * trigger, virtual table or generated column. Time and rows are bounded by the size of the file.
 * Failures have the codes of a format's read(). */
#ifndef CTL_IMPORT_DATABASE_H
#define CTL_IMPORT_DATABASE_H

#include <sqlite3.h>

#include "ctl/input/input.h"

struct database {
    sqlite3 *db;
    struct error *error;
    uint32_t application_id;
    int copy; /* the temporary file of an input that was gzipped or piped, or -1 */
    int64_t size;
    int64_t missing; /* bytes that the header promises beyond `size` */
    int64_t deadline_ns;
};

/* SELECT of some columns of one table. */
struct selection {
    const char *table;
    const char *const *columns; /* one that the table lacks is NULL in every row */
    size_t count;               /* at most 64 */
    const char *key;            /* if set, only rows where this column is the bound parameter */
};

struct cursor {
    sqlite3_stmt *statement; /* NULL, with no rows, if the table or its key is absent */
    const char *table;
    uint64_t present; /* a bit for each column that the table has */
    int64_t row;      /* from 1 */
};

bool database_recognizes(const char *head, size_t len);

/* Close it either way. */
int database_open(struct database *database, struct input *input, struct error *error);
void database_close(struct database *database);

/* Returns 1, 0 or a failure. */
int database_has_table(struct database *database, const char *pattern);

/* Close the cursor either way. */
int database_select(struct database *database, const struct selection *selection,
                    struct cursor *cursor);
void cursor_close(struct cursor *cursor);

/* Returns 1 on a row, 0 after the last, or a failure. */
int database_next(struct database *database, struct cursor *cursor);

/* Starts the cursor again, for another value of its key. */
void cursor_seek(struct cursor *cursor, int64_t key);

/* `otherwise` unless the column holds an integer. */
int64_t cursor_integer(const struct cursor *cursor, int column, int64_t otherwise);

/* "" for NULL. It lasts until the cursor moves. */
const char *cursor_text(const struct cursor *cursor, int column, size_t *len);

/* -ENODATA if the file is cut off, even though all that was asked of it could be read. */
int database_check_whole(const struct database *database);

#endif
