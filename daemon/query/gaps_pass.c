#include "daemon/query/gaps_pass.h"

#include <stdlib.h>

#include "daemon/query/measure.h"
#include "daemon/store/blinds.h"
#include "daemon/store/busy.h"

/* How long after its end a launch may still be on its way: docs/capture.md. */
#define ARRIVAL_NS (2 * NS_PER_SECOND)

/* What the cells say of the GPU. */
struct outline {
    struct stats in_window; /* only the count and the two ends, of the cells that touch it */
    int64_t from_ns;        /* the earliest start of a launch that may reach into the window */
    int64_t latest_ns;      /* the latest end, in the window or not */
    bool held;              /* a process that named it was alive in the window */
    bool running;           /* one still is */
    bool live;              /* not all of them are imports */
};

static int outline_track(struct gaps_pass *pass, struct answer *answer, const struct track *track,
                         struct outline *outline)
{
    const struct selected_process *owner = selection_owner(track);
    struct window window = answer->selection.window;
    int64_t reach_ns = max_i64(window.since_ns - owner->longest_ns, 0);
    struct db_rows rows =
        db_query(answer->reader.db,
                 "SELECT min(first_ns), max(end_ns) FILTER (WHERE last_ns >= ?4),"
                 " sum(stored) FILTER (WHERE first_ns >= ?4 AND last_ns < ?5),"
                 " (SELECT end_ns FROM cells WHERE track_id = ?1 ORDER BY minute DESC LIMIT 1)"
                 " FROM cells WHERE track_id = ?1 AND minute BETWEEN ?2 AND ?3"
                 " AND end_ns >= ?4 AND first_ns < ?5",
                 DB_ARGS(db_integer(track->id), db_integer(minute_of(reach_ns)),
                         db_integer(minute_of(window.until_ns)), db_integer(window.since_ns),
                         db_integer(window.until_ns)));
    if (db_next(&rows)) {
        int64_t first_ns = db_integer_at(&rows, 0);
        int64_t end_ns = db_integer_at(&rows, 1);
        if (first_ns != UNKNOWN)
            outline->from_ns = min_i64(outline->from_ns, max_i64(first_ns, reach_ns));
        outline->in_window.launches += end_ns != UNKNOWN;
        outline->in_window.end_ns = max_i64(outline->in_window.end_ns, end_ns);
        pass->owed += max_i64(db_integer_at(&rows, 2), 0);
        outline->latest_ns = max_i64(outline->latest_ns, db_integer_at(&rows, 3));
    }
    outline->held |= owner->lived_in_window && track->gpu_uuid;
    outline->running |= owner->process.state == PROCESS_RUNNING && !owner->process.imported;
    outline->live |= !owner->process.imported;
    return db_done(&rows, 0);
}

static int extend_life(struct gaps_pass *pass, struct db *db, const struct track *track)
{
    struct window life;
    int rc = blinds_find_life(db, track, &life);
    pass->life.since_ns = min_i64(pass->life.since_ns, life.since_ns);
    pass->life.until_ns = max_i64(pass->life.until_ns, process_over_ns(selection_owner(track)));
    return rc;
}

/* What is missing from the node as a whole may have run on any of its GPUs. */
static int add_node_blinds(struct gaps_pass *pass, struct answer *answer, int64_t from_ns)
{
    const struct selection *selection = &answer->selection;
    int64_t gone_ns = answer->reach.expired_in_window ? answer->reach.expired_until_ns : 0;
    gone_ns = max_i64(gone_ns, answer->lost_until_ns);
    int rc = idle_add_blind(&pass->sweep, (struct blind){0, gone_ns, 0});

    for (size_t i = 0; rc == 0 && i < selection->process_count; i++) {
        const struct selected_process *owner = &selection->processes[i];
        if (owner->has_tracks || owner->process.imported)
            continue;
        rc = reader_renew(&answer->reader);
        if (rc == 0)
            rc = blinds_of_holes(&pass->sweep, answer->reader.db, owner, from_ns);
    }
    return rc;
}

static int add_blinds(struct gaps_pass *pass, struct answer *answer, const struct outline *outline)
{
    struct reader *reader = &answer->reader;
    int64_t from_ns = min_i64(outline->from_ns, pass->sweep.span.since_ns);
    int rc = outline->live
                 ? add_node_blinds(pass, answer, from_ns)
                 : blinds_of_imports(&pass->sweep, reader, pass->tracks, pass->track_count);

    for (size_t i = 0; rc == 0 && i < pass->track_count; i++) {
        const struct track *track = &pass->tracks[i];
        rc = reader_renew(reader);
        if (rc == 0)
            rc = blinds_of_holes(&pass->sweep, reader->db, selection_owner(track), from_ns);
        if (rc == 0)
            rc = blinds_of_shed(&pass->sweep, reader->db, track, &pass->shed_until_ns);
    }

    /* A kernel that is still running has left no record yet. */
    int64_t heard_ns = min_i64(outline->latest_ns, clock_wall_ns() - ARRIVAL_NS);
    if (rc == 0 && outline->running)
        rc = idle_add_blind(&pass->sweep, (struct blind){heard_ns, INT64_MAX, 0});
    return rc;
}

int gaps_pass_open(struct gaps_pass *pass, struct answer *answer)
{
    struct outline outline = {.from_ns = INT64_MAX};
    struct window window = answer->selection.window;
    pass->life = (struct window){INT64_MAX, 0};
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < pass->track_count; i++) {
        rc = reader_renew(&answer->reader);
        if (rc == 0)
            rc = outline_track(pass, answer, &pass->tracks[i], &outline);
        if (rc == 0)
            rc = extend_life(pass, answer->reader.db, &pass->tracks[i]);
    }
    if (rc < 0 || (outline.from_ns == INT64_MAX && !outline.held))
        return rc;

    outline.in_window.first_ns = outline.from_ns;
    int64_t span_ns = measure_span(answer, &outline.in_window);
    if (span_ns < 0)
        return 0;
    int64_t since_ns = window.since_ns ? window.since_ns : outline.from_ns;
    pass->sweep.span = (struct window){since_ns, since_ns + span_ns};
    pass->shed_until_ns = UNKNOWN;
    pass->damage_seen = answer->reader.damaged.count;

    /* The last launch may have no length, and start where the span ends. */
    struct window starts = {min_i64(outline.from_ns, since_ns),
                            min_i64(window.until_ns, add_saturated(pass->sweep.span.until_ns, 1))};
    struct selection own = {.tracks = pass->tracks, .track_count = pass->track_count};
    rc = playback_open(&pass->playback, &own, starts);
    if (rc == 0)
        rc = add_blinds(pass, answer, &outline);
    return rc < 0 ? rc : 1;
}

void gaps_pass_free(struct gaps_pass *pass)
{
    playback_free(&pass->playback);
    idle_free(&pass->sweep);
}

/* Playback comes upon a loss before it gives out the launches that follow it. */
static int follow_losses(struct gaps_pass *pass, struct reader *reader)
{
    int rc = 0;
    if (pass->playback.shed_until_ns > pass->shed_until_ns) {
        pass->shed_until_ns = pass->playback.shed_until_ns;
        reader->overtaken = true;
        rc = idle_add_blind(&pass->sweep, (struct blind){0, pass->shed_until_ns + 1, INT64_MAX});
    }
    if (rc < 0 || pass->damage_seen == reader->damaged.count)
        return rc;
    pass->damage_seen = reader->damaged.count;
    pass->owed = 0;
    return blinds_of_damage(&pass->sweep, reader, &pass->playback.tracks);
}

/* Busy time outlives the chunks, so that part of what they hid is known after all. */
static int recover_busy(struct gaps_pass *pass, struct reader *reader)
{
    struct idle_sweep *sweep = &pass->sweep;
    int64_t *ids = calloc(pass->track_count, sizeof(*ids));
    if (!ids)
        return -ENOMEM;
    struct busy_group group = {ids, pass->track_count, pass->tracks->gpu_id, 0};
    for (size_t i = 0; i < pass->track_count; i++) {
        ids[i] = pass->tracks[i].id;
        group.longest_ns = max_i64(group.longest_ns, selection_owner(&pass->tracks[i])->longest_ns);
    }

    int64_t busy_ns;
    int rc = busy_measure(reader, &group, sweep->span, &busy_ns);
    if (rc == 0 && busy_ns > sweep->busy_ns) {
        int64_t found_ns = min_i64(busy_ns - sweep->busy_ns, sweep->unknown_ns);
        sweep->busy_ns += found_ns;
        sweep->unknown_ns -= found_ns;
    }
    free(ids);
    return rc;
}

static int finish(struct gaps_pass *pass, struct reader *reader)
{
    reader->overtaken |= pass->launches < pass->owed;
    int rc = idle_finish(&pass->sweep);
    return rc < 0 || pass->shed_until_ns == UNKNOWN ? rc : recover_busy(pass, reader);
}

int gaps_pass_run(struct gaps_pass *pass, struct answer *answer, int64_t *budget)
{
    struct reader *reader = &answer->reader;
    for (; *budget > 0; --*budget) {
        struct launch_view view;
        int more = playback_next(&pass->playback, reader, &view);
        int rc = more < 0 ? more : follow_losses(pass, reader);
        if (rc < 0 || !more)
            return rc < 0 ? rc : finish(pass, reader);

        struct entry entry = {*view.launch, view.track->id};
        pass->launches += entry.launch.start_ns >= answer->selection.window.since_ns;
        rc = idle_add_launch(&pass->sweep, &entry, process_over_ns(selection_owner(view.track)));
        if (rc < 0)
            return rc;
    }
    return 1;
}
