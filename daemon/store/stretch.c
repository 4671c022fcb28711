#include "daemon/store/stretch.h"

#include <stdlib.h>

#include "base/array.h"
#include "daemon/store/cell_walk.h"

enum {
    READ_ENOUGH = 1,
    BLANKS_MAX = 64 * 1024,
};

/* Takes the cell's chunks from the last, and sets the window's start if they use up `left`. One
 * that the window's end cuts may have next to nothing in the window, so it is not counted. */
static int take_chunks(struct reader *reader, const struct cell *cell, int64_t *left,
                       struct window *window)
{
    struct chunk_refs chunks = {0};
    int rc = chunks_of_cell(reader->db, cell, &chunks);
    *left -= CELL_COST;
    for (size_t i = chunks.count; rc == 0 && i-- > 0;) {
        if (chunks.items[i].last_ns >= window->until_ns)
            continue;
        *left -= chunks.items[i].launches;
        if (*left <= 0) {
            window->since_ns = max_i64(window->since_ns, chunks.items[i].first_ns);
            break;
        }
    }
    free(chunks.items);
    return rc;
}

int stretch_find(struct reader *reader, const struct track *track, int64_t launches,
                 struct window *window, bool *shed)
{
    int64_t minute = minute_of(window->until_ns - 1);
    *shed = false;
    while (launches > 0) {
        struct cell cell = {0};
        int rc = reader_renew(reader);
        if (rc == 0)
            rc = cell_find_last(reader->db, track->id, minute_of(window->since_ns), minute, &cell);
        if (rc == 0 && cell.id)
            rc = take_chunks(reader, &cell, &launches, window);
        if (rc < 0 || !cell.id)
            return rc;
        if (cell.shed_until_ns >= window->since_ns && cell.first_ns < window->until_ns) {
            window->since_ns = min_i64(cell.shed_until_ns + 1, window->until_ns);
            *shed = true;
            return 0;
        }
        minute = cell.minute - 1;
    }
    window->since_ns = max_i64(window->since_ns, minute_start_ns(minute + 1));
    return 0;
}

struct reading {
    struct reader *reader;
    struct window window;
    int64_t left;
    stretch_fn *each;
    void *context;
};

static int read_cell(void *context, struct cell *cell)
{
    struct reading *reading = context;
    struct reader *reader = reading->reader;
    struct scan scan = {.window = reading->window, .every_kernel = true};
    size_t damaged = reader->damaged.count;
    int rc;
    do {
        rc = reader_renew(reader);
        if (rc == 0)
            rc = cell_reload(reader->db, cell);
        if (rc == 0)
            rc = cell_walk_scan(reader, cell, &scan);

        bool overtaken = cell->shed_until_ns >= reading->window.since_ns;
        reader->overtaken |= overtaken;
        reading->left -= (int64_t)scan.slice.count;
        if (rc == 0)
            rc = reading->each(reading->context, &scan.slice,
                               !overtaken && reader->damaged.count == damaged);
    } while (rc == 0 && scan.goes_on && reading->left > 0);
    scan_free(&scan);
    return rc == 0 && reading->left <= 0 ? READ_ENOUGH : rc;
}

int stretch_read(struct reader *reader, const struct track *track, struct window window,
                 int64_t launches, stretch_fn *each, void *context)
{
    struct reading reading = {reader, window, launches, each, context};
    int rc = cell_walk(reader, track->id, window, read_cell, &reading);
    return rc < 0 ? rc : 0;
}

int blanks_load(struct db *db, const struct process *process, struct window window,
                struct blanks *out)
{
    struct db_rows rows = db_query(
        db,
        "SELECT first_ns, last_ns FROM holes"
        " WHERE process_id = ? AND last_ns >= ? AND first_ns < ? ORDER BY first_ns",
        DB_ARGS(db_integer(process->id), db_integer(window.since_ns), db_integer(window.until_ns)));
    while (db_next(&rows)) {
        struct window hole = {db_integer_at(&rows, 0), add_saturated(db_integer_at(&rows, 1), 1)};
        if (out->count == BLANKS_MAX) {
            out->items[out->count - 1].until_ns = INT64_MAX;
            break;
        }
        if (array_reserve(&out->items, &out->capacity, out->count + 1, sizeof(hole)) < 0)
            return db_done(&rows, -ENOMEM);
        out->items[out->count++] = hole;
    }
    return db_done(&rows, 0);
}

bool blanks_touch(struct blanks *blanks, int64_t from_ns, int64_t to_ns)
{
    while (blanks->passed < blanks->count && blanks->items[blanks->passed].until_ns <= from_ns)
        blanks->passed++;
    return blanks->passed < blanks->count && blanks->items[blanks->passed].since_ns <= to_ns;
}
