#include "daemon/store/editor.h"

enum {
    WAL_BYTES_A_ROW = 32 * 1024,
    ROWS_MAX = 1024,
};

struct guarded_save {
    int64_t purges;
    writer_fn *save;
    void *argument;
};

static int count_purges(struct db *db, int64_t *purges)
{
    return db_value_of(db, "SELECT ifnull(sum(purges), 0) FROM holdings", NULL, purges);
}

int editor_begin(struct editor *editor)
{
    idmap_clear(&editor->reader.damaged);
    int rc = db_run(editor->reader.db, "BEGIN", NULL);
    return rc < 0 ? rc : count_purges(editor->reader.db, &editor->purges);
}

static int save_unless_purged(void *argument, struct db *db)
{
    const struct guarded_save *guarded = argument;
    int64_t purges;
    int rc = count_purges(db, &purges);
    if (rc < 0)
        return rc;
    return purges == guarded->purges ? guarded->save(guarded->argument, db) : -ESTALE;
}

int editor_end(struct editor *editor, int rc, writer_fn *save, void *argument)
{
    db_rollback(editor->reader.db);
    if (rc < 0 || !save)
        return rc;
    return writer_call(editor->writer, save_unless_purged,
                       &(struct guarded_save){editor->purges, save, argument});
}

int64_t editor_rows_max(struct writer *writer)
{
    return min_i64(writer_room(writer).wal / WAL_BYTES_A_ROW, ROWS_MAX);
}
