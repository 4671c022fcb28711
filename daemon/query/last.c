/* The request "last": for each process a row on how it stands, then one for each of its last
 * launches. */
#include <stdlib.h>

#include "base/array.h"
#include "daemon/query/identity.h"
#include "daemon/query/life.h"
#include "daemon/query/mention.h"
#include "daemon/query/roles.h"
#include "daemon/store/aggregate.h"
#include "daemon/store/tail.h"

enum {
    /* The tracks share the first number of launches to read, within the other two. */
    LAUNCHES_IN_ALL = 1 << 23,
    LAUNCHES_A_TRACK_MIN = CHUNK_LAUNCHES_MAX,
    LAUNCHES_A_TRACK_MAX = 1 << 18,

    LAUNCHES_A_PAGE = 1 << 21,
    LAUNCHES_A_COUNTED = 256, /* so many in rollups take about as long as one in a chunk */
};

struct listed {
    struct launch launch;
    const struct track *track;
};

struct inquiry {
    struct reader *reader;
    struct catalog sieve;
    struct roles roles;
    struct tail_order order;
    int64_t now_ns;
    int64_t budget; /* of this page */
    size_t next_process;

    struct listed *listed; /* those of the latest process that are still to be sent */
    size_t listed_count;
    size_t listed_capacity;
};

struct findings {
    struct roles *roles;
    struct idmap signers; /* the kernels, by id, that are in the signature */
    int64_t launches;
    int64_t first_ns;
    int64_t collectives;
    int64_t point_to_point;
    int64_t first_collective_ns;
    int64_t last_collective_ns;
    uint64_t signature; /* of the names of its collectives, in any order */

    struct launch last;
    int64_t last_end_ns;
    int64_t searched_from_ns;
    bool shed;
    bool earlier; /* it has launches that start before the window, */
    bool later;   /* or after it */
};

static void free_inquiry(void *state)
{
    struct inquiry *inquiry = state;
    catalog_clear(&inquiry->sieve);
    roles_free(&inquiry->roles);
    free(inquiry->listed);
    free(inquiry);
}

static size_t weigh_inquiry(const void *state)
{
    const struct inquiry *inquiry = state;
    return inquiry->sieve.bytes + roles_bytes(&inquiry->roles) +
           inquiry->listed_capacity * sizeof(struct listed);
}

static int count_shape(void *context, const struct track *track, const struct kernel_shape *shape,
                       const struct stats *stats)
{
    struct findings *found = context;
    uint64_t kernel_id = (uint64_t)shape->kernel->id;
    struct role role;
    (void)track;
    int rc = roles_find(found->roles, shape->kernel, &role);
    if (rc < 0)
        return rc;

    found->launches += stats->launches;
    found->first_ns = min_i64(found->first_ns, stats->first_ns);
    found->point_to_point += role.kind == COLLECTIVE_POINT_TO_POINT ? stats->launches : 0;
    if (role.kind != COLLECTIVE_GROUP)
        return 0;

    found->collectives += stats->launches;
    found->first_collective_ns = min_i64(found->first_collective_ns, stats->first_ns);
    found->last_collective_ns = max_i64(found->last_collective_ns, stats->end_ns);
    if (!idmap_get(&found->signers, kernel_id))
        found->signature ^= role.name_hash;
    return idmap_put(&found->signers, kernel_id, 1);
}

static int find_beyond(struct db *db, const struct track *track, struct window window,
                       struct findings *found)
{
    struct db_rows rows =
        db_query(db,
                 "SELECT (SELECT first_ns FROM cells WHERE track_id = ?1 ORDER BY minute LIMIT 1),"
                 " (SELECT last_ns FROM cells WHERE track_id = ?1 ORDER BY minute DESC LIMIT 1)",
                 DB_ARGS(db_integer(track->id)));
    if (db_next(&rows) && db_integer_at(&rows, 0) != UNKNOWN) {
        found->earlier |= db_integer_at(&rows, 0) < window.since_ns;
        found->later |= db_integer_at(&rows, 1) >= window.until_ns;
    }
    return db_done(&rows, 0);
}

static int take_tail(struct inquiry *inquiry, const struct track *track, const struct tail *tail,
                     struct findings *found)
{
    if (tail->last_end_ns > found->last_end_ns) {
        found->last_end_ns = tail->last_end_ns;
        found->last = tail->last;
    }
    found->searched_from_ns = max_i64(found->searched_from_ns, tail->searched_from_ns);
    found->shed |= tail->shed && !tail->last.shape;
    inquiry->budget -= tail->read;

    size_t count = tail->stream_count * inquiry->order.depth;
    if (array_reserve(&inquiry->listed, &inquiry->listed_capacity, inquiry->listed_count + count,
                      sizeof(*inquiry->listed)) < 0)
        return -ENOMEM;
    for (size_t i = 0; i < count; i++)
        if (tail->launches[i].shape)
            inquiry->listed[inquiry->listed_count++] = (struct listed){tail->launches[i], track};
    return 0;
}

static int examine_track(struct inquiry *inquiry, const struct track *track, struct findings *found)
{
    struct reader *reader = inquiry->reader;
    struct tail tail = {0};
    int rc = aggregate_by_shape(reader, track, inquiry->order.window, count_shape, found);
    if (rc == 0)
        rc = tail_find(&tail, reader, track->id, &inquiry->order);
    if (rc == 0)
        rc = take_tail(inquiry, track, &tail, found);
    tail_free(&tail);
    return rc < 0 ? rc : find_beyond(reader->db, track, inquiry->order.window, found);
}

/* The cause of a hole that may have taken collectives with it, or NULL. */
static const char *missing_cause(const struct selected_process *owner, const struct life *life)
{
    for (uint32_t cause = 0; cause < HOLE_CAUSES; cause++)
        if (owner->holes[cause].processes && !(cause == HOLE_NO_GOODBYE && life->all_sent))
            return hole_cause_name(cause);
    return NULL;
}

static int add_process_row(struct answer *answer, const struct selected_process *owner,
                           const struct findings *found, bool damaged)
{
    const struct inquiry *inquiry = answer->state;
    int64_t moment_ns = min_i64(inquiry->now_ns, inquiry->order.window.until_ns);
    int64_t span_ns = found->last_collective_ns - found->first_collective_ns;
    json_t *last = json_null();
    struct life life;
    int rc = life_find(&life, answer->reader.db, owner, found->last_end_ns, moment_ns);
    if (rc == 0 && found->last.shape)
        rc = mention_launch(&answer->reader, &found->last, &last);
    if (rc < 0)
        return rc;

    /* clang-format off */
    return answer_add_row(answer, identity_row(&owner->process, json_pack(
        "{s:s, s:s?, s:s?, s:s, s:o, s:o, s:s?, s:I, s:o, s:o, s:o, s:o, s:b,"
        " s:I, s:I, s:o, s:I, s:s?, s:b, s:b}",
        "kind", "process",
        "host", owner->process.host,
        "source", owner->process.source,
        "state", life.state,
        "ended_ns", json_optional(life.ended_ns),
        "silent_ns", json_optional(life.silent_ns),
        "hole", life.hole,
        "launches", (json_int_t)found->launches,
        "first_ns", json_optional(found->launches ? found->first_ns : UNKNOWN),
        "last_end_ns", json_optional(found->last_end_ns),
        "last", last,
        "searched_from_ns", json_optional(found->searched_from_ns),
        "shed", found->shed,
        "collectives", (json_int_t)found->collectives,
        "point_to_point", (json_int_t)found->point_to_point,
        "collective_span_ns", json_optional(found->collectives ? span_ns : UNKNOWN),
        "signature", (json_int_t)(found->signature >> 11),
        "missing", damaged ? "damage" : missing_cause(owner, &life),
        "earlier", found->earlier,
        "later", found->later)));
    /* clang-format on */
}

static int add_process(struct answer *answer, const struct selected_process *owner)
{
    struct inquiry *inquiry = answer->state;
    struct findings found = {.roles = &inquiry->roles,
                             .first_ns = INT64_MAX,
                             .first_collective_ns = INT64_MAX,
                             .last_end_ns = UNKNOWN,
                             .searched_from_ns = UNKNOWN};
    size_t damaged = answer->reader.damaged.count;
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < owner->track_count; i++)
        rc = examine_track(inquiry, &answer->selection.tracks[owner->first_track + i], &found);
    idmap_free(&found.signers);
    inquiry->budget -= found.launches / LAUNCHES_A_COUNTED;

    if (rc < 0 || !(found.launches || selection_lists_idle(owner, &FILTER_ALL))) {
        inquiry->listed_count = 0;
        return rc;
    }
    return add_process_row(answer, owner, &found, answer->reader.damaged.count > damaged);
}

static int add_launch(struct answer *answer, const struct listed *listed)
{
    const struct launch *launch = &listed->launch;
    json_t *row;
    int rc = mention_launch(&answer->reader, launch, &row);
    if (rc < 0)
        return rc;

    json_t *more = json_pack("{s:s, s:o, s:b}", "kind", "launch", "gpu_index",
                             json_optional(mention_gpu_index(answer, listed->track)), "finished",
                             launch_end_ns(launch) <= answer->selection.window.until_ns);
    return answer_add_row(answer, json_with_keys(row, more));
}

static int add_row(struct answer *answer)
{
    struct inquiry *inquiry = answer->state;
    int rc;
    if (inquiry->listed_count) {
        rc = add_launch(answer, &inquiry->listed[--inquiry->listed_count]);
    } else if (inquiry->next_process == answer->selection.process_count) {
        return 0;
    } else if (inquiry->budget <= 0) {
        inquiry->budget = LAUNCHES_A_PAGE;
        return ANSWER_END_PAGE;
    } else {
        rc = add_process(answer, &answer->selection.processes[inquiry->next_process++]);
    }
    return rc < 0 ? rc : 1;
}

static int is_wanted(void *context, uint32_t shape)
{
    struct inquiry *inquiry = context;
    return mention_is_wanted(inquiry->reader, &inquiry->sieve, shape);
}

static int begin(struct answer *answer)
{
    int64_t depth = LAST_DEPTH_DEFAULT;
    if (answer_get_count(answer, "limit", 1, LAST_DEPTH_MAX, &depth) < 0)
        return -EINVAL;

    struct inquiry *inquiry = answer->state = calloc(1, sizeof(*inquiry));
    if (!inquiry)
        return -ENOMEM;
    int64_t share = LAUNCHES_IN_ALL / (int64_t)max_size(answer->selection.track_count, 1);
    *inquiry = (struct inquiry){
        .reader = &answer->reader,
        .sieve.wanted = answer_lift_kernel(answer),
        .roles = ROLES_WANTING(NULL),
        .order = {answer->selection.window, (size_t)depth,
                  min_i64(max_i64(share, LAUNCHES_A_TRACK_MIN), LAUNCHES_A_TRACK_MAX), is_wanted,
                  inquiry},
        .now_ns = clock_wall_ns(),
        .budget = LAUNCHES_A_PAGE,
    };
    answer->more_rows = true;
    return 0;
}

const struct operation last_operation = {
    .name = "last",
    .keys = (const char *const[]){"limit", NULL},
    .begin = begin,
    .add_row = add_row,
    .free_state = free_inquiry,
    .weigh_state = weigh_inquiry,
    .about_launches = true,
};
