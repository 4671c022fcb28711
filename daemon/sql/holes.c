/* The view `holes`: the stretches of each process that are not whole, and that touch the window. */
#include <stdlib.h>

#include "base/array.h"
#include "base/hash.h"
#include "daemon/sql/view.h"

struct numbered_hole {
    int64_t number; /* among its process's */
    struct hole hole;
};

/* The holes of one process at a time. */
struct walk {
    size_t next_process;
    struct numbered_hole *held;
    size_t count;
    size_t capacity;
    size_t given;
};

static void free_walk(void *state)
{
    free(((struct walk *)state)->held);
}

static int hold(struct walk *walk, int64_t number, struct hole hole)
{
    int rc = array_reserve(&walk->held, &walk->capacity, walk->count + 1, sizeof(*walk->held));
    if (rc == 0)
        walk->held[walk->count++] = (struct numbered_hole){number, hole};
    return rc;
}

static int load(struct walk *walk, struct db *db, const struct selected_process *owner,
                struct window window)
{
    struct db_rows rows = db_query(
        db, "SELECT first_ns, last_ns, dropped, cause, number FROM holes WHERE process_id = ?",
        DB_ARGS(db_integer(owner->process.id)));
    int rc = 0;
    while (rc == 0 && db_next(&rows)) {
        struct hole hole = selection_hole_at(&rows, owner);
        if (window_touches(window, hole.first_ns, hole.last_ns))
            rc = hold(walk, db_integer_at(&rows, 4), hole);
    }
    rc = db_done(&rows, rc);

    /* This one is not stored, but follows from the state of the process. */
    const struct hole_sum *last = &owner->holes[HOLE_NO_GOODBYE];
    if (rc < 0 || !last->processes)
        return rc;
    return hold(walk, INT64_MIN, (struct hole){last->first_ns, last->last_ns, 0, HOLE_NO_GOODBYE});
}

static int start(struct sql_scan *scan)
{
    (void)scan;
    return 0;
}

static int next(struct sql_scan *scan)
{
    struct walk *walk = scan->state;
    const struct selection *selection = scan->session->selection;
    struct reader *reader = scan->session->reader;
    struct sql_range ids = scan->narrowing.first;

    while (walk->given == walk->count) {
        if (walk->next_process == selection->process_count)
            return 0;
        const struct selected_process *owner = &selection->processes[walk->next_process++];
        if (owner->process.id < ids.low || owner->process.id > ids.high ||
            !sql_narrowing_admits(&scan->narrowing, &owner->process, NULL))
            continue;
        walk->given = walk->count = 0;
        scan->row.process = &owner->process;
        int rc = reader_renew(reader);
        if (rc == 0)
            rc = load(walk, reader->db, owner, selection->window);
        if (rc < 0)
            return rc;
    }
    scan->bytes = walk->capacity * sizeof(*walk->held);
    scan->row.hole = &walk->held[walk->given++].hole;
    return 1;
}

static uint64_t identify(const struct sql_scan *scan)
{
    const struct walk *walk = scan->state;
    int64_t key[] = {scan->row.process->id, walk->held[walk->given - 1].number};
    return XXH3_64bits(key, sizeof(key));
}

const struct sql_view sql_holes = {
    .name = "holes",
    .columns = "process_id uid pid job rank cause first_ns last_ns dropped",
    .rows = 1000,
    .keyed = true,
    .state_size = sizeof(struct walk),
    .start = start,
    .next = next,
    .identify = identify,
    .free_state = free_walk,
};
