#include "ctl/diff/gather.h"

#include <math.h>

static const char *const trait_keys[TRAITS] = {
    [TRAIT_GRID] = "grid_dim",
    [TRAIT_BLOCK] = "block_dim",
    [TRAIT_CLUSTER] = "cluster_dim",
    [TRAIT_REGISTERS] = "register_count",
    [TRAIT_SHARED] = "shared_memory_bytes",
    [TRAIT_LOCAL] = "local_memory_bytes",
};

static struct traits traits_of(const json_t *shape)
{
    struct traits traits = {0};
    for (size_t trait = 0; trait < TRAITS; trait++) {
        const json_t *sizes = json_object_get(shape, trait_keys[trait]);
        traits.of[trait][0] = row_number(shape, trait_keys[trait]);
        for (size_t i = 0; i < 3 && i < json_array_size(sizes); i++)
            traits.of[trait][i] = json_integer_value(json_array_get(sizes, i));
    }
    return traits;
}

static int add_shape(void *side, json_t *row, const struct page *page)
{
    (void)page;
    const char *raw_name = row_text(row, "raw_name");
    struct traits traits = traits_of(json_object_get(row, "shape"));
    struct stats stats = {0};
    int rc = *raw_name ? stats_merge_json(&stats, json_object_get(row, "stats")) : -EBADMSG;
    if (rc == 0)
        rc = side_add(side, raw_name, row_text(row, "name"), &traits, &stats);
    stats_free(&stats);
    return rc;
}

static int count_process(void *context, json_t *row, const struct page *page)
{
    struct side *side = context;
    (void)page;
    side->processes += row_number(json_object_get(row, "stats"), "launches") > 0;
    return 0;
}

/* A process that was killed lacks only its end, as if the window had cut it there. */
static double missing_launches(const struct coverage *coverage)
{
    for (uint32_t cause = 0; cause < HOLE_CAUSES; cause++) {
        const struct coverage_holes *holes = &coverage->holes[cause];
        if (holes->processes && holes->span.dropped == 0 && cause != HOLE_NO_GOODBYE)
            return INFINITY;
    }
    return coverage->damaged_chunks || coverage->overtaken ? INFINITY : (double)coverage->dropped;
}

static int gather_side(struct selections *selections, enum side_name name,
                       struct invocation *invocation)
{
    const struct filter *filter = &selections->filters[name];
    struct side *side = &selections->sides[name];
    struct coverage *coverage = &selections->coverages[name];
    *coverage = (struct coverage){0};

    json_t *request = json_pack("{s:s, s:s}", "op", "kernels", "by", "shape");
    int rc = question_ask_rows(invocation, filter, request, add_shape, side, coverage);
    if (rc < 0 || side->launches == 0)
        return rc;

    struct coverage repeated = {0};
    request = json_pack("{s:s}", "op", "processes");
    rc = question_ask_rows(invocation, filter, request, count_process, side, &repeated);
    side->processes += side->processes == 0; /* they were deleted between the two questions */
    side->missing = missing_launches(coverage);
    return rc;
}

int selections_gather(struct selections *selections, struct invocation *invocation)
{
    const struct options *options = &invocation->options;
    struct filter *baseline = &selections->filters[SIDE_BASELINE];
    *selections = (struct selections){.sides = {SIDE_EMPTY, SIDE_EMPTY}};
    diff_request_filters(options, &selections->filters[SIDE_RUN], baseline);

    int rc = gather_side(selections, SIDE_RUN, invocation);
    if (rc == 0)
        rc = gather_side(selections, SIDE_BASELINE, invocation);
    if (rc == 0 && selections->sides[SIDE_BASELINE].launches == 0 &&
        diff_request_widen(options, baseline))
        rc = gather_side(selections, SIDE_BASELINE, invocation);
    return rc;
}

void selections_free(struct selections *selections)
{
    for (size_t side = 0; side < SIDES; side++)
        side_free(&selections->sides[side]);
}
