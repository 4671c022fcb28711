#include "daemon/store/purge.h"

#include <stdlib.h>

#include "daemon/store/editor.h"
#include "daemon/store/purge_hour.h"
#include "daemon/store/removal.h"

/* One job of the writer, which may be applied more than once: only `next` is written by it. */
struct purging {
    const struct process *process;
    struct window window;
    int64_t track_id;
    int64_t rows_max;
    struct progress {
        int64_t minute;
        bool counted; /* the hour that is being worked on, or the whole process */
        bool more;
        struct purge_count count;
    } last, next;
};

static int64_t next_hour_start(const struct cells *cells)
{
    return (cells->items->minute / MINUTES_PER_HOUR + 1) * MINUTES_PER_HOUR;
}

static int count_all(struct db *db, int64_t process_id, struct purge_count *count)
{
    int64_t launches;
    int rc = db_value_of(db,
                         "SELECT ifnull(sum(launches), 0) FROM tracks CROSS JOIN cells"
                         " ON tracks.id = track_id WHERE process_id = ?",
                         DB_ARGS(db_integer(process_id)), &launches);
    count->launches += rc == 0 ? launches : 0;
    return rc;
}

static int preview_track(struct reader *reader, int64_t track_id, struct window window,
                         struct purge_count *count)
{
    struct cells cells = {0};
    int rc = 0;
    for (int64_t minute = minute_of(window.since_ns); rc == 0; minute = next_hour_start(&cells)) {
        cells.count = 0;
        rc = reader_renew(reader);
        if (rc == 0)
            rc = cells_of_next_hour(reader->db, track_id, minute, minute_of(window.until_ns - 1),
                                    &cells);
        if (rc < 0 || cells.count == 0)
            break;
        rc = purge_hour_count(reader, &cells, window, count);
    }
    free(cells.items);
    return rc;
}

int purge_preview(struct reader *reader, const struct selection *selection,
                  const struct selected_process *owner, struct purge_count *count)
{
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < owner->track_count; i++)
        rc = preview_track(reader, selection->tracks[owner->first_track + i].id, selection->window,
                           count);
    return rc;
}

static int announce(const struct purging *purging, struct db *db)
{
    return db_run(db, "UPDATE holdings SET purges = purges + 1 WHERE uid = ?",
                  DB_ARGS(db_integer(purging->process->uid)));
}

static int step_track(void *argument, struct db *db)
{
    struct purging *purging = argument;
    struct progress *next = &purging->next;
    struct reader reader = {.db = db};
    struct cells cells = {0};
    int64_t changes = db_changes(db);

    *next = purging->last;
    int rc = cells_of_next_hour(db, purging->track_id, next->minute,
                                minute_of(purging->window.until_ns - 1), &cells);
    next->more = cells.count > 0;
    if (rc == 0 && next->more && !next->counted)
        rc = purge_hour_count(&reader, &cells, purging->window, &next->count);
    if (rc == 0 && next->more)
        rc = purge_hour_step(&reader, &cells, purging->window, purging->rows_max);
    next->counted = rc > 0;
    if (rc == 0 && next->more)
        next->minute = next_hour_start(&cells);
    free(cells.items);
    reader_free(&reader);
    if (rc < 0)
        return rc;
    return db_changes(db) == changes ? 0 : announce(purging, db);
}

static int step_process(void *argument, struct db *db)
{
    struct purging *purging = argument;
    struct progress *next = &purging->next;
    *next = purging->last;
    int rc = next->counted ? 0 : count_all(db, purging->process->id, &next->count);
    next->counted = true;
    if (rc == 0)
        rc = removal_step_process(db, purging->process->id, HOLE_PURGED, purging->rows_max);
    next->more = rc > 0;
    return rc < 0 ? rc : announce(purging, db);
}

static int run_steps(struct writer *writer, writer_fn *step, struct purging *purging)
{
    int rc;
    do {
        purging->rows_max = editor_rows_max(writer);
        rc = writer_call(writer, step, purging);
        if (rc == 0)
            purging->last = purging->next;
    } while (rc == 0 && purging->last.more);
    return rc;
}

static int check_spent(void *argument, struct db *db)
{
    struct purging *purging = argument;
    return removal_is_spent(db, purging->process->id, &purging->next.more);
}

int purge_process(struct writer *writer, const struct selection *selection,
                  const struct selected_process *owner, struct purge_count *count)
{
    struct purging purging = {&owner->process, selection->window, .last.count = *count};
    bool whole = window_is_all(selection->window);
    int rc = 0;
    for (size_t i = 0; rc == 0 && !whole && i < owner->track_count; i++) {
        purging.track_id = selection->tracks[owner->first_track + i].id;
        purging.last.minute = minute_of(selection->window.since_ns);
        rc = run_steps(writer, step_track, &purging);
    }

    /* One that has ended and has lost its last launch goes too. */
    if (rc == 0 && !whole && purging.last.count.launches > count->launches) {
        rc = writer_call(writer, check_spent, &purging);
        whole = purging.next.more;
    }
    if (rc == 0 && whole)
        rc = run_steps(writer, step_process, &purging);
    *count = purging.last.count;
    return rc;
}
