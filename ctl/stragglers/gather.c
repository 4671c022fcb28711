#include "ctl/stragglers/gather.h"

#include <stdlib.h>

#include "base/arith.h"

enum {
    CHORE_NUMBERS = 4,
    BEAT_NUMBERS = 5,

    /* The collectives asked of each member: enough that ranks whose windows are cut seconds apart
     * still overlap, and few enough that those of a thousand ranks fit in memory. */
    JOB_BEATS = 1024 * 1024,
    MEMBER_BEATS_MIN = 2048,
    MEMBER_BEATS_MAX = 32 * 1024,
};

void roster_free(struct roster *roster)
{
    for (size_t i = 0; i < roster->members.count; i++) {
        struct member *member = dict_value(&roster->members, i);
        json_decref(member->about);
        free(member->all_work.items);
        free(member->work.items);
        free(member->beats.items);
    }
    dict_free(&roster->members);
    dict_free(&roster->jobs);
    free(roster->compared);
}

/* Reads `count` numbers from a flat array. Returns false unless all are UNKNOWN or more. */
static bool read_numbers(const json_t *array, size_t record, int64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const json_t *value = json_array_get(array, record * count + i);
        numbers[i] = json_integer_value(value);
        if (!json_is_integer(value) || numbers[i] < UNKNOWN)
            return false;
    }
    return true;
}

static int read_chores(const json_t *array, struct chores *out)
{
    size_t count = json_array_size(array) / CHORE_NUMBERS;
    if (!json_is_array(array) || out->items)
        return -EBADMSG;
    if (!(out->items = calloc(count + 1, sizeof(*out->items))))
        return -ENOMEM;

    for (size_t i = 0; i < count; i++) {
        int64_t numbers[CHORE_NUMBERS];
        if (!read_numbers(array, i, numbers, CHORE_NUMBERS) || numbers[1] < 1)
            return -EBADMSG;
        if (numbers[2] > 0)
            out->items[out->count++] = (struct chore){numbers[0], (double)numbers[1],
                                                      (double)numbers[2], (double)numbers[3]};
    }
    qsort(out->items, out->count, sizeof(*out->items), chore_by_key);
    return 0;
}

static int by_end(const void *left, const void *right)
{
    const struct beat *a = left;
    const struct beat *b = right;
    return a->end_ns != b->end_ns ? COMPARE(a->end_ns, b->end_ns) : COMPARE(a->kernel, b->kernel);
}

static int read_beats(const json_t *array, struct beats *out)
{
    size_t count = json_array_size(array) / BEAT_NUMBERS;
    if (!json_is_array(array) || out->items || count > MEMBER_BEATS_MAX)
        return -EBADMSG;
    if (!(out->items = calloc(count + 1, sizeof(*out->items))))
        return -ENOMEM;

    for (int64_t start_ns = 0; out->count < count; out->count++) {
        int64_t numbers[BEAT_NUMBERS];
        if (!read_numbers(array, out->count, numbers, BEAT_NUMBERS) || numbers[1] < 0 ||
            numbers[2] < 0 || numbers[2] > DURATION_MAX_NS)
            return -EBADMSG;
        start_ns = add_saturated(start_ns, numbers[1]);
        out->items[out->count] = (struct beat){add_saturated(start_ns, numbers[2]), numbers[2],
                                               numbers[3], numbers[4], (uint32_t)numbers[0]};
    }
    qsort(out->items, count, sizeof(*out->items), by_end);
    return 0;
}

/* A process number means something only with its node and its user. */
static void put_key(struct buf *key, const char *node, const json_t *row)
{
    buf_printf(key, "%lld %lld %s %s", (long long)row_number(row, "uid"),
               (long long)row_number(row, "process"), row_text(row, "gpu_uuid"), node);
}

static int note_job(struct roster *roster, struct member *member)
{
    struct buf key = {0};
    buf_printf(&key, "%lld %s", (long long)row_number(member->about, "uid"),
               row_text(member->about, "job"));
    struct member **first = key.failed ? NULL : dict_add(&roster->jobs, key.data, key.len, NULL);
    buf_free(&key);
    if (first && !*first)
        *first = member;
    return first ? 0 : -ENOMEM;
}

static int add_member(void *context, json_t *row, const struct page *page)
{
    struct roster *roster = context;
    roster->selected = add_saturated(roster->selected, max_i64(row_number(row, "selected"), 0));
    if (row_number(row, "rank") == UNKNOWN)
        return 0;

    struct buf key = {0};
    bool added = false;
    put_key(&key, page->node, row);
    struct member *member =
        key.failed ? NULL : dict_add(&roster->members, key.data, key.len, &added);
    buf_free(&key);
    if (!member || !added) /* one daemon may be reached under two addresses */
        return member ? 0 : -ENOMEM;

    member->rank = row_number(row, "rank");
    member->about = json_copy(row);
    json_object_del(member->about, "work");
    row_set_text(&member->about, "node", page->node);
    int rc = member->about ? read_chores(json_object_get(row, "work"), &member->all_work) : -ENOMEM;
    return rc < 0 ? rc : note_job(roster, member);
}

static int add_stretch(void *context, json_t *row, const struct page *page)
{
    struct roster *roster = context;
    struct buf key = {0};
    put_key(&key, page->node, row);
    int rc = buf_status(&key);
    struct member *member = rc < 0 ? NULL : dict_find(&roster->members, key.data, key.len);
    buf_free(&key);
    if (!member || member->standing != STANDING_COMPARED || member->beats.items)
        return rc;

    member->shed = row_flag(row, "shed");
    rc = read_beats(json_object_get(row, "collectives"), &member->beats);
    return rc < 0 ? rc : read_chores(json_object_get(row, "work"), &member->work);
}

static int64_t number_of(const struct member *member, const char *key)
{
    return row_number(member->about, key);
}

static int by_rank_and_start(const void *left, const void *right)
{
    const struct member *a = *(struct member *const *)left;
    const struct member *b = *(struct member *const *)right;
    if (a->rank != b->rank)
        return COMPARE(a->rank, b->rank);
    return COMPARE(number_of(a, "first_ns"), number_of(b, "first_ns"));
}

/* For the members of one rank, by rising start. */
static void set_standings(struct member **members, size_t count)
{
    bool communicates = false;
    for (size_t i = 0; i < count; i++)
        communicates |= number_of(members[i], "collectives") > 0;

    struct member *latest = NULL;
    for (size_t i = count; i-- > 0;) {
        if (communicates && number_of(members[i], "collectives") <= 0) {
            members[i]->standing = STANDING_HELPER;
        } else if (!latest) {
            latest = members[i];
        } else if (number_of(members[i], "end_ns") < number_of(latest, "first_ns")) {
            members[i]->standing = STANDING_RESTARTED;
            latest->restarted = true;
        }
    }
}

static int choose_members(struct roster *roster)
{
    size_t count = roster->members.count;
    struct member **members = roster->compared = calloc(count, sizeof(struct member *));
    if (!members)
        return -ENOMEM;
    for (size_t i = 0; i < count; i++)
        members[i] = dict_value(&roster->members, i);
    qsort(members, count, sizeof(struct member *), by_rank_and_start);

    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && members[end]->rank == members[first]->rank)
            end++;
        set_standings(members + first, end - first);
    }
    for (size_t i = 0; i < count; i++)
        if (members[i]->standing == STANDING_COMPARED)
            members[roster->count++] = members[i];
    return 0;
}

/* Reads no more launches than it takes, at each member's average, to find so many collectives. */
static json_t *stretch_request(const struct roster *roster)
{
    int64_t limit = JOB_BEATS / (int64_t)roster->count;
    limit = min_i64(max_i64(limit, MEMBER_BEATS_MIN), MEMBER_BEATS_MAX);

    int64_t spacing = 1;
    for (size_t i = 0; i < roster->count; i++) {
        int64_t collectives = number_of(roster->compared[i], "timed_collectives");
        if (collectives > 0)
            spacing = max_i64(spacing, number_of(roster->compared[i], "launches") / collectives);
    }
    return json_pack("{s:s, s:I, s:I}", "op", "collectives", "limit", (json_int_t)limit, "launches",
                     (json_int_t)multiply_saturated(add_saturated(spacing, 1), limit));
}

static int gather_stretches(struct roster *roster, struct invocation *invocation,
                            const struct filter *filter, struct coverage *coverage)
{
    size_t communicating = 0;
    for (size_t i = 0; i < roster->count; i++)
        communicating += number_of(roster->compared[i], "timed_collectives") > 0;
    if (communicating < 2)
        return 0;

    /* The holes are those that the first question counted. */
    struct coverage second = {0};
    int rc = question_ask_rows(invocation, filter, stretch_request(roster), add_stretch, roster,
                               &second);
    coverage_add_losses(coverage, &second);
    return rc;
}

int roster_gather(struct roster *roster, struct invocation *invocation, const struct filter *filter,
                  struct coverage *coverage)
{
    *roster = (struct roster){.members = DICT_OF(struct member), .jobs = DICT_OF(struct member *)};
    int rc = question_ask_rows(invocation, filter, json_pack("{s:s}", "op", "ranks"), add_member,
                               roster, coverage);
    if (rc < 0 || roster->jobs.count != 1 || roster->selected == 0)
        return rc;
    rc = question_explain(choose_members(roster), &invocation->error);
    return rc < 0 ? rc : gather_stretches(roster, invocation, filter, coverage);
}
