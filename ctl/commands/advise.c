/* `advise`: applies the rules of gpu/advice to what ran. */
#include "base/array.h"
#include "ctl/advice/matching.h"
#include "ctl/advice/prose.h"
#include "ctl/nearby.h"

/* People get prose, so none has a heading. */
static const struct column columns[] = {
    {"rule", NULL, UNIT_TEXT, 0},           {"severity", NULL, UNIT_TEXT, 0},
    {"name", NULL, UNIT_KERNEL, 0},         {"raw_name", NULL, UNIT_TEXT, 0},
    {"kernels", NULL, UNIT_COUNT, 0},       {"launches", NULL, UNIT_COUNT, 0},
    {"touched_ns", NULL, UNIT_DURATION, 0}, {"total_ns", NULL, UNIT_DURATION, 0},
    {"idle_ns", NULL, UNIT_DURATION, 0},    {"share", NULL, UNIT_FRACTION, 0},
    {"estimated", NULL, UNIT_TEXT, 0},      {"grid_dim", NULL, UNIT_DIMS, 0},
    {"block_dim", NULL, UNIT_DIMS, 0},      {"evidence", NULL, UNIT_TEXT, 0},
    {"change", NULL, UNIT_TEXT, 0},
};

static const struct table_layout layout = {columns, ARRAY_LEN(columns), "findings", NULL, false};

static void set_dimensions(json_t **row, const char *key, const uint32_t size[3])
{
    if (size[0])
        row_set(
            row, key,
            json_pack("[I, I, I]", (json_int_t)size[0], (json_int_t)size[1], (json_int_t)size[2]));
}

static json_t *advice_row(const struct advice *advice, const struct workload *workload)
{
    json_t *row = json_object();
    row_set_text(&row, "rule", advice->rule);
    row_set_text(&row, "severity", advice->severity);
    row_set_text(&row, "name", advice->kernels[0]->name);
    row_set_text(&row, "raw_name", advice->kernels[0]->raw_name);
    row_set_number(&row, "kernels", advice->kernel_count);
    row_set_number(&row, "launches", advice->launches);
    row_set_number(&row, "touched_ns", advice_touched_ns(advice));
    row_set_number(&row, "total_ns", advice->total_ns);
    row_set_number(&row, "idle_ns", advice->idle_ns ? advice->idle_ns : UNKNOWN);
    row_set_share(&row, "share", advice->total_ns, workload->total_ns);
    row_set(&row, "estimated", json_boolean(advice->estimated));
    if (advice->shape) {
        set_dimensions(&row, "grid_dim", advice->shape->launch.grid);
        set_dimensions(&row, "block_dim", advice->shape->launch.block);
    }
    row_set_text(&row, "evidence", advice->evidence.data);
    row_set_text(&row, "change", advice->change.data);
    return row;
}

static int print_advice(struct invocation *invocation, const struct advice_list *list,
                        const struct gathered *gathered)
{
    const struct table_style *style = &invocation->options.output;
    struct error *error = &invocation->error;
    if (style->format == FORMAT_TABLE)
        return prose_print(style, list, gathered, error);

    struct table *table = NULL;
    int rc = table_open(style, &layout, &table, error);
    for (size_t i = 0; rc == 0 && i < list->count; i++)
        rc = table_add(table, advice_row(&list->items[i], &gathered->workload), error);
    if (rc == 0)
        rc = table_finish(table, &gathered->coverage, error);
    table_free(table);
    return rc;
}

int command_advise(struct invocation *invocation)
{
    struct gathered gathered;
    struct advice_list list = {0};
    int rc = gather_workload(&gathered, invocation);
    if (rc == 0 && invocation->options.ptx_paths.count)
        rc = matching_add_advice(&list, &gathered, &invocation->options, &invocation->error);

    /* The rules come second, since the code tells them what a name may not. */
    bool unread = rc > 0;
    if (rc >= 0)
        rc = question_explain(advice_apply_rules(&list, &gathered.workload), &invocation->error);
    if (rc == 0) {
        advice_rank(&list, &gathered.workload);
        rc = print_advice(invocation, &list, &gathered);
    }
    if (rc == 0 && gathered.workload.kernel_count == 0)
        nearby_say(invocation, &invocation->options.filter);
    advice_list_free(&list);
    gathered_free(&gathered);
    return rc < 0 ? rc : unread ? STATUS_FAILED : STATUS_DONE;
}
