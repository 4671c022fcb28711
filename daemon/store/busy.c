#include "daemon/store/busy_walk.h"

/* Whether the minute can be passed with no look at its launches. */
static bool is_plain(const struct walk *walk, const struct minute *minute, struct window clip)
{
    bool every_kernel = !walk->reader->catalog.wanted && !walk->reader->chunks_only;
    bool before = clip.since_ns >= clip.until_ns;
    if (minute->end_ns <= walk->window.since_ns || minute->first_ns >= walk->window.until_ns)
        return true;
    return every_kernel && (before || walk->covered_ns >= clip.until_ns);
}

/* The cells were listed in an earlier snapshot, and must agree with the chunks of this one. */
static int bring_up_to_date(struct walk *walk, struct minute *minute, size_t index)
{
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < minute->count; i++)
        rc = cell_reload(walk->reader->db, &minute->cells[i]);
    *minute = walk_minute(walk, index);
    return rc;
}

static int measure_minute(struct walk *walk, size_t index, int64_t renewals,
                          struct busy_share *share)
{
    struct minute minute = walk_minute(walk, index);
    struct window clip = {max_i64(minute.span.since_ns, walk->window.since_ns),
                          min_i64(minute.span.until_ns, walk->window.until_ns)};
    *share = (struct busy_share){length_within(clip, 0, walk->covered_ns), minute.end_ns};
    if (minute.first_ns >= walk->window.until_ns)
        share->end_ns = 0;
    if (is_plain(walk, &minute, clip))
        return 0;

    int rc = reader_renew(walk->reader);
    if (rc == 0 && walk->reader->renewals != renewals)
        rc = bring_up_to_date(walk, &minute, index);
    return rc < 0 ? rc : walk_measure(walk, &minute, clip, share);
}

int busy_measure(struct reader *reader, const struct busy_group *group, struct window window,
                 int64_t *busy_ns)
{
    struct walk walk = {reader, group, window, .covered_ns = 0};
    struct busy_share share = {0};
    int64_t renewals = reader->renewals;
    int64_t passed_ns = 0;
    int rc = walk_begin(&walk);

    /* Where a minute has no cell, only a launch from before it can be running. */
    *busy_ns = 0;
    for (size_t i = 0; rc == 0 && share.busy_ns != UNKNOWN && i < walk.cells.count;) {
        struct minute minute = walk_minute(&walk, i);
        *busy_ns +=
            length_within(window, passed_ns, min_i64(walk.covered_ns, minute.span.since_ns));
        rc = measure_minute(&walk, i, renewals, &share);
        *busy_ns += share.busy_ns;
        walk.covered_ns = max_i64(walk.covered_ns, share.end_ns);
        passed_ns = minute.span.until_ns;
        i += minute.count;
    }
    *busy_ns += length_within(window, passed_ns, walk.covered_ns);
    if (share.busy_ns == UNKNOWN)
        *busy_ns = UNKNOWN;
    walk_free(&walk);
    return rc;
}
