/* The requests "kernels" and "packed_kernels": statistics by kernel or by shape, and the busy time
 * that a summary needs.
 *
 * Groups are gathered until they fill their memory, sent, and gathered again from where that
 * stopped. So a large answer can have several rows for one key. Each shape of each track is in one
 * of them, which keeps the totals exact however the store is rearranged between pages. */
#include <stdlib.h>

#include "base/hash.h"
#include "daemon/query/measure.h"
#include "daemon/query/shape.h"
#include "daemon/store/aggregate.h"
#include "proto/packed.h"

enum {
    GROUPS_BYTES_MAX = 16 * 1024 * 1024,
    DICT_ENTRY_BYTES = 112, /* about what a dictionary spends on one */
};

/* Occupancy belongs to a shape on an architecture, so by shape that is part of the key. Waves
 * belong to one on so many SMs, for those who ask. The selection keeps each text once, which makes
 * its address a key. */
struct group_key {
    const char *names; /* the raw one, and after its NUL the demangled one */
    const char *arch;
    int32_t sm_count;
    int32_t warp_size;
    struct shape shape;
};

struct group {
    const struct track *track;
    struct stats stats;
};

/* It keeps nothing of the database's by id, since rows may be deleted between pages. */
struct grouping {
    bool by_shape;
    bool by_gpu_size;
    size_t track; /* where gathering goes on */
    uint32_t shape;

    struct dict names; /* by a hash of the raw name: each user has an id of their own for it */
    struct dict groups;
    size_t bytes;
    size_t sent;
    struct stats counts; /* only `launches` and `timed` */

    /* For each track, the launches that the first page counted and that are yet to be gathered. One
     * sum would let a running process make up for a deleted one. */
    int64_t *owed;
    size_t damage_counted; /* by the first page */
};

static void empty_groups(struct grouping *grouping)
{
    for (size_t i = 0; i < grouping->groups.count; i++)
        stats_free(&((struct group *)dict_value(&grouping->groups, i))->stats);
    for (size_t i = 0; i < grouping->names.count; i++)
        free(*(char **)dict_value(&grouping->names, i));
    dict_free(&grouping->groups);
    dict_free(&grouping->names);
    grouping->bytes = 0;
    grouping->sent = 0;
}

static void free_grouping(void *state)
{
    struct grouping *grouping = state;
    empty_groups(grouping);
    free(grouping->owed);
    free(grouping);
}

static size_t weigh_grouping(const void *state)
{
    return ((const struct grouping *)state)->bytes;
}

static const char *keep_names(struct grouping *grouping, const struct kernel *kernel)
{
    size_t raw_len = strlen(kernel->raw_name);
    XXH128_hash_t hash = XXH3_128bits(kernel->raw_name, raw_len);
    char **kept = dict_add(&grouping->names, &hash, sizeof(hash), NULL);
    if (!kept || *kept)
        return kept ? *kept : NULL;

    size_t size = raw_len + strlen(kernel->name) + 2;
    grouping->bytes += DICT_ENTRY_BYTES + size;
    *kept = malloc(size);
    if (*kept)
        stpcpy(stpcpy(*kept, kernel->raw_name) + 1, kernel->name);
    return *kept;
}

static void add_to_counts(struct grouping *grouping, const struct stats *stats)
{
    grouping->counts.launches += stats->launches;
    grouping->counts.timed += stats->timed;
}

static int add_to_group(void *context, const struct track *track, const struct kernel_shape *shape,
                        const struct stats *stats)
{
    struct grouping *grouping = context;
    if (grouping->bytes >= GROUPS_BYTES_MAX)
        return AGGREGATE_LATER;

    struct group_key key = {keep_names(grouping, shape->kernel), track->gpu_arch,
                            grouping->by_gpu_size ? track->limits.sm_count : UNKNOWN,
                            grouping->by_gpu_size ? track->limits.warp_size : UNKNOWN,
                            shape->shape};
    size_t key_len = grouping->by_shape ? sizeof(key) : sizeof(key.names);
    bool added;
    struct group *group = key.names ? dict_add(&grouping->groups, &key, key_len, &added) : NULL;
    if (!group)
        return -ENOMEM;
    if (added) /* or a later user's word on their GPU would change the row */
        group->track = track;
    if (grouping->owed)
        grouping->owed[grouping->track] -= stats->launches;
    else
        add_to_counts(grouping, stats);

    size_t before = stats_heap_bytes(&group->stats);
    int rc = stats_merge(&group->stats, stats);
    grouping->bytes += stats_heap_bytes(&group->stats) - before;
    grouping->bytes += added ? DICT_ENTRY_BYTES + key_len + sizeof(*group) : 0;
    return rc;
}

static int gather(struct answer *answer, struct grouping *grouping)
{
    const struct selection *selection = &answer->selection;
    int rc = 0;
    empty_groups(grouping);
    while (rc == 0 && grouping->track < selection->track_count &&
           grouping->bytes < GROUPS_BYTES_MAX) {
        rc = aggregate_some(&answer->reader, &selection->tracks[grouping->track], selection->window,
                            &grouping->shape, add_to_group, grouping);
        grouping->track += grouping->shape == 0;
    }
    return rc;
}

/* Most answers fit in memory at once. One that does not starts again, track by track. */
static int gather_first(struct answer *answer, struct grouping *grouping)
{
    const struct selection *selection = &answer->selection;
    int rc = AGGREGATE_LATER;
    if (selection->track_count > 1)
        rc = aggregate_together(&answer->reader, selection->tracks, selection->track_count,
                                selection->window, add_to_group, grouping);
    if (rc != AGGREGATE_LATER) {
        grouping->track = selection->track_count;
        return rc;
    }
    grouping->counts = (struct stats){0};
    return gather(answer, grouping);
}

/* The first page's coverage and busy time speak for all that the later ones will hold. */
static int count_the_rest(struct answer *answer, struct grouping *grouping)
{
    const struct selection *selection = &answer->selection;
    grouping->owed = calloc(selection->track_count + 1, sizeof(*grouping->owed));
    int rc = grouping->owed ? 0 : -ENOMEM;
    for (size_t i = grouping->track; rc == 0 && i < selection->track_count; i++) {
        struct stats rest = {0};
        rc = aggregate_count_rest(&answer->reader, &selection->tracks[i], selection->window,
                                  i == grouping->track ? grouping->shape : 0, &rest);
        grouping->owed[i] = rest.launches;
        add_to_counts(grouping, &rest);
        stats_free(&rest);
    }
    grouping->damage_counted = answer->reader.damaged.count;
    return rc;
}

/* Launches that went missing with newly found damage are told as that. */
static bool was_overtaken(const struct answer *answer, const struct grouping *grouping)
{
    for (size_t i = 0; i < answer->selection.track_count; i++)
        if (grouping->owed[i] > 0)
            return answer->reader.damaged.count == grouping->damage_counted;
    return false;
}

/* Takes the reference to `shape`, which is NULL by kernel. */
static int put_packed(struct buf *text, const char *names, json_t *shape, const struct stats *stats)
{
    struct buf words = {0};
    int rc = shape ? query_put_json(&words, shape) : 0;
    packed_put(text, &(struct packed_row){names, names + strlen(names) + 1, buf_text(&words)},
               stats);
    buf_free(&words);
    json_decref(shape);
    return rc < 0 ? rc : buf_status(text);
}

/* As a row of the answer, or if there is a `text`, packed into that. */
static int send_group(struct answer *answer, size_t index, struct buf *text)
{
    const struct grouping *grouping = answer->state;
    const struct group *group = dict_value(&grouping->groups, index);
    struct group_key key = {0};
    size_t key_len;
    const char *key_bytes = dict_key(&grouping->groups, index, &key_len);
    memcpy(&key, key_bytes, key_len);

    json_t *shape =
        grouping->by_shape ? shape_to_json(&key.shape, group->track, grouping->by_gpu_size) : NULL;
    if (grouping->by_shape && !shape)
        return -ENOMEM;
    if (text)
        return put_packed(text, key.names, shape, &group->stats);
    return answer_add_row(answer, json_pack("{s:s, s:s, s:o, s:o*}", "raw_name", key.names, "name",
                                            key.names + strlen(key.names) + 1, "stats",
                                            stats_to_json(&group->stats), "shape", shape));
}

/* Returns 1 if there may be more. */
static int send_next(struct answer *answer, struct buf *text)
{
    struct grouping *grouping = answer->state;
    int rc = grouping->sent == grouping->groups.count ? gather(answer, grouping) : 0;
    if (rc == 0 && grouping->sent < grouping->groups.count)
        rc = send_group(answer, grouping->sent++, text);
    if (rc < 0)
        return rc;

    if (grouping->track < answer->selection.track_count || grouping->sent < grouping->groups.count)
        return 1;
    answer->reader.overtaken |= was_overtaken(answer, grouping);
    return 0;
}

static int add_row(struct answer *answer)
{
    return send_next(answer, NULL);
}

static int write_packed(struct answer *answer, struct buf *text)
{
    int more;
    do {
        more = send_next(answer, text);
    } while (more > 0 && text->len < PAGE_BYTES);
    return more >= 0 && answer_set_losses(answer) < 0 ? -ENOMEM : more;
}

static int read_options(struct answer *answer, struct grouping *grouping, bool *with_busy)
{
    const char *by = "kernel";
    int busy = false;
    int rc = json_unpack(answer->request, "{s?s, s?b}", "by", &by, "busy", &busy);
    grouping->by_gpu_size = strcmp(by, "shape_and_gpu") == 0;
    grouping->by_shape = grouping->by_gpu_size || strcmp(by, "shape") == 0;
    if (rc < 0 || (!grouping->by_shape && strcmp(by, "kernel") != 0))
        return error_set(
            &answer->error, -EINVAL,
            "\"by\" is \"kernel\", \"shape\" or \"shape_and_gpu\", and \"busy\" is true or "
            "false");
    *with_busy = busy;
    return 0;
}

static int add_busy(struct answer *answer, const struct stats *counts)
{
    int64_t busy_ns;
    int rc = measure_tracks(answer, 0, answer->selection.track_count, &busy_ns);
    return rc < 0 ? rc : answer_set(answer, "busy_ns", busy_to_json(busy_ns, counts));
}

static int begin(struct answer *answer)
{
    struct grouping *grouping = answer->state = calloc(1, sizeof(*grouping));
    if (!grouping)
        return -ENOMEM;
    grouping->names = DICT_OF(char *);
    grouping->groups = DICT_OF(struct group);
    answer->more_rows = true;

    bool with_busy = false;
    int rc = read_options(answer, grouping, &with_busy);
    if (rc == 0)
        rc = gather_first(answer, grouping);
    if (rc == 0)
        rc = count_the_rest(answer, grouping);
    return rc == 0 && with_busy ? add_busy(answer, &grouping->counts) : rc;
}

const struct operation kernels_operation = {
    .name = "kernels",
    .keys = (const char *const[]){"by", "busy", NULL},
    .begin = begin,
    .add_row = add_row,
    .free_state = free_grouping,
    .weigh_state = weigh_grouping,
    .about_launches = true,
};

const struct operation packed_kernels_operation = {
    .name = "packed_kernels",
    .keys = (const char *const[]){"by", "busy", NULL},
    .begin = begin,
    .write = write_packed,
    .free_state = free_grouping,
    .weigh_state = weigh_grouping,
    .about_launches = true,
};
