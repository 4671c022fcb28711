#include "ctl/summary.h"

#include "base/arith.h"
#include "base/array.h"
#include "base/dict.h"
#include "base/hash.h"

static const struct column columns[] = {
    {"launches", "Launches", UNIT_COUNT, 0},
    {"kernels", "Kernels", UNIT_COUNT, 0},
    {"total_ns", "Total time", UNIT_DURATION, 0},
    {"busy_ns", "Busy time", UNIT_DURATION, 0},
    {"mean_ns", "Mean", UNIT_DURATION, 0},
    {"min_ns", "Shortest", UNIT_DURATION, 0},
    {"max_ns", "Longest", UNIT_DURATION, 0},
    {"p50_ns", NULL, UNIT_DURATION, 0},
    {"p95_ns", NULL, UNIT_DURATION, 0},
    {"p99_ns", NULL, UNIT_DURATION, 0},
    {"first_ns", "First start", UNIT_INSTANT, 0},
    {"end_ns", "Last end", UNIT_INSTANT, 0},
    {"theoretical_occupancy", "Theoretical occupancy", UNIT_FRACTION, 0},
    {"achieved_occupancy", "Achieved occupancy", UNIT_FRACTION, 0},
    {"hottest_kernel", "Hottest kernel", UNIT_KERNEL, 0},
};

const struct table_layout summary_layout = {columns, ARRAY_LEN(columns), "rows", NO_LAUNCHES, true};

struct heat {
    int64_t total_ns;
    int64_t launches;
    bool timed;
};

/* A kernel only gets hotter as pages arrive, so the one name worth keeping is the leader's. */
struct summary {
    struct stats all;
    int64_t busy_ns;     /* UNKNOWN if any daemon could not tell */
    struct dict kernels; /* of struct heat, by a hash of the raw name */
    struct heat hottest;
    json_t *hottest_name; /* NULL while nothing was timed */
};

static bool takes_lead(const struct summary *summary, const struct heat *heat, const char *name)
{
    if (!heat->timed || !summary->hottest_name)
        return heat->timed;
    int order = COMPARE(heat->total_ns, summary->hottest.total_ns);
    if (order == 0)
        order = COMPARE(heat->launches, summary->hottest.launches);
    return order ? order > 0 : strverscmp(name, json_string_value(summary->hottest_name)) < 0;
}

static int add_kernel(struct summary *summary, const json_t *row, const struct stats *stats)
{
    const char *raw_name = row_text(row, "raw_name");
    json_t *name = json_object_get(row, "name");
    if (!*raw_name || !json_is_string(name))
        return -EBADMSG;

    XXH128_hash_t hash = XXH3_128bits(raw_name, strlen(raw_name));
    struct heat *heat = dict_add(&summary->kernels, &hash, sizeof(hash), NULL);
    if (!heat)
        return -ENOMEM;
    heat->total_ns = add_saturated(heat->total_ns, stats->total_ns);
    heat->launches = add_saturated(heat->launches, stats->launches);
    heat->timed |= stats->timed > 0;
    if (takes_lead(summary, heat, json_string_value(name))) {
        summary->hottest = *heat;
        json_decref(summary->hottest_name);
        summary->hottest_name = json_incref(name);
    }
    return stats_merge(&summary->all, stats);
}

static int merge_row(void *summary, json_t *row, const struct page *page)
{
    (void)page;
    struct stats stats = {0};
    int rc = stats_merge_json(&stats, json_object_get(row, "stats"));
    if (rc == 0)
        rc = add_kernel(summary, row, &stats);
    stats_free(&stats);
    return rc;
}

static int merge_page(void *context, const struct page *page, struct error *error)
{
    struct summary *summary = context;
    if (page->first)
        summary->busy_ns = add_known(summary->busy_ns, row_number(page->head, "busy_ns"));
    return question_take_rows(page, merge_row, summary, error);
}

static json_t *summary_row(const struct summary *summary)
{
    json_t *row = json_object();
    row_set_stats(&row, &summary->all);
    row_set_number(&row, "kernels", (int64_t)summary->kernels.count);
    row_set_number(&row, "busy_ns", summary->busy_ns);
    row_set_text(&row, "hottest_kernel", json_string_value(summary->hottest_name));
    return row;
}

int summary_ask(struct invocation *invocation, json_t **row, struct coverage *coverage)
{
    struct summary summary = {.kernels = DICT_OF(struct heat)};
    json_t *request = json_pack("{s:s, s:b}", "op", "kernels", "busy", true);
    int rc = question_ask(invocation, request, merge_page, &summary, coverage);
    *row = rc == 0 ? summary_row(&summary) : NULL;
    json_decref(summary.hottest_name);
    dict_free(&summary.kernels);
    stats_free(&summary.all);
    return rc == 0 && !*row ? question_explain(-ENOMEM, &invocation->error) : rc;
}
