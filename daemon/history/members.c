#include "daemon/history/members.h"

#include <stdlib.h>

/* A running process may not have sent the launches of its last moment yet. */
#define UNSENT_NS NS_PER_SECOND

static void extend(struct window *window, struct window other)
{
    if (other.since_ns >= other.until_ns)
        return;
    window->since_ns =
        window->until_ns ? min_i64(window->since_ns, other.since_ns) : other.since_ns;
    window->until_ns = max_i64(window->until_ns, other.until_ns);
}

static int find_activity(struct members *members, struct member *member, struct db *db,
                         struct window window)
{
    int64_t earliest_ns = max_i64(window.since_ns - member->owner->longest_ns, 0);
    struct db_rows rows =
        db_query(db,
                 "SELECT min(first_ns), max(max(end_ns, last_ns + 1)), sum(stored) FROM cells"
                 " WHERE track_id = ? AND minute BETWEEN ? AND ?"
                 " AND max(end_ns, last_ns + 1) > ? AND first_ns < ?",
                 DB_ARGS(db_integer(member->track->id), db_integer(minute_of(earliest_ns)),
                         db_integer(minute_of(window.until_ns - 1)), db_integer(window.since_ns),
                         db_integer(window.until_ns)));
    if (db_next(&rows) && db_integer_at(&rows, 0) >= 0) {
        member->active = (struct window){db_integer_at(&rows, 0), db_integer_at(&rows, 1)};
        members->stored = add_saturated(members->stored, db_integer_at(&rows, 2));
    }
    return db_done(&rows, 0);
}

static int add_process(struct members *members, struct reader *reader,
                       const struct selection *selection, const struct selected_process *owner)
{
    struct member bare = {.owner = owner, .gpu_id = UNKNOWN};
    for (const struct hole_sum *sum = owner->holes; sum < owner->holes + HOLE_CAUSES; sum++)
        if (sum->processes)
            extend(&bare.holed, (struct window){sum->first_ns, add_saturated(sum->last_ns, 1)});
    if (owner->track_count == 0 && bare.holed.until_ns)
        members->items[members->count++] = bare;

    int rc = 0;
    for (size_t i = 0; rc == 0 && i < owner->track_count; i++) {
        struct member member = bare;
        member.track = &selection->tracks[owner->first_track + i];
        member.gpu_id = member.track->gpu_id;
        rc = reader_renew(reader);
        if (rc == 0)
            rc = find_activity(members, &member, reader->db, selection->window);
        if (member.active.until_ns || member.holed.until_ns)
            members->items[members->count++] = member;
    }
    return rc;
}

/* An open end goes to the last launch; but to now while a process runs, whose silence is news. */
static struct window draw_in(const struct members *members, const struct selection *selection,
                             int64_t now_ns)
{
    struct window asked = selection->window;
    struct window active = {0};
    for (size_t i = 0; i < members->count; i++)
        extend(&active, members->items[i].active);
    if (asked.since_ns == 0 && active.until_ns == 0)
        return active;

    int64_t known_ns = asked.until_ns == INT64_MAX ? 0 : now_ns;
    for (size_t i = 0; i < selection->track_count; i++) {
        const struct process *process = selection->tracks[i].process;
        if (process->state == PROCESS_RUNNING && !process->imported)
            known_ns = now_ns - UNSENT_NS;
    }
    struct window drawn = {
        asked.since_ns ? asked.since_ns : active.since_ns,
        min_i64(asked.until_ns, max_i64(active.until_ns, known_ns)),
    };
    return drawn.since_ns < drawn.until_ns ? drawn : (struct window){0};
}

static int by_gpu(const void *left, const void *right)
{
    const struct member *a = left;
    const struct member *b = right;
    return a->gpu_id != b->gpu_id ? COMPARE(a->gpu_id, b->gpu_id) : COMPARE(a->owner, b->owner);
}

int members_load(struct members *members, struct reader *reader, const struct selection *selection,
                 int64_t now_ns)
{
    size_t most = selection->track_count + selection->process_count;
    *members = (struct members){.items = calloc(most + 1, sizeof(*members->items))};
    int rc = members->items ? 0 : -ENOMEM;
    for (size_t i = 0; rc == 0 && i < selection->process_count; i++)
        rc = add_process(members, reader, selection, &selection->processes[i]);
    if (rc < 0)
        return rc;
    qsort(members->items, members->count, sizeof(*members->items), by_gpu);
    members->window = draw_in(members, selection, now_ns);
    return 0;
}
