/* The request "gaps": the time with no kernel running, for one GPU after another, and at the end
 * the longest gaps of them all. */
#include <stdlib.h>

#include "daemon/query/gaps_pass.h"
#include "daemon/query/mention.h"

enum {
    LAUNCHES_A_PAGE = 1 << 20,
    GPU_COST = 1024, /* in launches: a GPU with few takes time too */
    LONGEST_DEFAULT = 10,
};

struct long_gap {
    struct gap gap;
    size_t first_track; /* of its GPU */
};

struct lengths {
    int64_t gaps[GAP_DECADES];
    int64_t total_ns[GAP_DECADES];
    int64_t longest_ns;
    int64_t vacant_ns; /* of all idle time, that before and after the GPU's processes */
};

struct search {
    struct reader *reader;
    struct catalog sieve;
    struct track *tracks; /* the selection's, with those of a GPU together */
    size_t track_count;
    size_t first_track; /* of the GPU that is being read, or is next */
    int64_t budget;

    struct gaps_pass pass; /* it has tracks while a GPU is being read */
    struct lengths lengths;

    struct long_gap *longest; /* longest first, and the earlier of two alike */
    size_t longest_count;
    size_t longest_max;
    size_t longest_sent;
};

static void free_search(void *state)
{
    struct search *search = state;
    gaps_pass_free(&search->pass);
    catalog_clear(&search->sieve);
    free(search->tracks);
    free(search->longest);
    free(search);
}

static size_t weigh_search(const void *state)
{
    const struct search *search = state;
    return search->sieve.bytes + search->track_count * sizeof(struct track) +
           search->longest_max * sizeof(struct long_gap) +
           search->pass.sweep.blind_capacity * sizeof(struct blind) +
           search->pass.playback.scan.slice.capacity * sizeof(struct entry);
}

static void keep_if_long(struct search *search, const struct gap *gap)
{
    size_t at = search->longest_count;
    search->longest_count += at < search->longest_max;
    for (; at > 0 && search->longest[at - 1].gap.length_ns < gap->length_ns; at--)
        if (at < search->longest_max)
            search->longest[at] = search->longest[at - 1];
    if (at < search->longest_max)
        search->longest[at] = (struct long_gap){*gap, search->first_track};
}

static int is_wanted(struct search *search, const struct entry *side)
{
    uint32_t shape = side->launch.shape;
    return shape ? mention_is_wanted(search->reader, &search->sieve, shape) : 0;
}

static int count_gap(void *context, const struct gap *gap)
{
    struct search *search = context;
    search->lengths.vacant_ns += gap->length_ns - length_within(search->pass.life, gap->start_ns,
                                                                gap->start_ns + gap->length_ns);
    int wanted = search->sieve.wanted ? is_wanted(search, &gap->before) : 1;
    if (wanted == 0)
        wanted = is_wanted(search, &gap->after);
    if (wanted <= 0)
        return wanted;

    size_t decade = 0;
    while (decade + 1 < GAP_DECADES && gap->length_ns >= gap_decade_start_ns(decade + 1))
        decade++;
    search->lengths.gaps[decade]++;
    search->lengths.total_ns[decade] += gap->length_ns;
    search->lengths.longest_ns = max_i64(search->lengths.longest_ns, gap->length_ns);
    keep_if_long(search, gap);
    return 0;
}

/* Launches that named no GPU may have run on several, so each process's stand alone. */
static size_t count_tracks(const struct search *search, size_t first)
{
    const struct track *tracks = search->tracks;
    size_t end = first + 1;
    while (end < search->track_count && tracks[first].gpu_id != UNKNOWN &&
           tracks[end].gpu_id == tracks[first].gpu_id)
        end++;
    return end - first;
}

/* Which GPU it is, and what its processes have in common. */
static json_t *describe_gpu(const struct answer *answer, const struct search *search, size_t first)
{
    const struct track *track = &search->tracks[first];
    struct process common = *track->process;
    int64_t index = mention_gpu_index(answer, track);

    /* A selection keeps each text once. */
    for (size_t i = count_tracks(search, first); --i > 0;) {
        const struct process *other = track[i].process;
        index = index == mention_gpu_index(answer, &track[i]) ? index : UNKNOWN;
        common.job = common.job == other->job ? common.job : NULL;
        common.rank = common.rank == other->rank ? common.rank : UNKNOWN;
        common.pid = common.pid == other->pid ? common.pid : UNKNOWN;
    }

    /* clang-format off */
    return json_pack("{s:s?, s:o, s:o, s:s?, s:o, s:o}",
        "gpu_uuid", track->gpu_uuid,
        "gpu_index", json_optional(index),
        "gpu_name", query_string(track->gpu_name),
        "job", common.job,
        "rank", json_optional(common.rank),
        "pid", json_optional(common.pid));
    /* clang-format on */
}

/* Takes the reference to `more`. */
static int add_described(struct answer *answer, size_t first_track, json_t *more)
{
    json_t *row = describe_gpu(answer, answer->state, first_track);
    return answer_add_row(answer, json_with_keys(row, more));
}

static int add_gpu_row(struct answer *answer, const struct search *search)
{
    const struct idle_sweep *sweep = &search->pass.sweep;
    json_t *lengths = json_array();
    for (size_t i = 0; i < GAP_DECADES; i++) {
        json_t *pair = json_pack("[I, I]", (json_int_t)search->lengths.gaps[i],
                                 (json_int_t)search->lengths.total_ns[i]);
        lengths = json_with_item(lengths, pair);
    }

    /* clang-format off */
    return add_described(answer, search->first_track, json_pack(
        "{s:s, s:I, s:I, s:I, s:I, s:I, s:I, s:I, s:o, s:o}",
        "kind", "gpu",
        "launches", (json_int_t)search->pass.launches,
        "first_ns", (json_int_t)sweep->span.since_ns,
        "span_ns", (json_int_t)(sweep->span.until_ns - sweep->span.since_ns),
        "busy_ns", (json_int_t)sweep->busy_ns,
        "idle_ns", (json_int_t)sweep->idle_ns,
        "vacant_ns", (json_int_t)search->lengths.vacant_ns,
        "unknown_ns", (json_int_t)sweep->unknown_ns,
        "longest_ns", json_optional(search->lengths.longest_ns ? search->lengths.longest_ns : UNKNOWN),
        "lengths", lengths));
    /* clang-format on */
}

static int set_side(struct reader *reader, json_t *row, const char *key, const struct entry *side)
{
    json_t *value = json_null();
    int rc = side->launch.shape ? mention_launch(reader, &side->launch, &value) : 0;
    return rc == 0 && json_object_set_new(row, key, value) < 0 ? -ENOMEM : rc;
}

static int add_gap_row(struct answer *answer, const struct long_gap *found)
{
    const struct gap *gap = &found->gap;
    json_t *row = json_pack("{s:s, s:I, s:I}", "kind", "gap", "start_ns", (json_int_t)gap->start_ns,
                            "length_ns", (json_int_t)gap->length_ns);
    int rc = set_side(&answer->reader, row, "before", &gap->before);
    if (rc == 0)
        rc = set_side(&answer->reader, row, "after", &gap->after);
    if (rc == 0)
        return add_described(answer, found->first_track, row);
    json_decref(row);
    return rc;
}

/* Goes on with the present GPU, or the next, for as long as the page's budget lasts. */
static int read_gpu(struct answer *answer, struct search *search)
{
    struct gaps_pass *pass = &search->pass;
    int spanned = 1;
    if (!pass->tracks) {
        pass->tracks = &search->tracks[search->first_track];
        pass->track_count = count_tracks(search, search->first_track);
        pass->sweep = (struct idle_sweep){.on_gap = count_gap, .context = search};
        search->budget -= GPU_COST;
        spanned = gaps_pass_open(pass, answer);
    }
    int rc = spanned > 0 ? gaps_pass_run(pass, answer, &search->budget) : spanned;
    if (rc != 0)
        return rc;

    rc = spanned ? add_gpu_row(answer, search) : 0;
    search->first_track += pass->track_count;
    gaps_pass_free(pass);
    *pass = (struct gaps_pass){0};
    search->lengths = (struct lengths){0};
    return rc;
}

static int add_row(struct answer *answer)
{
    struct search *search = answer->state;
    int rc;
    if (search->budget <= 0) {
        search->budget = LAUNCHES_A_PAGE;
        return ANSWER_END_PAGE;
    }
    if (search->first_track < search->track_count)
        rc = read_gpu(answer, search);
    else if (search->longest_sent < search->longest_count)
        rc = add_gap_row(answer, &search->longest[search->longest_sent++]);
    else
        return 0;
    return rc < 0 ? rc : 1;
}

/* By UUID, since the order of the ids would tell what other users had named first. The first user
 * who named a GPU describes it. */
static int by_gpu(const void *left, const void *right)
{
    const struct track *a = left;
    const struct track *b = right;
    int order = strcmp(a->gpu_uuid ? a->gpu_uuid : "", b->gpu_uuid ? b->gpu_uuid : "");
    return order ? order : COMPARE(a->id, b->id);
}

static int begin(struct answer *answer)
{
    const struct selection *selection = &answer->selection;
    int64_t limit = LONGEST_DEFAULT;
    if (answer_get_count(answer, "limit", 0, GAPS_LISTED_MAX, &limit) < 0)
        return -EINVAL;

    struct search *search = answer->state = calloc(1, sizeof(*search));
    if (!search)
        return -ENOMEM;
    search->reader = &answer->reader;
    search->budget = LAUNCHES_A_PAGE;
    search->longest_max = (size_t)limit;
    search->longest = calloc(search->longest_max + 1, sizeof(*search->longest));
    search->tracks = calloc(selection->track_count + 1, sizeof(*search->tracks));
    if (!search->longest || !search->tracks)
        return -ENOMEM;

    for (; search->track_count < selection->track_count; search->track_count++)
        search->tracks[search->track_count] = selection->tracks[search->track_count];
    qsort(search->tracks, search->track_count, sizeof(*search->tracks), by_gpu);
    search->sieve.wanted = answer_lift_kernel(answer);
    answer->more_rows = true;
    return answer_set(answer, "own_only", json_boolean(!answer->by_admin));
}

const struct operation gaps_operation = {
    .name = "gaps",
    .keys = (const char *const[]){"limit", NULL},
    .begin = begin,
    .add_row = add_row,
    .free_state = free_search,
    .weigh_state = weigh_search,
    .about_launches = true,
    .lists_launches = true,
};
