#include "daemon/store/blinds.h"

#include <stdlib.h>

static int add_hole(struct idle_sweep *sweep, int64_t first_ns, int64_t last_ns, int64_t over_ns)
{
    int64_t until_ns = last_ns == HOLE_OPEN ? over_ns : last_ns + 1;
    return idle_add_blind(sweep, (struct blind){first_ns, until_ns, over_ns});
}

int blinds_of_holes(struct idle_sweep *sweep, struct db *db, const struct selected_process *owner,
                    int64_t since_ns)
{
    const struct hole_sum *goodbye = &owner->holes[HOLE_NO_GOODBYE];
    int64_t over_ns = process_over_ns(owner);
    int rc = goodbye->processes ? add_hole(sweep, goodbye->first_ns, HOLE_OPEN, over_ns) : 0;

    /* A graph that is recorded as one launch covers its kernels. */
    struct db_rows rows =
        db_query(db,
                 "SELECT first_ns, last_ns FROM holes"
                 " WHERE process_id = ? AND cause != ? AND last_ns >= ? AND first_ns < ?",
                 DB_ARGS(db_integer(owner->process.id), db_integer(HOLE_GRAPH_LEVEL),
                         db_integer(since_ns), db_integer(sweep->span.until_ns)));
    while (rc == 0 && db_next(&rows))
        rc = add_hole(sweep, db_integer_at(&rows, 0), db_integer_at(&rows, 1), over_ns);
    return db_done(&rows, rc);
}

int blinds_of_shed(struct idle_sweep *sweep, struct db *db, const struct track *track,
                   int64_t *shed_until_ns)
{
    int64_t longest_ns = selection_owner(track)->longest_ns;
    int64_t from_ns = max_i64(sweep->span.since_ns - longest_ns, 0);
    struct db_rows rows =
        db_query(db,
                 "SELECT first_ns, shed_until_ns, end_ns FROM cells WHERE track_id = ?"
                 " AND minute BETWEEN ? AND ? AND shed_until_ns >= 0",
                 DB_ARGS(db_integer(track->id), db_integer(minute_of(from_ns)),
                         db_integer(minute_of(sweep->span.until_ns))));
    int rc = 0;
    while (rc == 0 && db_next(&rows)) {
        int64_t last_ns = db_integer_at(&rows, 1);
        int64_t end_ns = min_i64(db_integer_at(&rows, 2), add_saturated(last_ns, longest_ns));
        *shed_until_ns = max_i64(*shed_until_ns, last_ns);
        rc = idle_add_blind(sweep, (struct blind){db_integer_at(&rows, 0), end_ns, 0});
    }
    return db_done(&rows, rc);
}

int blinds_of_damage(struct idle_sweep *sweep, struct reader *reader, const struct idmap *tracks)
{
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < reader->damaged.capacity; i++) {
        if (!reader->damaged.slots[i].key)
            continue;
        struct db_rows rows = db_query(reader->db,
                                       "SELECT track_id, chunks.first_ns, chunks.last_ns, end_ns"
                                       " FROM chunks JOIN cells ON cells.id = cell_id"
                                       " WHERE chunks.id = ?",
                                       DB_ARGS(db_integer((int64_t)reader->damaged.slots[i].key)));
        if (db_next(&rows) && idmap_get(tracks, (uint64_t)db_integer_at(&rows, 0)))
            rc = add_hole(sweep, db_integer_at(&rows, 1), db_integer_at(&rows, 2),
                          db_integer_at(&rows, 3));
        rc = db_done(&rows, rc);
    }
    return rc;
}

int blinds_find_life(struct db *db, const struct track *track, struct window *life)
{
    const struct selected_process *owner = selection_owner(track);
    int64_t first_ns = UNKNOWN;
    int rc = db_value_of(db,
                         "SELECT min((SELECT first_ns FROM cells WHERE track_id = tracks.id"
                         " AND first_ns >= 0 ORDER BY minute LIMIT 1))"
                         " FROM tracks WHERE process_id = ?",
                         DB_ARGS(db_integer(owner->process.id)), &first_ns);
    *life = first_ns == UNKNOWN ? (struct window){INT64_MAX, INT64_MAX}
                                : (struct window){first_ns, process_over_ns(owner)};
    return rc;
}

static int by_start(const void *a, const void *b)
{
    return COMPARE(((const struct window *)a)->since_ns, ((const struct window *)b)->since_ns);
}

int blinds_of_imports(struct idle_sweep *sweep, struct reader *reader, const struct track *tracks,
                      size_t count)
{
    struct window *lives = calloc(count, sizeof(*lives));
    int rc = lives ? 0 : -ENOMEM;
    for (size_t i = 0; rc == 0 && i < count; i++) {
        rc = reader_renew(reader);
        if (rc == 0)
            rc = blinds_find_life(reader->db, &tracks[i], &lives[i]);
    }
    if (rc == 0)
        qsort(lives, count, sizeof(*lives), by_start);

    int64_t traced_ns = 0;
    for (size_t i = 0; rc == 0 && i < count; i++) {
        rc = idle_add_blind(sweep, (struct blind){traced_ns, lives[i].since_ns, 0});
        traced_ns = max_i64(traced_ns, lives[i].until_ns);
    }
    free(lives);
    return rc < 0 ? rc : idle_add_blind(sweep, (struct blind){traced_ns, INT64_MAX, 0});
}
