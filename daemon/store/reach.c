#include "daemon/store/reach.h"

/* Looks at the cells in the hour of `edge_ns` whose deleted launches may lie in the window. */
static int widen_near(const struct idmap *tracks, struct db *db, int64_t edge_ns,
                      struct window *window)
{
    int64_t first_minute = minute_of(edge_ns) / MINUTES_PER_HOUR * MINUTES_PER_HOUR;
    struct window asked = *window;
    struct db_rows rows = db_query(
        db,
        "SELECT c.track_id, c.minute, c.hourly, min(r.first_ns), max(r.last_ns)"
        " FROM cells AS c INDEXED BY cells_by_minute CROSS JOIN cells AS r"
        " ON r.track_id = c.track_id AND r.hourly = c.hourly AND r.minute"
        "  BETWEEN iif(c.hourly, ?1, c.minute) AND iif(c.hourly, ?1 + 59, c.minute)"
        " WHERE c.minute BETWEEN ?1 AND ?1 + 59 AND c.shed_until_ns >= ?2"
        " AND c.first_ns < ?3 GROUP BY c.id",
        DB_ARGS(db_integer(first_minute), db_integer(asked.since_ns), db_integer(asked.until_ns)));
    while (db_next(&rows)) {
        if (!idmap_get(tracks, (uint64_t)db_integer_at(&rows, 0)))
            continue;
        bool hourly = db_integer_at(&rows, 2) > 0;
        int64_t from = hourly ? first_minute : db_integer_at(&rows, 1);
        int64_t to = from + (hourly ? MINUTES_PER_HOUR : 1);
        if (db_integer_at(&rows, 3) < asked.since_ns)
            window->since_ns = min_i64(window->since_ns, minute_start_ns(from));
        if (db_integer_at(&rows, 4) >= asked.until_ns)
            window->until_ns = max_i64(window->until_ns, minute_start_ns(to));
    }
    return db_done(&rows, 0);
}

static int widen_once(const struct selection *selection, struct db *db, struct window *window)
{
    struct idmap tracks = {0};
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < selection->track_count; i++)
        rc = idmap_put(&tracks, (uint64_t)selection->tracks[i].id, 1);
    if (rc == 0 && window->since_ns > 0)
        rc = widen_near(&tracks, db, window->since_ns, window);
    if (rc == 0 && window->until_ns < INT64_MAX)
        rc = widen_near(&tracks, db, window->until_ns - 1, window);
    idmap_free(&tracks);
    return rc;
}

/* A wider window selects more, whose rollups it may cut in turn. It stops at the hour. */
static int select_widened(struct selection *selection, struct reach *reach, struct db *db,
                          struct filter filter, const struct vantage *vantage)
{
    while (selection->window.since_ns < selection->window.until_ns) {
        struct window window = selection->window;
        int rc = widen_once(selection, db, &window);
        if (rc < 0 || memcmp(&window, &selection->window, sizeof(window)) == 0)
            return rc;

        reach->widened = true;
        filter.since_ns = window.since_ns;
        filter.until_ns = window.until_ns;
        filter.window_ns = FILTER_ANY;
        selection_free(selection);
        rc = selection_load(selection, db, &filter, vantage);
        if (rc < 0)
            return rc;
    }
    return 0;
}

static int add_track(struct reach *reach, struct db *db, int64_t track_id, struct window window)
{
    struct db_rows rows =
        db_query(db,
                 "SELECT max(shed_until_ns), max(hourly) FROM cells WHERE track_id = ?"
                 " AND minute BETWEEN ? AND ? AND shed_until_ns >= ? AND first_ns < ?",
                 DB_ARGS(db_integer(track_id), db_integer(minute_of(window.since_ns)),
                         db_integer(minute_of(window.until_ns - 1)), db_integer(window.since_ns),
                         db_integer(window.until_ns)));
    if (db_next(&rows) && db_integer_at(&rows, 0) >= 0) {
        reach->exportable_from_ns = max_i64(reach->exportable_from_ns, db_integer_at(&rows, 0) + 1);
        if (reach->resolution != RESOLUTION_HOUR)
            reach->resolution = db_integer_at(&rows, 1) > 0 ? RESOLUTION_HOUR : RESOLUTION_MINUTE;
    }
    return db_done(&rows, 0);
}

/* A window with no start asks for all that is kept, and what has had its time is not missing from
 * that. */
static int add_expired(struct reach *reach, struct db *db, int64_t uid, struct window window)
{
    struct db_rows rows = db_query(
        db, "SELECT max(expired_until_ns), max(early_ns) FROM holdings WHERE ?1 OR uid = ?2",
        DB_ARGS(db_integer(uid == FILTER_ANY), db_integer(uid)));
    if (db_next(&rows)) {
        reach->expired_until_ns = db_integer_at(&rows, 0);
        reach->expired_in_window = window.since_ns <= reach->expired_until_ns &&
                                   (window.since_ns > 0 || db_integer_at(&rows, 1) >= 0);
    }
    return db_done(&rows, 0);
}

int reach_select(struct selection *selection, struct reach *reach, struct reader *reader,
                 const struct filter *filter, const struct vantage *vantage, bool widen)
{
    *reach = (struct reach){.exportable_from_ns = UNKNOWN, .expired_until_ns = UNKNOWN};
    int rc = selection_load(selection, reader->db, filter, vantage);
    if (rc == 0 && widen)
        rc = select_widened(selection, reach, reader->db, *filter, vantage);

    struct window window = selection->window;
    for (size_t i = 0; rc == 0 && i < selection->track_count && window.since_ns < window.until_ns;
         i++) {
        rc = reader_renew(reader);
        if (rc == 0)
            rc = add_track(reach, reader->db, selection->tracks[i].id, window);
    }
    return rc < 0 ? rc : add_expired(reach, reader->db, filter->uid, window);
}
