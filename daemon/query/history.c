/* The request "history". */
#include "proto/history.h"

#include <stdlib.h>

#include "daemon/history/strip.h"
#include "daemon/query/answer.h"

/* The buckets of a row. A histogram can take 50 KB, and a row has to fit a reply. */
enum {
    STRIP_BUCKETS = 1024,
    STRIP_BUCKETS_WITH_STATS = 128,
};

struct history {
    struct members members;
    struct strip next; /* with the members of its GPU, but only the start of its window */
};

static bool is_blank(const struct strip *strip)
{
    for (const struct bucket *at = strip->buckets; at < strip->buckets + strip->count; at++)
        if (at->launches || at->busy_ns || at->holes)
            return false;
    return true;
}

/* Launches that named no GPU may have run on several, and then a union means nothing. */
static bool has_union(const struct strip *strip)
{
    size_t active = 0;
    for (size_t i = 0; i < strip->member_count; i++)
        active += strip->members[i].active.until_ns > 0;
    return strip->members->gpu_id != UNKNOWN || active <= 1;
}

static json_t *buckets_to_json(const struct strip *strip)
{
    bool united = has_union(strip);
    json_t *list = json_array();
    for (const struct bucket *at = strip->buckets; at < strip->buckets + strip->count; at++) {
        json_t *item =
            json_pack("[o, o, o, I]", json_optional(at->launches), json_optional(at->busy_ns),
                      json_optional(united || at->busy_ns == 0 ? at->occupied_ns : UNKNOWN),
                      (json_int_t)at->holes);
        if (strip->with_stats && at->launches)
            item =
                json_with_item(item, at->stats_unknown ? json_null() : stats_to_json(&at->stats));
        list = json_with_item(list, item);
    }
    return list;
}

static json_t *strip_to_json(const struct answer *answer, const struct strip *strip)
{
    static const struct track none = {.gpu_index = UNKNOWN};
    const struct track *track = strip->members->track ? strip->members->track : &none;

    int64_t index = track->gpu_index;
    for (size_t i = 1; track->gpu_uuid && i < strip->member_count; i++)
        if (strip->members[i].track->gpu_index != index)
            index = UNKNOWN;
    int64_t on_node = survey_find(probe_survey(answer->node->probe), track->gpu_uuid);
    int64_t start_ns = strip->window.since_ns - strip->window.since_ns % strip->step_ns;

    /* clang-format off */
    return json_pack("{s:s?, s:o, s:o, s:I, s:o}",
        "uuid", track->gpu_uuid,
        "index", json_optional(on_node == UNKNOWN ? index : on_node),
        "name", query_string(track->gpu_name),
        "start_ns", (json_int_t)start_ns,
        "buckets", buckets_to_json(strip));
    /* clang-format on */
}

/* Returns false after the last GPU. */
static bool move_to_next_gpu(struct history *history)
{
    struct strip *next = &history->next;
    const struct member *end = history->members.items + history->members.count;
    next->members += next->member_count;
    next->member_count = 0;
    while (next->members + next->member_count < end &&
           next->members[next->member_count].gpu_id == next->members->gpu_id)
        next->member_count++;
    next->window.since_ns = history->members.window.since_ns;
    return next->member_count > 0;
}

static int add_row(struct answer *answer)
{
    struct history *history = answer->state;
    struct strip strip = history->next;
    int64_t most = strip.with_stats ? STRIP_BUCKETS_WITH_STATS : STRIP_BUCKETS;
    int64_t end = add_saturated(strip.window.since_ns / strip.step_ns, most);
    int64_t until_ns = history->members.window.until_ns;
    strip.window.until_ns = min_i64(multiply_saturated(end, strip.step_ns), until_ns);

    int rc = strip_fill(&strip);
    if (rc == 0 && !is_blank(&strip))
        rc = answer_add_row(answer, strip_to_json(answer, &strip));
    strip_free(&strip);
    history->next.window.since_ns = strip.window.until_ns;
    return rc < 0 ? rc : strip.window.until_ns < until_ns || move_to_next_gpu(history);
}

static int begin_rows(struct answer *answer, struct history *history, int64_t step_ns)
{
    const struct members *members = &history->members;
    int64_t count =
        history_bucket_count(members->window.since_ns, members->window.until_ns, step_ns);
    bool rolled = history_step_is_rolled(step_ns);
    if (count > HISTORY_BUCKETS_MAX)
        return error_set(&answer->error, -EINVAL,
                         "that is more than %d buckets: take a longer step or a shorter window",
                         HISTORY_BUCKETS_MAX);
    if (!rolled && members->stored > HISTORY_DECODE_MAX)
        return error_set(&answer->error, -EINVAL,
                         "that would decode more than %d million launches: take a step of whole "
                         "minutes, or a shorter window",
                         HISTORY_DECODE_MAX / 1000000);

    /* No rollup has the busy time of some kernels only. */
    bool skip_busy = rolled && answer->filter.kernel && members->stored > HISTORY_DECODE_CHEAP;
    history->next = (struct strip){
        .reader = &answer->reader,
        .step_ns = step_ns,
        .with_stats = json_is_true(json_object_get(answer->request, "stats")),
        .with_busy = !skip_busy,
        .hourly = answer->reach.resolution == RESOLUTION_HOUR,
        .members = members->items,
    };
    answer->more_rows = count > 0 && move_to_next_gpu(history);
    return answer_set(answer, "busy_skipped", json_boolean(skip_busy));
}

static int begin(struct answer *answer)
{
    const json_t *step = json_object_get(answer->request, "step_ns");
    const json_t *stats = json_object_get(answer->request, "stats");
    if (step && json_integer_value(step) <= 0)
        return error_set(&answer->error, -EINVAL, "\"step_ns\" is a whole number above 0");
    if (stats && !json_is_boolean(stats))
        return error_set(&answer->error, -EINVAL, "\"stats\" is true or false");

    struct history *history = answer->state = calloc(1, sizeof(*history));
    if (!history)
        return -ENOMEM;
    struct members *members = &history->members;
    int rc = members_load(members, &answer->reader, &answer->selection, clock_wall_ns());
    if (rc == 0)
        rc = answer_set(answer, "since_ns", json_integer(members->window.since_ns));
    if (rc == 0)
        rc = answer_set(answer, "until_ns", json_integer(members->window.until_ns));
    if (rc == 0)
        rc = answer_set(answer, "stored_launches", json_integer(members->stored));
    return rc < 0 || !step ? rc : begin_rows(answer, history, json_integer_value(step));
}

static void free_state(void *state)
{
    struct history *history = state;
    free(history->members.items);
    free(history);
}

static size_t weigh_state(const void *state)
{
    const struct history *history = state;
    return history->members.count * sizeof(*history->members.items);
}

const struct operation history_operation = {
    .name = "history",
    .keys = (const char *const[]){"step_ns", "stats", NULL},
    .begin = begin,
    .add_row = add_row,
    .free_state = free_state,
    .weigh_state = weigh_state,
    .about_launches = true,
};
