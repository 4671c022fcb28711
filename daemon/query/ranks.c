/* The request "ranks": for each process and GPU, how much it communicated and what it computed.
 * Rollups can answer it, so it covers the whole window however long that is. */
#include <stdlib.h>

#include "daemon/query/answer.h"
#include "daemon/query/identity.h"
#include "daemon/query/work.h"
#include "daemon/store/aggregate.h"

struct listing {
    struct roles roles;
    size_t next; /* the first track that has no row yet */
};

struct totals {
    struct roles *roles;
    struct work work;
    int64_t launches;
    int64_t selected;
    int64_t collectives;
    int64_t timed_collectives;
    int64_t first_ns;
    int64_t end_ns;
};

static int add_shape(void *context, const struct track *track, const struct kernel_shape *shape,
                     const struct stats *stats)
{
    struct totals *totals = context;
    struct role role;
    (void)track;
    int rc = roles_find(totals->roles, shape->kernel, &role);
    if (rc < 0)
        return rc;

    totals->launches += stats->launches;
    totals->selected += role.selected ? stats->launches : 0;
    if (role.kind != COLLECTIVE_NONE) {
        totals->collectives += stats->launches;
        totals->timed_collectives += stats->timed;
    }
    totals->first_ns = min_i64(totals->first_ns, stats->first_ns);
    totals->end_ns = max_i64(totals->end_ns, stats->end_ns);
    work_add(&totals->work, &role, &shape->shape, stats);
    return 0;
}

static json_t *track_to_json(const struct track *track, struct totals *totals)
{
    /* clang-format off */
    return identity_row(track->process, json_pack(
        "{s:s?, s:s?, s:s?, s:I, s:I, s:I, s:I, s:I, s:I, s:b, s:o}",
        "host", track->process->host,
        "gpu_uuid", track->gpu_uuid,
        "gpu_name", track->gpu_name,
        "launches", (json_int_t)totals->launches,
        "selected", (json_int_t)totals->selected,
        "collectives", (json_int_t)totals->collectives,
        "timed_collectives", (json_int_t)totals->timed_collectives,
        "first_ns", (json_int_t)totals->first_ns,
        "end_ns", (json_int_t)totals->end_ns,
        "has_holes", selection_has_holes(selection_owner(track)),
        "work", work_to_json(&totals->work)));
    /* clang-format on */
}

static int add_track(struct answer *answer, size_t index)
{
    struct listing *listing = answer->state;
    const struct track *track = &answer->selection.tracks[index];
    struct totals totals = {.roles = &listing->roles, .first_ns = INT64_MAX};
    int rc =
        aggregate_by_shape(&answer->reader, track, answer->selection.window, add_shape, &totals);
    if (rc < 0 || totals.launches == 0)
        return rc;
    return answer_add_row(answer, track_to_json(track, &totals));
}

/* Later pages report the damage that they find, so the first need not read ahead for them. */
static int add_row(struct answer *answer)
{
    struct listing *listing = answer->state;
    int rc = add_track(answer, listing->next++);
    return rc < 0 ? rc : listing->next < answer->selection.track_count;
}

static void free_listing(void *state)
{
    struct listing *listing = state;
    roles_free(&listing->roles);
    free(listing);
}

static size_t weigh_listing(const void *state)
{
    return roles_bytes(&((const struct listing *)state)->roles);
}

static int begin(struct answer *answer)
{
    struct listing *listing = answer->state = calloc(1, sizeof(*listing));
    if (!listing)
        return -ENOMEM;
    listing->roles = ROLES_WANTING(answer_lift_kernel(answer));
    answer->more_rows = answer->selection.track_count > 0;
    return 0;
}

const struct operation ranks_operation = {
    .name = "ranks",
    .begin = begin,
    .add_row = add_row,
    .free_state = free_listing,
    .weigh_state = weigh_listing,
    .about_launches = true,
};
