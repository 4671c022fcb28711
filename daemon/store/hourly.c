#include "daemon/store/hourly.h"

#include <stdlib.h>

#include "daemon/store/segment.h"
#include "daemon/store/unsent.h"

struct folding {
    int64_t track_id;
    int64_t hour;
    struct cells cells; /* `damaged` is set in those whose segments could not be read */
    struct buf segment;
};

static int prepare(struct folding *folding, struct reader *reader)
{
    struct tally tally = {0};
    int rc = cells_of_hour(reader->db, folding->track_id, folding->hour, &folding->cells);
    if (rc == 0)
        rc = reader_tally_hour(reader, folding->track_id, folding->hour, &tally);

    bool hour_damaged = reader->damaged.count > 0;
    for (size_t i = 0; rc == 0 && i < folding->cells.count; i++) {
        struct cell *cell = &folding->cells.items[i];
        size_t damaged = reader->damaged.count;
        rc = reader_tally_segments(reader, cell->id, &tally);
        cell->damaged |= reader->damaged.count > damaged || (hour_damaged && cell->hourly);
    }
    if (rc == 0)
        rc = folding->cells.count ? segment_encode(&reader->codec.packer, &tally, &folding->segment)
                                  : -ESTALE;
    tally_free(&tally);
    return rc;
}

static int save(void *argument, struct db *db)
{
    const struct folding *folding = argument;
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < folding->cells.count; i++) {
        const struct cell *cell = &folding->cells.items[i];
        rc = unsent_fold(db, cell);
        if (rc == 0)
            rc =
                db_run(db, "DELETE FROM segments WHERE cell_id = ?", DB_ARGS(db_integer(cell->id)));
        if (rc == 0)
            rc = db_run(db,
                        "UPDATE cells SET hourly = hourly OR rollup_bytes > 0, rollup_bytes = 0,"
                        " damaged = ? WHERE id = ?",
                        DB_ARGS(db_integer(cell->damaged), db_integer(cell->id)));
    }
    if (rc == 0)
        rc = db_run(db, "DELETE FROM hours WHERE track_id = ? AND hour = ?",
                    DB_ARGS(db_integer(folding->track_id), db_integer(folding->hour)));
    if (rc < 0)
        return rc;
    return db_run(db,
                  "INSERT INTO hours (track_id, hour, uid, data)"
                  " SELECT track_id, ?2, uid, ?3 FROM cells WHERE id = ?1",
                  DB_ARGS(db_integer(folding->cells.items[0].id), db_integer(folding->hour),
                          db_blob(folding->segment.data, folding->segment.len)));
}

int hourly_fold(struct editor *editor, int64_t track_id, int64_t hour)
{
    struct folding folding = {track_id, hour, .cells = {0}};
    int rc = editor_begin(editor);
    if (rc == 0)
        rc = prepare(&folding, &editor->reader);
    rc = editor_end(editor, rc, save, &folding);
    free(folding.cells.items);
    buf_free(&folding.segment);
    return rc;
}
