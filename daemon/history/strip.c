#include "daemon/history/strip.h"

#include <assert.h>
#include <stdlib.h>

#include "proto/history.h"

struct window strip_window_of(const struct strip *strip, size_t bucket)
{
    int64_t start_ns = (strip->window.since_ns / strip->step_ns + (int64_t)bucket) * strip->step_ns;
    return (struct window){
        max_i64(start_ns, strip->window.since_ns),
        min_i64(add_saturated(start_ns, strip->step_ns), strip->window.until_ns),
    };
}

struct bucket_range strip_range_of(const struct strip *strip, struct window window)
{
    int64_t since_ns = max_i64(window.since_ns, strip->window.since_ns);
    int64_t until_ns = min_i64(window.until_ns, strip->window.until_ns);
    size_t first = (size_t)(since_ns / strip->step_ns - strip->window.since_ns / strip->step_ns);
    return (struct bucket_range){
        first, first + (size_t)history_bucket_count(since_ns, until_ns, strip->step_ns)};
}

static void mark_hole(struct strip *strip, int64_t first_ns, int64_t last_ns, uint32_t cause)
{
    struct bucket_range range =
        strip_range_of(strip, (struct window){first_ns, add_saturated(last_ns, 1)});
    for (size_t i = range.first; i < range.end; i++)
        strip->buckets[i].holes |= 1U << cause;
}

/* The selection has only the span of each cause's holes. That ends those that a process left open,
 * and is all there is of a missing goodbye. */
static int mark_holes(struct strip *strip, const struct selected_process *owner)
{
    const struct hole_sum *goodbye = &owner->holes[HOLE_NO_GOODBYE];
    if (goodbye->processes)
        mark_hole(strip, goodbye->first_ns, goodbye->last_ns, HOLE_NO_GOODBYE);

    struct db_rows rows =
        db_query(strip->reader->db,
                 "SELECT first_ns, last_ns, min(cause, ?) FROM holes"
                 " WHERE process_id = ? AND last_ns >= ? AND first_ns < ?",
                 DB_ARGS(db_integer(HOLE_CAUSES), db_integer(owner->process.id),
                         db_integer(strip->window.since_ns), db_integer(strip->window.until_ns)));
    while (db_next(&rows)) {
        uint32_t cause = (uint32_t)db_integer_at(&rows, 2);
        if (cause >= HOLE_CAUSES)
            cause = HOLE_OTHER;
        mark_hole(strip, db_integer_at(&rows, 0),
                  min_i64(db_integer_at(&rows, 1), owner->holes[cause].last_ns), cause);
    }
    return db_done(&rows, 0);
}

int strip_fill(struct strip *strip)
{
    size_t count = strip_range_of(strip, strip->window).end;
    assert(count > 0);
    strip->buckets = calloc(count, sizeof(*strip->buckets));
    if (!strip->buckets)
        return -ENOMEM;
    strip->count = count;

    int rc = history_step_is_rolled(strip->step_ns) ? rolled_fill(strip) : decoded_fill(strip);
    for (size_t i = 0; rc == 0 && i < strip->member_count; i++) {
        if (!windows_meet(strip->members[i].holed, strip->window))
            continue;
        rc = reader_renew(strip->reader);
        if (rc == 0)
            rc = mark_holes(strip, strip->members[i].owner);
    }
    return rc;
}

void strip_free(struct strip *strip)
{
    for (size_t i = 0; i < strip->count; i++)
        stats_free(&strip->buckets[i].stats);
    free(strip->buckets);
}
