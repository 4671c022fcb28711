/* The request "collectives": the last ones of each rank, with what its GPU did on the way to each.
 * A job of days has millions, so both what is read and what is sent have a bound. */
#include <stdlib.h>

#include "base/array.h"
#include "daemon/query/answer.h"
#include "daemon/query/work.h"
#include "daemon/store/stretch.h"

enum {
    LIMIT_DEFAULT = 2048,
    LIMIT_MAX = 32 * 1024,
    TRACK_LAUNCHES_MAX = 4 * 1024 * 1024,
    ANSWER_LAUNCHES_MAX = 32 * 1024 * 1024,
    TALLY_BYTES_MAX = 8 * 1024 * 1024,
    KERNEL_SHIFT = 64 - 20,
};

struct listing {
    struct roles roles;
    size_t next; /* the first track that has no row yet */
    size_t limit;
    int64_t launches; /* to read of each track */
};

struct passage {
    int64_t kernel;
    int64_t start_ns;
    int64_t duration_ns;
    int64_t busy_ns; /* these two since the start of the one before, or UNKNOWN */
    int64_t idle_ns;
};

struct walk {
    struct reader *reader;
    struct listing *listing;
    struct blanks blanks;
    struct tally tally;
    struct idmap kernels; /* by shape: 1 for a compute kernel, or else 2 more than its number */

    struct passage *ring;
    size_t count; /* ever put in it */

    int64_t last_start_ns; /* of the last collective */
    int64_t computing_until_ns;
    int64_t running_until_ns; /* any kernel */
    int64_t busy_ns;
    int64_t idle_ns;
    bool whole; /* nothing has gone unseen since the last collective */
};

/* Sets `kernel` to UNKNOWN for one that is no collective. */
static int find_kernel(struct walk *walk, uint32_t shape_id, int64_t *kernel)
{
    uint64_t known = idmap_get(&walk->kernels, shape_id);
    if (!known) {
        const struct kernel_shape *shape;
        struct role role = {.kind = COLLECTIVE_NONE};
        int rc = reader_shape(walk->reader, shape_id, &shape);
        if (rc == 0 && shape)
            rc = roles_find(&walk->listing->roles, shape->kernel, &role);
        uint64_t number =
            2 * (role.name_hash >> KERNEL_SHIFT) + (role.kind == COLLECTIVE_POINT_TO_POINT);
        known = role.kind == COLLECTIVE_NONE ? 1 : number + 2;
        if (rc < 0 || (rc = idmap_put(&walk->kernels, shape_id, known)) < 0)
            return rc;
    }
    *kernel = (int64_t)known - 2;
    return 0;
}

static void pass_collective(struct walk *walk, const struct launch *launch, int64_t kernel)
{
    bool whole = walk->whole && !blanks_touch(&walk->blanks, walk->last_start_ns, launch->start_ns);
    int64_t ahead_ns = max_i64(walk->computing_until_ns - launch->start_ns, 0);
    walk->ring[walk->count++ % walk->listing->limit] = (struct passage){
        kernel, launch->start_ns, launch->duration_ns, whole ? walk->busy_ns - ahead_ns : UNKNOWN,
        whole ? walk->idle_ns : UNKNOWN};
    walk->last_start_ns = launch->start_ns;
    walk->busy_ns = ahead_ns;
    walk->idle_ns = 0;
    walk->whole = true;
}

static void pass_launch(struct walk *walk, const struct launch *launch, int64_t kernel)
{
    int64_t end_ns = launch_end_ns(launch);
    walk->idle_ns += max_i64(launch->start_ns - walk->running_until_ns, 0);
    walk->running_until_ns = max_i64(walk->running_until_ns, end_ns);

    if (launch->duration_ns == UNKNOWN) {
        walk->whole = false;
    } else if (kernel != UNKNOWN) {
        pass_collective(walk, launch, kernel);
    } else if (end_ns > walk->computing_until_ns) {
        walk->busy_ns += end_ns - max_i64(launch->start_ns, walk->computing_until_ns);
        walk->computing_until_ns = end_ns;
    }
}

static int walk_slice(void *context, const struct entries *slice, bool whole)
{
    struct walk *walk = context;
    idmap_clear(&walk->kernels);
    for (size_t i = 0; i < slice->count; i++) {
        int64_t kernel;
        int rc = find_kernel(walk, slice->items[i].launch.shape, &kernel);
        if (rc < 0)
            return rc;
        walk->whole &= whole;
        pass_launch(walk, &slice->items[i].launch, kernel);
    }
    walk->whole &= whole;
    return tally_add(&walk->tally, slice);
}

static json_t *ring_to_json(const struct walk *walk)
{
    size_t limit = walk->listing->limit;
    json_t *array = json_array();
    int64_t before_ns = 0;
    for (size_t i = walk->count - min_size(walk->count, limit); i < walk->count; i++) {
        const struct passage *at = &walk->ring[i % limit];
        int64_t numbers[] = {at->kernel, at->start_ns - before_ns, at->duration_ns, at->busy_ns,
                             at->idle_ns};
        before_ns = at->start_ns;
        array = json_with_integers(array, numbers, ARRAY_LEN(numbers));
    }
    return array;
}

static int sum_up_work(struct walk *walk, struct work *work)
{
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < walk->tally.count; i++) {
        const struct kernel_shape *shape;
        struct role role;
        rc = reader_shape(walk->reader, walk->tally.shapes[i].shape, &shape);
        if (rc == 0 && shape && (rc = roles_find(&walk->listing->roles, shape->kernel, &role)) == 0)
            work_add(work, &role, &shape->shape, &walk->tally.shapes[i].stats);
    }
    return rc;
}

static int add_track(struct answer *answer, const struct track *track, struct walk *walk)
{
    struct window window = answer->selection.window;
    int64_t launches = walk->listing->launches;
    struct work work = {0};
    bool shed;
    int rc = stretch_find(walk->reader, track, launches, &window, &shed);
    if (rc == 0)
        rc = blanks_load(walk->reader->db, track->process, window, &walk->blanks);
    if (rc == 0)
        rc = stretch_read(walk->reader, track, window, 2 * (launches + CHUNK_LAUNCHES_MAX),
                          walk_slice, walk);
    if (rc == 0)
        rc = sum_up_work(walk, &work);
    if (rc < 0 || (!walk->count && !shed))
        return rc;

    /* clang-format off */
    return answer_add_row(answer, json_pack("{s:I, s:I, s:s?, s:b, s:o, s:o}",
        "process", (json_int_t)track->process->number,
        "uid", (json_int_t)track->process->uid,
        "gpu_uuid", track->gpu_uuid,
        "shed", shed,
        "collectives", ring_to_json(walk),
        "work", work_to_json(&work)));
    /* clang-format on */
}

static int add_row(struct answer *answer)
{
    struct listing *listing = answer->state;
    const struct track *track = &answer->selection.tracks[listing->next++];
    bool more = listing->next < answer->selection.track_count;
    if (track->process->rank == UNKNOWN)
        return more;

    struct walk walk = {&answer->reader, listing, .tally.bytes_max = TALLY_BYTES_MAX,
                        .ring = calloc(listing->limit, sizeof(*walk.ring))};
    int rc = walk.ring ? add_track(answer, track, &walk) : -ENOMEM;
    free(walk.ring);
    free(walk.blanks.items);
    tally_free(&walk.tally);
    idmap_free(&walk.kernels);
    return rc < 0 ? rc : more;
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
    int64_t limit = LIMIT_DEFAULT;
    int64_t launches = TRACK_LAUNCHES_MAX;
    if (answer_get_count(answer, "limit", 1, LIMIT_MAX, &limit) < 0 ||
        answer_get_count(answer, "launches", 1, INT64_MAX, &launches) < 0)
        return -EINVAL;

    struct listing *listing = answer->state = calloc(1, sizeof(*listing));
    if (!listing)
        return -ENOMEM;
    int64_t ranked = 0;
    for (size_t i = 0; i < answer->selection.track_count; i++)
        ranked += answer->selection.tracks[i].process->rank != UNKNOWN;

    listing->roles = ROLES_WANTING(answer_lift_kernel(answer));
    listing->limit = (size_t)limit;
    listing->launches = min_i64(min_i64(launches, TRACK_LAUNCHES_MAX),
                                1 + ANSWER_LAUNCHES_MAX / max_i64(ranked, 1));
    answer->more_rows = ranked > 0;
    return 0;
}

const struct operation collectives_operation = {
    .name = "collectives",
    .keys = (const char *const[]){"limit", "launches", NULL},
    .begin = begin,
    .add_row = add_row,
    .free_state = free_listing,
    .weigh_state = weigh_listing,
    .about_launches = true,
    .lists_launches = true,
};
